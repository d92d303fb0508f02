// Lead someone through a routine by voice. A port of fsct/coaching/routines/run.py, without form and history.

import { REPETITION, WOBBLE } from "./holds.js";

const SKIP_AFTER = 20; // seconds out of the step's pose
const PAUSE_AFTER = 1.5; // seconds out of view
const END_AFTER = 180; // seconds out of view
const LONGEST_FRAME = 1; // seconds; a longer gap counts as this

export class Run {
  index = 0;
  finished = false;
  #steps;
  #lastSeconds = null;
  #person = null;
  #progress;

  constructor(steps) {
    this.#steps = steps;
    this.#beginStep();
  }

  #beginStep() {
    this.#progress = { holding: false, paused: false, out: WOBBLE, held: 0, missing: 0, away: 0 };
  }

  get #step() {
    return this.#steps[this.index];
  }

  get title() {
    const { pose, side } = this.#step;
    return side ? `${pose}, ${side} side` : pose;
  }

  get remaining() {
    return Math.max(this.#step.seconds - this.#progress.held, 0);
  }

  /** What to `say`, and which `sound` to make. */
  update(result, seconds) {
    const last = this.#lastSeconds;
    this.#lastSeconds = seconds;
    if (last === null) return { say: this.#announcement() };
    const elapsed = Math.min(Math.max(seconds - last, 0), LONGEST_FRAME);
    this.#restartForAnotherPerson(result);
    const progress = this.#progress;
    const call = !this.#step.timed && this.#pause(result, elapsed);
    if (call) return call;
    this.#countHold(result, elapsed);
    if (progress.held >= this.#step.seconds) return this.#advance(false);
    if (progress.missing >= SKIP_AFTER) return this.skip();
    if (progress.held < REPETITION || progress.holding) return {};
    progress.holding = true;
    return { sound: "start" };
  }

  skip() {
    return this.#advance(true);
  }

  /** Nobody continues another's hold. */
  #restartForAnotherPerson({ person }) {
    if (person === null || person === this.#person) return;
    if (this.#person !== null && !this.#step.timed) {
      const { paused } = this.#progress;
      this.#beginStep();
      this.#progress.paused = paused;
    }
    this.#person = person;
  }

  #pause({ status }, elapsed) {
    const progress = this.#progress;
    const wasPaused = progress.paused;
    progress.away = status === "no_person" ? progress.away + elapsed : 0;
    progress.paused = progress.away >= PAUSE_AFTER;
    if (status !== "no_person") return wasPaused && { say: `Welcome back. ${this.title}.` };
    if (progress.away >= END_AFTER) {
      this.finished = true;
      return { say: "I have ended the routine.", sound: "done" };
    }
    return progress.paused && !wasPaused ? { say: "Paused. Step into view to go on." } : {};
  }

  #countHold({ label }, elapsed) {
    const progress = this.#progress;
    const inPose = this.#step.timed || label === this.#step.pose;
    progress.out = inPose ? 0 : progress.out + elapsed;
    if (inPose && progress.holding) progress.missing = 0;
    if (progress.out < (progress.holding ? WOBBLE : 1e-9)) {
      progress.held += elapsed;
    } else {
      progress.missing += elapsed;
      if (!progress.holding) progress.held = 0;
    }
  }

  #advance(skipped) {
    if (this.index + 1 === this.#steps.length) {
      this.finished = true;
      return { say: "That is the end of the routine. Well done.", sound: "done" };
    }
    this.index += 1;
    this.#beginStep();
    return skipped ? { say: `Let's move on. ${this.#announcement()}` } : { say: this.#announcement(), sound: "end" };
  }

  #announcement() {
    return `${this.title}. ${this.#step.seconds} seconds.`;
  }
}
