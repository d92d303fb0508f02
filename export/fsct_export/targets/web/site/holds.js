// How long the current pose has been held. A port of fsct/coaching/holds.py, without the counts.

export const WOBBLE = 1; // seconds out of a pose that do not end a hold
export const REPETITION = 0.4; // seconds in a pose before it counts
const HOLD = 3; // seconds in a pose after which another cannot cut a wobble short
const STALL = 5; // seconds without a frame that end any hold

const length = (hold) => hold.end - hold.start;

export class HoldTimer {
  #current = null;
  #next = null; // another pose, seen during a wobble

  /** Seconds, or null where nothing is held. */
  update(pose, seconds) {
    const hold = this.#current;
    if (hold && seconds - hold.end > STALL) {
      this.#current = this.#next = null;
    } else if (hold?.pose === pose) {
      this.#next = null;
      hold.end = seconds;
    } else {
      const start = this.#next?.pose === pose ? this.#next.start : seconds;
      this.#next = pose === null ? null : { pose, start, end: seconds };
      const replaced = this.#next && length(this.#next) >= REPETITION;
      const wobbling = hold && seconds - hold.end <= WOBBLE && (length(hold) >= HOLD || !replaced);
      if (!wobbling) [this.#current, this.#next] = [this.#next, null];
    }
    return this.#current && length(this.#current);
  }
}
