// One visit's practice: frames in, and out what the page should show and say.

import { HoldTimer } from "./holds.js";
import { Run } from "./run.js";
import { Tracker } from "./tracker.js";

const COUNTDOWN = 5, SHOT_GAP = 0.3, PATIENCE = 10; // seconds
const SHOTS = 5;
const WORDS = { unknown: "No pose I know", no_person: "Nobody in view" };

export class Session {
  #poses;
  #tracker;
  #timer = new HoldTimer();
  #capture = null;
  #routine = null;

  constructor(graphs, poses) {
    this.#poses = poses;
    this.#tracker = new Tracker(graphs);
  }

  capture(pose) {
    this.stop();
    this.#capture = { pose, frames: [], taken: -Infinity };
  }

  async lead(routine) {
    this.stop();
    this.#routine = { run: new Run(routine.steps), steps: routine.steps.length, table: await this.#poses.tableOf(routine) };
  }

  skip() {
    if (this.#routine) this.#routine.call = this.#routine.run.skip();
  }

  stop() {
    this.#capture = this.#routine = null;
  }

  async update(pixels, seconds) {
    const result = await this.#tracker.update(pixels, seconds, this.#routine?.table ?? this.#poses.table);
    const view = {
      ...result,
      size: [pixels.width, pixels.height],
      mode: "practice",
      text: result.label ?? WORDS[result.status],
      timer: this.#timer.update(result.label, seconds),
    };
    if (this.#capture) return { ...view, ...(await this.#capturing(pixels, result, seconds)) };
    return this.#routine ? { ...view, ...this.#leading(result, seconds) } : view;
  }

  async #capturing(pixels, result, seconds) {
    const capture = this.#capture, waited = seconds - (capture.start ??= seconds) - COUNTDOWN;
    const present = result.status !== "no_person";
    if (waited >= 0 && present && seconds - capture.taken >= SHOT_GAP) {
      capture.frames.push(pixels);
      capture.taken = seconds;
    }
    if (capture.frames.length < SHOTS && waited < PATIENCE) {
      const banner = waited < 0 ? String(Math.ceil(-waited)) : present ? "Hold still" : "Step into view";
      const say = banner === capture.said ? null : (capture.said = banner);
      return { mode: "capture", timer: null, banner, say };
    }
    this.stop();
    const kept = await this.#poses.teach(capture.pose, capture.frames);
    const notice = kept ? `Learnt “${capture.pose}”.` : "I saw nobody, so nothing was taught.";
    return { notice, say: notice, taught: true };
  }

  #leading(result, seconds) {
    const { run, steps, call = run.update(result, seconds) } = this.#routine;
    delete this.#routine.call;
    if (!run.finished) return { ...call, mode: "routine", timer: Math.ceil(run.remaining), banner: `${run.index + 1}/${steps} ${run.title}` };
    this.stop();
    return { ...call, notice: call.say };
  }
}
