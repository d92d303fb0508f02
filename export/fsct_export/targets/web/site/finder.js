// fsct/tracking/search.py: the loops that find a person.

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
    let starts = detected.map((roi) => [this.#detect, roi]), turns = turned.slice(1).map((roi) => roi[3]);
    starts.splice(2, 0, ...turned.map((roi) => [this.#guess, roi]));
    if (only !== null) [starts, turns] = [[starts[only % starts.length]], []];
    const merit = (seen) => seen.presence - search.doubt_weight * seen.doubt, looks = [];
    const suffice = (slack, best = looks[0]) => {
      if (!best) return false;
      const size = Math.min(Math.max(best.nextRoi[2] / Math.max(pixels.width, pixels.height), 0.5), 1);
      return best.presence >= search.sure - slack && best.doubt <= size * (search.doubt + slack);
    };
    for (let slack = 0; starts.length && !suffice(slack); slack += search.easing) {
      const [start, where] = starts.shift();
      let [roi, confidence] = await start.call(this, pixels, where);
      for (let i = 0; i < studies && !suffice(slack); i++) {
        if (confidence < Math.max(search.confidence, search.rival * (looks[0]?.presence ?? 0))) break;
        looks.push(await this.study(pixels, roi));
        ({ nextRoi: roi, presence: confidence } = looks.at(-1));
        looks.sort((a, b) => merit(b) - merit(a));
      }
      if (!looks.length) continue;
      const [x, y, side, angle] = looks[0].nextRoi;
      starts.unshift(...turns.splice(0).map((turn) => [this.#guess, [x, y, side, angle + turn]]));
    }
    return looks.find((seen) => this.isPerson(seen)) ?? null;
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
