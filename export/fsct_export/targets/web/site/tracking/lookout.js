// fsct/tracking/lookout.py: when to search a video for someone, and from which starts. A full search costs 30 frames.

import { MotionGate } from "./motion.js";
import { whole } from "./regions.js";
import { startsAround, startsOf } from "./search.js";

/** For a full search. */
const Need = Object.freeze({
  URGENT: "urgent", // the video was cut, or a person was lost: search in full at once
  SOON: "soon", // something has moved: try single starts, and search in full once it rests
  NONE: "none", // nothing has moved since the last full search
});

export class Lookout {
  #networks;
  #settings;
  #need = Need.URGENT;
  #gate = null;
  #searchedAt = -Infinity;
  #startedAt = -Infinity;
  #turns = 0;

  constructor(networks, settings) {
    this.#networks = networks;
    this.#settings = settings;
  }

  /** Someone has been found, so the next search will be for a person who was lost. */
  reset() {
    this.#need = Need.URGENT;
    this.#gate = null;
  }

  maySearch(now) {
    const gap = this.#need === Need.URGENT ? this.#settings.unsure_gap : this.#settings.search_gap;
    return now - this.#searchedAt >= gap;
  }

  /** Those to try on this frame: all, one or none. */
  async starts(frame) {
    const now = frame.seconds;
    const where = await this.#watch(frame);
    const starts = startsOf(frame.pixels, this.#networks.search);
    const wanted = this.#need === Need.URGENT || (this.#need === Need.SOON && !where);
    if (wanted && this.maySearch(now)) {
      this.#need = Need.NONE;
      this.#searchedAt = now;
      this.#startedAt = now;
      return starts;
    }
    const gap = this.#need === Need.NONE ? this.#settings.scan_gap : this.#settings.idle_gap;
    if (now - this.#startedAt < gap) return [];
    this.#startedAt = now;
    // People mostly come in upright, near or far, so two turns of three look for that.
    const rounds = Math.floor(this.#turns / 3);
    const turn = this.#turns++ % 3;
    if (turn < 2 && where) return [startsAround(frame.pixels, where, this.#networks.search)[turn]];
    return [starts[turn < 2 ? turn : (2 + rounds) % starts.length]];
  }

  /** Returns where something is moving, or null. */
  async #watch({ pixels }) {
    if (!this.#gate) {
      this.#gate = await MotionGate.start(this.#networks, this.#settings, pixels, whole(pixels));
      return null;
    }
    const movement = await this.#gate.update(pixels);
    if (movement.cut) this.#need = Need.URGENT;
    else if (!movement.shift && this.#need === Need.NONE) this.#need = Need.SOON;
    return movement.where;
  }
}
