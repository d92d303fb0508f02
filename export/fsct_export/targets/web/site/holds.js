// fsct/coaching/holds.py, without the counts: how long the current pose has been held.

export const WOBBLE = 1, HOLD = 3, REPETITION = 0.4; // seconds
const STALL = 5;

const length = (hold) => hold.end - hold.start;

export class HoldTimer {
  #current = null;
  #rival = null;

  /** Seconds, or null where nothing is held. */
  update(pose, seconds) {
    const hold = this.#current;
    if (hold && seconds - hold.end > STALL) {
      this.#current = this.#rival = null;
    } else if (hold?.pose === pose) {
      this.#rival = null;
      hold.end = seconds;
    } else {
      const start = this.#rival?.pose === pose ? this.#rival.start : seconds;
      this.#rival = pose === null ? null : { pose, start, end: seconds };
      const replaced = this.#rival && length(this.#rival) >= REPETITION;
      const wobbling = hold && seconds - hold.end <= WOBBLE && (length(hold) >= HOLD || !replaced);
      if (!wobbling) [this.#current, this.#rival] = [this.#rival, null];
    }
    return this.#current && length(this.#current);
  }
}
