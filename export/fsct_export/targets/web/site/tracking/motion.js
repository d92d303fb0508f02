// fsct/tracking/motion.py: notice whether anything has moved in a region, so that the networks can rest.
//
// A movement has either the camera's `shift`, as a region before and after it, or `where` something moved.
// Its `cut` says whether much of the region shows something else.

import { floats } from "../tensors.js";
import { vectorDistance } from "./arithmetic.js";

const DRIFT = 0.1; // of the side; a person who is further off centre gets a new region
const THUMBNAIL = 32; // cells a side
const BLANK = floats(new Float32Array(THUMBNAIL ** 2), [THUMBNAIL, THUMBNAIL]);

const movement = ({ shift = null, where = null, cut = false }) => ({ shift, where, cut });

/** Compares each frame with the last one in which something moved. */
export class MotionGate {
  #networks;
  #settings;
  #roi;
  #reference;

  static async start(networks, settings, pixels, roi) {
    const gate = new MotionGate();
    gate.#networks = networks;
    gate.#settings = settings;
    await gate.#watch(pixels, roi);
    return gate;
  }

  async update(pixels) {
    const before = this.#roi;
    const motion = await this.#networks.motion(pixels, before, this.#reference);
    if (!motion) return movement({ where: before.slice(0, 2) }); // an older bundle cannot tell
    if (motion.movement < this.#settings.still) {
      this.#roi = motion.nextRoi;
      return movement({ shift: [before, this.#roi] });
    }
    this.#reference = motion.thumbnail;
    return movement({ where: motion.where, cut: motion.replaced > this.#settings.cut });
  }

  async centreOn(pixels, roi) {
    if (vectorDistance(roi.slice(0, 3), this.#roi) > DRIFT * roi[2]) await this.#watch(pixels, roi);
  }

  async #watch(pixels, roi) {
    const motion = await this.#networks.motion(pixels, roi, BLANK);
    this.#roi = roi;
    this.#reference = motion?.thumbnail ?? BLANK;
  }
}

/** In a region of two frames. */
export async function movementBetween(networks, settings, before, now, roi) {
  const gate = await MotionGate.start(networks, settings, before, roi);
  return gate.update(now);
}
