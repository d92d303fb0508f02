// fsct/library/prototypes.py and fsct/tracking/tracker.py: a result for each frame, with a steady label.

import { Finder } from "./finder.js";
import { Follower } from "./follower.js";
import { matrix } from "./graphs.js";
import { square } from "./regions.js";

const FRAME = 1 / 30;

/** Prototype rows, each with its pose's name. The graphs need a row even when nothing is taught. */
export class Table {
  constructor({ labels, prototypes }, width) {
    const places = new Map([...new Set(labels)].map((name, place) => [name, place]));
    this.names = [...places.keys()];
    this.owners = labels.map((label) => places.get(label));
    this.rows = matrix(labels.length ? prototypes : [Array(width).fill(1)]);
  }

  /** A pose takes its best row. */
  byPose(scores) {
    const best = this.names.map(() => 0);
    this.owners.forEach((owner, row) => (best[owner] = Math.max(best[owner], scores[row])));
    const total = best.reduce((sum, score) => sum + score, 0);
    return best.map((score) => score / total);
  }
}

export class Tracker {
  #graphs;
  #manifest;
  #finder;
  #follower;
  #seconds = -Infinity;
  #state = null;
  #scored = {};

  constructor(graphs) {
    this.#graphs = graphs;
    this.#manifest = graphs.manifest;
    this.#finder = new Finder(graphs);
    this.#follower = graphs.manifest.search && new Follower(this.#finder, graphs.manifest.tracking);
  }

  async update(pixels, seconds, table) {
    const step = seconds > this.#seconds ? seconds - this.#seconds : FRAME;
    this.#seconds = seconds;
    const seen = await (this.#follower?.follow(pixels, table.rows, step) ?? this.#finder.glance(pixels, square(pixels), table.rows));
    if (!seen) {
      this.#state = null;
      return { status: "no_person", label: null, match: 0, body: null };
    }
    const { label, match } = this.#steady(await this.#joined(seen, this.#follower?.opinion, table), table, step);
    return { status: label === null ? "unknown" : "ok", label, match, body: seen.body };
  }

  async #joined(seen, opinion, table) {
    if (!opinion) return seen;
    if (opinion !== this.#scored.opinion || table !== this.#scored.table) {
      const answer = await this.#graphs.run("score", { embeddings: matrix([opinion.embedding]), prototypes: table.rows });
      this.#scored = { opinion, table, ...answer };
    }
    const { scores, match } = this.#scored;
    return { scores: seen.scores.map((score, row) => Math.sqrt(score * scores.data[row])), match: (seen.match + match.data[0]) / 2 };
  }

  #steady(seen, table, step) {
    const { match_threshold, tracking } = this.#manifest, scores = table.byPose(seen.scores);
    if (table !== this.#state?.table) this.#state = { table, scores, match: seen.match, label: null, unsettled: Infinity };
    const state = this.#state, share = 1 - Math.exp(-step / tracking.smoothing);
    state.scores = state.scores.map((score, i) => score + share * (scores[i] - score));
    state.match += share * (seen.match - state.match);
    const best = table.names[state.scores.indexOf(Math.max(...state.scores))] ?? null;
    const label = state.match >= match_threshold * (best === state.label ? tracking.hysteresis : 1) ? best : null;
    state.unsettled += step;
    if (label === state.label || state.unsettled >= tracking.settling) Object.assign(state, { label, unsettled: 0 });
    return state;
  }
}
