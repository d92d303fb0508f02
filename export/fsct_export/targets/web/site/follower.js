// fsct/tracking/track.py: follow one person from frame to frame, at a bounded cost.

export class Follower {
  #finder;
  #settings;
  #shape;
  #roi = null;
  #held = false;
  #idle = 0;
  #since = { search: Infinity, start: Infinity, study: Infinity, move: 0 };
  #shown;
  /** The better network's look at the pose that is held. */
  opinion = null;

  constructor(finder, settings) {
    this.#finder = finder;
    this.#settings = settings;
  }

  /** What the fast network sees, `step` seconds on, or null. */
  async follow(pixels, rows, step) {
    const since = this.#since, shape = `${pixels.width} ${pixels.height}`;
    for (const key in since) since[key] += step;
    if (shape !== this.#shape) {
      this.#shape = shape;
      since.search = Infinity;
    } else if (!this.#roi) {
      return this.#find(pixels, rows, false);
    } else {
      const kept = await this.#keep(pixels, rows);
      if (kept) return kept;
    }
    return this.#find(pixels, rows, since.search >= this.#settings.search_gap);
  }

  async #keep(pixels, rows) {
    const { search_gap, study_gap, unsure_gap, sure, leniency, jump, reach, move, stillness } = this.#settings;
    const wasHeld = this.#held;
    let seen = await this.#finder.glance(pixels, this.#roi, rows);
    if (wasHeld && this.#since.start >= unsure_gap && (seen.doubt > jump || !this.#finder.isPerson(seen))) {
      const again = await this.#finder.recover(pixels, this.#roi, rows, reach);
      this.#since.start = 0;
      if (again) seen = again;
      else this.#since.study = Infinity;
    }
    this.#held = this.#finder.isPerson(seen);
    if (this.#held) this.#roi = seen.nextRoi;
    else if (wasHeld && this.#since.search >= search_gap) return null;
    if (Math.sqrt(seen.embedding.reduce((sum, value, i) => sum + (value - this.#shown[i]) ** 2, 0)) > move) {
      [this.#shown, this.#since.move, this.opinion] = [seen.embedding, 0, null];
    }
    const gap = seen.presence > sure ? study_gap : Math.min(study_gap, unsure_gap);
    if (this.#since.study < gap && (this.opinion || this.#since.move < stillness)) return seen;
    const studied = (this.opinion = await this.#finder.study(pixels, this.#roi));
    this.#since.study = 0;
    if (!this.#held) this.#roi = studied.nextRoi;
    return this.#finder.isPerson(studied, leniency) ? seen : null;
  }

  async #find(pixels, rows, thorough) {
    let found = (this.#roi = null);
    if (thorough) {
      found = await this.#finder.search(pixels, null, this.#settings.studies);
      this.#since.search = this.#since.start = 0;
    } else if (this.#since.start >= this.#settings.idle_gap) {
      const turn = this.#idle++;
      found = await this.#finder.search(pixels, turn % 3 < 2 ? turn % 3 : 2 + Math.floor(turn / 3), this.#settings.studies);
      this.#since.start = 0;
    }
    if (!found) return null;
    const seen = await this.#finder.glance(pixels, found.nextRoi, rows);
    [this.#roi, this.#shown, this.opinion] = [found.nextRoi, seen.embedding, found];
    this.#held = this.#finder.isPerson(seen);
    this.#since.study = this.#settings.unsure_gap;
    return seen;
  }
}
