// fsct/coaching/routines/run.py, without form and history: lead someone through a routine by ear.

import { REPETITION, WOBBLE } from "./holds.js";

const PATIENCE = 20, AWAY = 1.5, GONE = 180, LONGEST_FRAME = 1; // seconds

export class Run {
  index = 0;
  finished = false;
  #steps;
  #last = null;
  #now;

  constructor(steps) {
    this.#steps = steps;
    this.#begin();
  }

  #begin() {
    this.#now = { holding: false, paused: false, out: WOBBLE, held: 0, missing: 0, away: 0 };
  }

  get #step() {
    return this.#steps[this.index];
  }

  get title() {
    const { pose, side } = this.#step;
    return side ? `${pose}, ${side} side` : pose;
  }

  get remaining() {
    return Math.max(this.#step.seconds - this.#now.held, 0);
  }

  /** What to `say`, and which `sound` to make. */
  update(result, seconds) {
    const last = this.#last, now = this.#now;
    this.#last = seconds;
    if (last === null) return { say: this.#announcement() };
    const passed = Math.min(Math.max(seconds - last, 0), LONGEST_FRAME);
    const call = !this.#step.timed && this.#pause(result, passed);
    if (call) return call;
    this.#sense(result, passed);
    if (now.held >= this.#step.seconds) return this.#advance(false);
    if (now.missing >= PATIENCE) return this.skip();
    if (now.held < REPETITION || now.holding) return {};
    now.holding = true;
    return { sound: "start" };
  }

  skip() {
    return this.#advance(true);
  }

  #pause({ status }, passed) {
    const now = this.#now, wasPaused = now.paused;
    now.away = status === "no_person" ? now.away + passed : 0;
    now.paused = now.away >= AWAY;
    if (status !== "no_person") return wasPaused && { say: `Welcome back. ${this.title}.` };
    if (now.away >= GONE) {
      this.finished = true;
      return { say: "I have ended the routine.", sound: "done" };
    }
    return now.paused && !wasPaused ? { say: "Paused. Step into view to go on." } : {};
  }

  #sense({ label }, passed) {
    const now = this.#now, inPose = this.#step.timed || label === this.#step.pose;
    now.out = inPose ? 0 : now.out + passed;
    if (inPose && now.holding) now.missing = 0;
    if (now.out < (now.holding ? WOBBLE : 1e-9)) {
      now.held += passed;
    } else {
      now.missing += passed;
      if (!now.holding) now.held = 0;
    }
  }

  #advance(skipped) {
    if (this.index + 1 === this.#steps.length) {
      this.finished = true;
      return { say: "That is the end of the routine. Well done.", sound: "done" };
    }
    this.index += 1;
    this.#begin();
    return skipped ? { say: `Let's move on. ${this.#announcement()}` } : { say: this.#announcement(), sound: "end" };
  }

  #announcement() {
    return `${this.title}. ${this.#step.seconds} seconds.`;
  }
}
