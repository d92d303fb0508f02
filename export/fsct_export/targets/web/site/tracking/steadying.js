// fsct/tracking/steadying.py: keep a skeleton from trembling, without making it lag.

import { distance } from "./arithmetic.js";

// Shares of the person's side.
const TREMBLE = 0.015; // a landmark that moves less is damped
const FADE = 0.1; // a landmark that has moved this far since the last check is no longer corrected

/** The fast network's body, less the error that it had when the full network last checked. */
export function corrected(fast, fastThen, fullThen) {
  return fast.body.map((landmark, i) => {
    const share = 1 - progress(landmark, fastThen.body[i], FADE * fast.side);
    return shifted(landmark, share, fastThen.body[i], fullThen.body[i]);
  });
}

/** `seen`'s body, with each landmark that has barely moved held near where it was `shown`. */
export function smoothed(seen, shown) {
  return seen.body.map((landmark, i) => {
    const share = 1 - progress(landmark, shown.body[i], TREMBLE * seen.side);
    return shifted(landmark, share, landmark, shown.body[i]);
  });
}

/** 0 if a landmark has not moved, rising as a square to 1 at so many pixels. */
const progress = (now, then, pixels) => Math.min((distance(now, then) / pixels) ** 2, 1);

/** A landmark, moved by a share of the step between two others. */
const shifted = ([x, y, ...rest], share, from, to) => [x + share * (to[0] - from[0]), y + share * (to[1] - from[1]), ...rest];
