// One visit: it takes frames, and returns what the page should show and say.
// The visitor is practising freely, capturing a pose, or following a routine.

import { HoldTimer } from "./holds.js";
import { Run } from "./run.js";
import { Tracker } from "./tracking/tracker.js";

const COUNTDOWN = 5; // seconds to walk into view
const SHOTS = 5;
const SHOT_INTERVAL = 0.3; // seconds
const CAPTURE_TIMEOUT = 10; // seconds after the countdown
const STATUS_TEXTS = { unknown: "No pose I know", no_person: "Nobody in view" };

// Each mode's `update` returns its part of the view, and sets `finished` when it is over.

class Practice {
  update() {
    return {};
  }
}

class Capture {
  finished = false;
  #pose;
  #poses;
  #frames = [];
  #start = null;
  #lastShot = -Infinity;
  #lastBanner = null;

  constructor(pose, poses) {
    this.#pose = pose;
    this.#poses = poses;
  }

  async update(pixels, result, seconds) {
    this.#start ??= seconds + COUNTDOWN;
    const elapsed = seconds - this.#start;
    const present = result.status !== "no_person";
    if (elapsed >= 0 && present && seconds - this.#lastShot >= SHOT_INTERVAL) {
      this.#frames.push(pixels);
      this.#lastShot = seconds;
    }
    if (this.#frames.length === SHOTS || elapsed >= CAPTURE_TIMEOUT) return this.#teach();
    const instruction = present ? "Hold still" : "Step into view";
    const banner = elapsed < 0 ? String(Math.ceil(-elapsed)) : instruction;
    const say = banner === this.#lastBanner ? null : banner;
    this.#lastBanner = banner;
    return { mode: "capture", timer: null, banner, say };
  }

  async #teach() {
    this.finished = true;
    const examples = await this.#poses.teach(this.#pose, this.#frames);
    const notice = examples ? `Learnt “${this.#pose}”.` : "I saw nobody, so nothing was taught.";
    return { notice, say: notice, taught: true };
  }
}

class Routine {
  table; // of the routine's own poses
  #run;
  #stepCount;
  #skipCall = null;

  constructor(steps, table) {
    this.table = table;
    this.#run = new Run(steps);
    this.#stepCount = steps.length;
  }

  get finished() {
    return this.#run.finished;
  }

  skip() {
    this.#skipCall = this.#run.skip();
  }

  update(_pixels, result, seconds) {
    const run = this.#run;
    const call = this.#skipCall ?? run.update(result, seconds);
    this.#skipCall = null;
    if (run.finished) return { ...call, notice: call.say };
    const banner = `${run.index + 1}/${this.#stepCount} ${run.title}`;
    return { ...call, mode: "routine", timer: Math.ceil(run.remaining), banner };
  }
}

export class Session {
  #poses;
  #tracker;
  #person = null;
  #timer = new HoldTimer();
  #mode = new Practice();

  constructor(graphs, poses) {
    this.#poses = poses;
    this.#tracker = new Tracker(graphs);
  }

  startCapture(pose) {
    this.#mode = new Capture(this.#poses.spelling(pose), this.#poses);
  }

  async startRoutine(routine) {
    this.#mode = new Routine(routine.steps, await this.#poses.tableOf(routine));
  }

  skip() {
    this.#mode.skip?.();
  }

  stop() {
    this.#mode = new Practice();
  }

  async update(pixels, seconds) {
    const mode = this.#mode;
    const result = await this.#tracker.update(pixels, seconds, mode.table ?? this.#poses.table);
    if (result.person !== null && result.person !== this.#person) {
      this.#person = result.person;
      this.#timer = new HoldTimer(); // nobody continues another's hold
    }
    const view = {
      ...result,
      size: [pixels.width, pixels.height],
      mode: "practice",
      text: result.label ?? STATUS_TEXTS[result.status],
      timer: this.#timer.update(result.label, seconds),
    };
    try {
      return { ...view, ...(await mode.update(pixels, result, seconds)) };
    } finally {
      if (mode.finished) this.stop();
    }
  }
}
