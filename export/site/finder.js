// fsct/finder.py: the loops that find a person.

import { COLUMNS, floats } from "./graphs.js";
import { cut, square, whole, windowOf } from "./regions.js";

export class Finder {
  #graphs;
  #search;
  #anyRow;

  constructor(graphs) {
    const { search, width } = graphs.manifest;
    this.#graphs = graphs;
    this.#search = search;
    this.#anyRow = floats(Array(width).fill(1), [1, width]);
  }

  glance(pixels, roi, prototypes = this.#anyRow) {
    return this.#look("frame", pixels, roi, { prototypes });
  }

  study(pixels, roi) {
    return this.#look("embed", pixels, roi);
  }

  isPerson(seen, leniency = 1) {
    return !this.#search || seen.presence >= leniency * this.#search.presence;
  }

  async search(pixels, only = null, studies = this.#search?.studies) {
    const search = this.#search;
    if (!search) return this.study(pixels, square(pixels));
    const turned = search.degrees.map((degrees) => whole(pixels, (degrees * Math.PI) / 180));
    const closer = search.windows.map((place) => windowOf(pixels, place, search.zoom));
    const detected = [...turned.slice(0, 1), ...closer.slice(0, 1), ...turned.slice(1), ...closer.slice(1)];
    const starts = [...detected.map((roi) => [this.#detect, roi]), ...turned.map((roi) => [this.#guess, roi])];
    const merit = (seen) => seen.presence - search.doubt_weight * seen.doubt, found = [];
    const bestOf = (all) => all.reduce((a, b) => (merit(b) > merit(a) ? b : a), all[0] ?? null);
    for (const [start, where] of only === null ? starts : [starts[only % starts.length]]) {
      let [roi, confidence] = await start.call(this, pixels, where);
      for (let i = 0; i < studies && confidence >= search.confidence; i++) {
        found.push(await this.study(pixels, roi));
        ({ nextRoi: roi, presence: confidence } = found.at(-1));
        const best = bestOf(found);
        const size = Math.min(Math.max(best.nextRoi[2] / Math.max(pixels.width, pixels.height), 0.5), 1);
        if (best.presence >= search.sure && best.doubt <= size * search.doubt) return best;
      }
    }
    return bestOf(found.filter((seen) => this.isPerson(seen)));
  }

  async recover(pixels, [x, y, side], rows, reach) {
    const [found, confidence] = await this.#detect(pixels, whole(pixels));
    if (confidence < this.#search.confidence || Math.hypot(found[0] - x, found[1] - y) > reach * side) return null;
    const seen = await this.glance(pixels, found, rows);
    return this.isPerson(seen) ? seen : null;
  }

  async #detect(pixels, [x, y, side, angle]) {
    const part = cut(pixels, [x, y, side, 0], this.#search.size);
    const { roi, confidence } = await this.#graphs.run("detect", { image: part.image, angle: floats([angle], []) });
    return [part.outward(roi.data), confidence.data[0]];
  }

  async #guess(pixels, where) {
    const seen = await this.glance(pixels, where);
    return [seen.nextRoi, seen.presence];
  }

  async #look(graph, pixels, roi, more) {
    const part = cut(pixels, roi, this.#graphs.manifest.image_size, graph === "frame" && !!this.#search);
    const seen = await this.#graphs.run(graph, { image: part.image, roi: floats(part.inward(roi)), ...more });
    const landmark = (_, i) => {
      const [x, y, ...rest] = seen.landmarks.data.subarray(COLUMNS * i, COLUMNS * (i + 1));
      return [...part.outward([x, y]).slice(0, 2), ...rest];
    };
    return {
      embedding: seen.embedding.data,
      presence: seen.presence.data[0],
      nextRoi: part.outward(seen.next_roi.data),
      body: seen.landmarks ? Array.from({ length: seen.landmarks.dims[0] }, landmark) : null,
      doubt: seen.doubt?.data[0] ?? 0,
      scores: seen.scores?.data,
      match: seen.match?.data[0],
    };
  }
}
