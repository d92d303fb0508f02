// Routine files, as docs/libraries.md describes them.

import { COLUMNS } from "./graphs.js";

const MAX_BYTES = 50 * 2 ** 20, LANDMARKS = 33, MAX_SECONDS = 3600;

/** As fsct.library.clean_name spells it. */
export const cleanName = (name) => name.normalize("NFC").trim().replace(/\s+/g, " ");

const isList = (list, length, test) => Array.isArray(list) && list.length === length && list.every(test);
const isBody = (body) => isList(body, LANDMARKS, (row) => isList(row, COLUMNS, Number.isFinite));

export async function readRoutine(file) {
  try {
    if (file.size > MAX_BYTES) throw new Error("it is larger than 50 MB");
    const document = JSON.parse(await file.text());
    if (document.fsct_routine !== 1) throw new Error("it is not in routine format 1");
    const poses = Object.fromEntries(Object.entries(document.poses).map(([pose, bodies]) => [cleanName(pose), bodies]));
    if (!Object.values(poses).every((bodies) => bodies.every(isBody))) throw new Error("its landmarks are damaged");
    const steps = document.steps.map((step) => ({ ...step, pose: cleanName(step.pose) }));
    if (!steps.length) throw new Error("it has no steps");
    for (const { pose, seconds, timed } of steps) {
      if (!Number.isFinite(seconds) || seconds < 1 || seconds > MAX_SECONDS) throw new Error(`${pose} needs 1 to ${MAX_SECONDS} seconds`);
      if (!timed && !(Object.hasOwn(poses, pose) && poses[pose].length)) throw new Error(`it has no example of ${pose}`);
    }
    return { id: document.id, name: cleanName(document.name), steps, poses };
  } catch (error) {
    throw new Error(`${file.name} is not a usable routine: ${error.message}`);
  }
}
