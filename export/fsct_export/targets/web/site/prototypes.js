// fsct/library/prototypes.py: the taught poses as the graphs take them, and the graphs' scores by pose.

import { matrix } from "./tensors.js";

/** An unchanging table of rows, each with its pose's name. The graphs need a row even when nothing is taught. */
export class Prototypes {
  #owners;

  constructor({ labels, prototypes }, width) {
    const places = new Map([...new Set(labels)].map((name, place) => [name, place]));
    this.names = [...places.keys()];
    this.#owners = labels.map((label) => places.get(label));
    this.rows = matrix(labels.length ? prototypes : [Array(width).fill(1)]);
  }

  /** Probabilities of rows -> probabilities of poses. A pose takes its best row. */
  byPose(scores) {
    const best = this.names.map(() => 0);
    for (const [row, owner] of this.#owners.entries()) best[owner] = Math.max(best[owner], scores[row]);
    const total = best.reduce((sum, score) => sum + score, 0);
    return best.map((score) => score / total);
  }
}
