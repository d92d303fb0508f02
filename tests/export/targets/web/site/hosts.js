// The site's side of host_cases.json. test_hosts.py has the same functions for Python.

import * as checks from "./checks.js";
import { HoldTimer } from "./holds.js";
import { Run } from "./run.js";
import * as regions from "./tracking/regions.js";

export { cleanName as name } from "./names.js";

const PIXELS = new ImageData(Uint8ClampedArray.from({ length: 64 * 48 * 4 }, (_, i) => (i * 7) % 251), 64);

export function holds(frames) {
  const timer = new HoldTimer();
  return frames.map(([pose, seconds]) => timer.update(pose, seconds));
}

export function run({ steps, frames }) {
  const leader = new Run(steps);
  const calls = [];
  for (const [label, seconds, person = null] of frames) {
    if (leader.finished) break;
    const { say = null, sound = null } = leader.update({ status: label === "" ? "no_person" : "ok", label, person }, seconds);
    calls.push([say, sound]);
  }
  return calls;
}

export function cut(roi) {
  const part = regions.cut(PIXELS, roi, 16);
  return [part.image.dims, [...part.inward(roi)]];
}

export function pixels([roi, rough]) {
  const part = regions.cut(PIXELS, roi, 16, { rough });
  return [[...part.image.data], [...part.inward(roi)]];
}

export const difference = (given) => checks.difference(...given);
