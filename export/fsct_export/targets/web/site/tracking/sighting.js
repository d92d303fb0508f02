// fsct/tracking/sighting.py: what a network sees in one region, and how two sightings compare.

import { MAIN_JOINTS, MIRRORED_JOINTS } from "../skeleton.js";
import { distance, mean, median, sum, variance } from "./arithmetic.js";
import { region } from "./regions.js";

const SAME_PLACE = 0.12; // of a region's side; two people's torsos are further apart
const SAME_JOINT = 0.05; // of a region's side

/** The outputs of the `frame` or `embed` graph, in the whole picture's pixels. It never changes. */
export class Sighting {
  embedding;
  presence;
  nextRoi;
  body; // null from an image bundle
  doubt; // how badly the region that was given fits, as a share of its side
  scores; // `frame` only, as is `match`
  match;

  constructor(fields) {
    Object.assign(this, fields);
  }

  with(changes) {
    return new Sighting({ ...this, ...changes });
  }

  /** Of the region that fits the person, in pixels. */
  get side() {
    return this.nextRoi[2];
  }

  /** Pixels to a metre of the body. Unlike `side`, it does not change with the pose. */
  get scale() {
    const [x, y, metresX, metresY] = [0, 1, 3, 4].map((column) => variance(this.#column(column)));
    return Math.sqrt((x + y) / (metresX + metresY + 1e-6));
  }

  /** Between the two people's hips, as a share of this one's side. */
  distance(other) {
    return distance(this.nextRoi, other.nextRoi) / this.side;
  }

  /**
   * From each main joint to the other's, as a share of this one's side.
   * Left and right may be swapped, since the networks often mistake them from the side.
   */
  jointDistances(other) {
    const gapsTo = (joints) => joints.map((joint, i) => distance(this.body[MAIN_JOINTS[i]], other.body[joint]) / this.side);
    const [straight, mirrored] = [MAIN_JOINTS, MIRRORED_JOINTS].map(gapsTo);
    return sum(mirrored) < sum(straight) ? mirrored : straight;
  }

  /** Whether the point is in the box around the body. */
  contains(point) {
    const margin = SAME_JOINT * this.side;
    return [0, 1].every((axis) => {
      const places = this.body.map((landmark) => landmark[axis]);
      return Math.min(...places) - margin <= point[axis] && point[axis] <= Math.max(...places) + margin;
    });
  }

  /** Whether both show one person, though perhaps not in the same way. */
  isAt(other) {
    const apart = Math.min(distance(this.#centre(), other.#centre()), distance(this.nextRoi, other.nextRoi));
    return apart < SAME_PLACE * Math.max(this.side, other.side);
  }

  /** Whether this is the other person again, or is mostly made of their limbs. */
  overlaps(other) {
    const nearest = MAIN_JOINTS.map((joint) => Math.min(...other.body.map((landmark) => distance(this.body[joint], landmark))));
    return this.isAt(other) || median(nearest) < SAME_JOINT * other.side;
  }

  /** Shifted and turned as the region `start` must be to become `end`. */
  moved(start, end) {
    const angle = end[3] - start[3];
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    const move = ([x, y, ...rest]) => {
      const [across, down] = [x - start[0], y - start[1]];
      return [end[0] + across * cos - down * sin, end[1] + across * sin + down * cos, ...rest];
    };
    const [x, y, side, turn] = move(this.nextRoi);
    return this.with({ body: this.body.map(move), nextRoi: region(x, y, side, turn + angle) });
  }

  #column(column) {
    return MAIN_JOINTS.map((joint) => this.body[joint][column]);
  }

  #centre() {
    return [mean(this.#column(0)), mean(this.#column(1))];
  }
}
