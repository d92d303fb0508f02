// fsct/tracking/candidate.py: how strong a figure's claim is to be the one who is practising.

export const STEP = 0.15; // of a person's side; whoever's hips go further has left their place
export const SETTLED = 1; // seconds in one place that make it a person's own
export const ESTABLISHED = 3; // seconds in one place that give a full claim
const UNMOVED = 0.25; // what is left of the claim of a figure that has never moved
const MARGIN = 1.4; // how much stronger a rival's claim must be
const LARGE = 0.85; // a region's side over the picture's shorter one; a rival would not fit in view

/** A poster never moves, a passer-by never stays, and a figure on a screen is small. */
export class Candidate {
  track;
  stay = 0; // the longest time in one place
  #place;
  #since;

  constructor(track, now) {
    this.track = track;
    this.#place = track.seen;
    this.#since = now;
  }

  /** Returns whether they have settled where they are. */
  updateStay(now) {
    if (this.#place.distance(this.track.seen) > STEP) {
      this.#place = this.track.seen;
      this.#since = now;
    }
    this.stay = Math.max(this.stay, now - this.#since);
    return now - this.#since >= SETTLED;
  }

  claim(leastStay = 0) {
    const stay = Math.min(Math.max(this.stay, leastStay) / ESTABLISHED, 1);
    return this.track.seen.scale * stay * (this.track.hasMoved ? 1 : UNMOVED);
  }

  /** Large, alive, and not on the way somewhere else: no rival need be looked for. */
  isUnbeatable({ pixels, seconds }) {
    const large = this.track.seen.side >= LARGE * Math.min(pixels.width, pixels.height);
    return large && this.track.hasMoved && this.#since < seconds;
  }

  /** The one who is being followed counts as settled, even on their way to the mat. */
  beats(chosen) {
    return this.claim() > MARGIN * chosen.claim(SETTLED);
  }
}
