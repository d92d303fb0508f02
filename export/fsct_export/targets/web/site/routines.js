// Read a routine file, as docs/libraries.md describes it.

import { cleanName, spelling } from "./names.js";
import { COLUMNS, LANDMARKS } from "./skeleton.js";

const MAX_BYTES = 50 * 2 ** 20;
const MAX_SECONDS = 3600;

const isList = (list, length, test) => Array.isArray(list) && list.length === length && list.every(test);
const isBody = (body) => isList(body, LANDMARKS, (row) => isList(row, COLUMNS, Number.isFinite));

/** A fault whose message can be shown as it is. */
class RoutineError extends Error {}

export async function readRoutine(file) {
  try {
    if (file.size > MAX_BYTES) throw new RoutineError("it is larger than 50 MB");
    return parse(JSON.parse(await file.text()));
  } catch (error) {
    const cause = error instanceof RoutineError ? error.message : "it is damaged, or another kind of file";
    throw new Error(`${file.name} is not a usable routine: ${cause}.`);
  }
}

function parse(document) {
  if (document.fsct_routine > 1) throw new RoutineError("it comes from a newer fsct than this site");
  if (document.fsct_routine !== 1) throw new RoutineError("it is another kind of file");
  const poses = Object.fromEntries(Object.entries(document.poses).map(([pose, bodies]) => [cleanName(pose), bodies]));
  if (!Object.values(poses).every((bodies) => bodies.every(isBody))) throw new RoutineError("its landmarks are damaged");
  const steps = document.steps.map((step) => ({ ...step, pose: spelling(cleanName(step.pose), Object.keys(poses)) }));
  if (!steps.length) throw new RoutineError("it has no steps");
  for (const { pose, seconds, timed } of steps) {
    if (!Number.isFinite(seconds) || seconds < 1 || seconds > MAX_SECONDS) {
      throw new RoutineError(`${pose} needs a time from 1 to ${MAX_SECONDS} seconds`);
    }
    if (!timed && !(Object.hasOwn(poses, pose) && poses[pose].length)) throw new RoutineError(`it has no example of ${pose}`);
  }
  return { id: document.id, name: cleanName(document.name), steps, poses };
}
