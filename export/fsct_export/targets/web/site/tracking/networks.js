// fsct/tracking/networks.py: run a bundle's graphs on a region of a picture of any size.

import { COLUMNS, LANDMARKS } from "../skeleton.js";
import { floats, matrix } from "../tensors.js";
import { cut, region } from "./regions.js";
import { Sighting } from "./sighting.js";

export class Networks {
  search; // the settings; null for an image bundle
  #graphs;
  #anyRow;

  constructor(graphs) {
    this.#graphs = graphs;
    this.search = graphs.manifest.search;
    this.#anyRow = matrix([Array(graphs.manifest.width).fill(1)]);
  }

  /** A pose bundle does, and gives landmarks. An image bundle classifies whole pictures. */
  get findsPeople() {
    return "detect" in this.#graphs.manifest.graphs;
  }

  /** Run the fast network on a region, and score it against prototype rows. */
  async fast(pixels, roi, rows = this.#anyRow) {
    // The fast pose network takes single pixels, so averaging them first would be wasted.
    const part = this.#cut(pixels, roi, { rough: this.findsPeople });
    return sighting(await this.#graphs.run("frame", { image: part.image, roi: floats(part.inward(roi)), prototypes: rows }), part);
  }

  /** Run the full network, which is slower and better, on a region. */
  async full(pixels, roi) {
    const part = this.#cut(pixels, roi);
    return sighting(await this.#graphs.run("embed", { image: part.image, roi: floats(part.inward(roi)) }), part);
  }

  /** The region of the most prominent person in a window, and the detector's confidence. */
  async detect(pixels, [x, y, side, angle]) {
    const part = cut(pixels, region(x, y, side), this.search.size);
    const found = await this.#graphs.run("detect", { image: part.image, angle: floats([angle], []) });
    return { roi: part.outward(found.roi.data), confidence: found.confidence.data[0] };
  }

  /** Compare a region with an earlier thumbnail. Null if the bundle has no graph for that. */
  async motion(pixels, roi, reference) {
    if (!("motion" in this.#graphs.manifest.graphs)) return null;
    const part = this.#cut(pixels, roi, { rough: true });
    const inner = part.inward(roi);
    const seen = await this.#graphs.run("motion", { image: part.image, roi: floats(inner), reference });
    // As a change to `roi`, so that a region that has not moved stays exactly as it was.
    const [across, down, , turn] = seen.next_roi.data.map((value, i) => value - inner[i]);
    return {
      thumbnail: seen.thumbnail,
      nextRoi: region(roi[0] + across * part.factor, roi[1] + down * part.factor, roi[2], roi[3] + turn),
      movement: seen.movement.data[0],
      where: part.pointOutward(seen.where.data),
      replaced: seen.replaced.data[0],
    };
  }

  async scored(seen, rows) {
    const { scores, match } = await this.#graphs.run("score", { embeddings: matrix([seen.embedding]), prototypes: rows });
    return seen.with({ scores: scores.data, match: match.data[0] });
  }

  isPerson(seen, leniency = 1) {
    return seen.presence >= leniency * this.search.presence;
  }

  #cut(pixels, roi, options) {
    return cut(pixels, roi, this.#graphs.manifest.image_size, options);
  }
}

function sighting(seen, part) {
  const landmark = (_, i) => {
    const [x, y, ...rest] = seen.landmarks.data.subarray(COLUMNS * i, COLUMNS * (i + 1));
    return [...part.pointOutward([x, y]), ...rest];
  };
  return new Sighting({
    embedding: seen.embedding.data,
    presence: seen.presence.data[0],
    nextRoi: part.outward(seen.next_roi.data),
    body: seen.landmarks ? Array.from({ length: LANDMARKS }, landmark) : null,
    doubt: seen.doubt?.data[0] ?? 0,
    scores: seen.scores?.data,
    match: seen.match?.data[0],
  });
}
