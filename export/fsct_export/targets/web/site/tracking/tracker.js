// fsct/tracking/tracker.py, for one person: a result for each frame of a video.

import { LabelSmoother } from "./labels.js";
import { Networks } from "./networks.js";
import { OnePerson } from "./one_person.js";
import { square } from "./regions.js";

const USUAL_STEP = 1 / 30; // seconds; stands in where the caller's clock does not advance
const NO_PERSON = Object.freeze({ status: "no_person", label: null, match: 0, body: null, person: null });

export class Tracker {
  #manifest;
  #networks;
  #given = Infinity; // the caller's clock
  #seconds = 0; // one that is steady
  #size = null;
  #lastId = 0;
  #follower;
  #labels = null; // { person, table, smoother }

  constructor(graphs) {
    this.#manifest = graphs.manifest;
    this.#networks = new Networks(graphs);
  }

  /** Classify the next frame, taken at `seconds` on any clock. Its pixels may be kept, so do not draw on them again. */
  async update(pixels, seconds, table) {
    this.#seconds += seconds > this.#given ? seconds - this.#given : USUAL_STEP;
    this.#given = seconds;
    const frame = { pixels, seconds: this.#seconds, table };
    const found = await this.#sighting(frame);
    if (!found) {
      this.#labels = null;
      return NO_PERSON;
    }
    const { person, seen } = found;
    if (person !== this.#labels?.person || table !== this.#labels.table) {
      this.#labels = { person, table, smoother: new LabelSmoother(this.#manifest) };
    }
    return { ...this.#labels.smoother.update(frame, seen), person };
  }

  /** The person's id and sighting, or null. */
  async #sighting(frame) {
    const { pixels, table } = frame;
    if (!this.#networks.findsPeople) return { person: 1, seen: await this.#networks.fast(pixels, square(pixels), table.rows) };
    const size = `${pixels.width} x ${pixels.height}`;
    if (size !== this.#size) {
      this.#size = size;
      this.#follower = new OnePerson(this.#networks, this.#manifest.tracking, () => ++this.#lastId);
    }
    return this.#follower.update(frame);
  }
}
