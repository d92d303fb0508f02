// fsct/tracking/labels.py: choose the label of a person in a video. It changes about 0.2 s after their pose does.

import { maxBy } from "./arithmetic.js";

/** For one person and one table of prototypes. The first label shows at once. */
export class LabelSmoother {
  #settings;
  #threshold;
  #scores = [];
  #match = 0;
  #label = null;
  #updatedAt = -Infinity;
  #confirmedAt = -Infinity;

  constructor(manifest) {
    this.#settings = manifest.tracking;
    this.#threshold = manifest.match_threshold;
  }

  update({ table, seconds: now }, seen) {
    const share = 1 - Math.exp((this.#updatedAt - now) / this.#settings.smoothing);
    const towards = (value, earlier = 0) => earlier + share * (value - earlier);
    this.#scores = table.byPose(seen.scores).map((score, pose) => towards(score, this.#scores[pose]));
    this.#match = towards(seen.match, this.#match);
    this.#updatedAt = now;

    const best = table.names[maxBy([...table.names.keys()], (pose) => this.#scores[pose])] ?? null;
    const threshold = this.#threshold * (best === this.#label ? this.#settings.hysteresis : 1);
    const label = this.#match >= threshold ? best : null;
    if (label === this.#label || now - this.#confirmedAt >= this.#settings.settling) {
      this.#label = label;
      this.#confirmedAt = now;
    }
    return { status: this.#label === null ? "unknown" : "ok", label: this.#label, match: this.#match, body: seen.body };
  }
}
