// fsct/tracking/search.py: find a person in a picture, by one start after another until a sighting leaves little doubt.
// A start is { region, detector }. Without the detector, the fast network guesses at the region.

import { clamp, mean, radians } from "./arithmetic.js";
import { around, turned, whole, windowOf } from "./regions.js";

const COVER = 0.06; // of a known person's side: how far around each landmark they are painted over
const CLEARLY = 1.1; // times the least presence of a person
const GREY = 128;

const withDetector = (region) => ({ region, detector: true });
export const withoutDetector = (region) => ({ region, detector: false });

/** The likeliest first. The detector needs a face, and not a tiny one. */
export function startsOf(pixels, settings) {
  const turns = settings.degrees.map((angle) => whole(pixels, radians(angle)));
  const closer = settings.windows.map((place) => windowOf(pixels, place, settings.zoom));
  return [
    ...[...turns.slice(0, 1), ...closer.slice(0, 1)].map(withDetector),
    ...turns.map(withoutDetector),
    ...[...turns.slice(1), ...closer.slice(1)].map(withDetector),
  ];
}

/** For someone near or far, who has moved at that point. */
export const startsAround = (pixels, point, settings) => [1, settings.zoom].map((share) => withDetector(around(pixels, point, share)));

/** The most prominent person of a photo, or null. */
export const findPerson = (networks, pixels) => new PersonSearch(networks, pixels).run(startsOf(pixels, networks.search));

/** Whether another try is unlikely to do better. */
export function isSure(seen, pixels, settings, slack = 0) {
  // The smaller the person, the rougher the start, and the more another try gains.
  const size = clamp(seen.side / Math.max(pixels.width, pixels.height), 0.5, 1);
  return seen.presence >= settings.sure - slack && seen.doubt <= size * (settings.doubt + slack);
}

/**
 * One search of one picture, for someone other than the `known` people.
 * `studies` limits the full network's runs from each start. `first` is a sighting to improve on.
 */
export class PersonSearch {
  #networks;
  #settings;
  #pixels;
  #known;
  #covered;
  #studies;
  #sightings; // the best first
  #slack = 0;
  #agreed = false; // whether both networks see the best one alike

  constructor(networks, pixels, { known = [], studies = networks.search.studies, first = null } = {}) {
    this.#networks = networks;
    this.#settings = networks.search;
    this.#pixels = pixels;
    this.#known = known;
    this.#covered = covered(pixels, known);
    this.#studies = studies;
    this.#sightings = first ? [first] : [];
  }

  async run(starts) {
    for (const start of this.#withTurns(starts)) {
      await this.#try(start);
      this.#slack += this.#settings.easing;
      if (this.#isDone()) break;
    }
    return this.#sightings.find((seen) => this.#networks.isPerson(seen)) ?? null;
  }

  /** The first sighting often has the right place but the wrong way up, so it is turned. */
  *#withTurns(starts) {
    let hasTurned = false;
    for (const start of starts) {
      yield start;
      if (hasTurned || !this.#sightings.length) continue;
      hasTurned = true;
      const roi = this.#sightings[0].nextRoi;
      yield* this.#settings.degrees.slice(1).map((angle) => withoutDetector(turned(roi, angle)));
    }
  }

  async #try(start) {
    let { roi, confidence, fast } = await this.#propose(start);
    for (let study = 0; study < this.#studies; study++) {
      if (this.#isDone() || !this.#isPromising(confidence)) return;
      const seen = await this.#networks.full(this.#pixels, roi);
      if (this.#known.some((other) => seen.overlaps(other))) return;
      this.#add(seen, fast);
      const faint = seen.presence < 2 * this.#settings.confidence;
      if (faint && seen.doubt < this.#settings.doubt / 2) return; // the next run would see the same
      roi = seen.nextRoi;
      confidence = seen.presence;
    }
  }

  /** A region for the full network, the confidence in it, and what the fast one saw there. */
  async #propose(start) {
    const settings = this.#settings;
    const refines = settings.refinements > 0; // older bundles' fast networks are too poor for that
    let roi = start.region;
    if (start.detector) {
      const found = await this.#networks.detect(this.#covered, roi);
      // A very weak detection is worth refining only in a photo with nobody found yet.
      const weak = found.confidence < settings.confidence && this.#sightings.length + this.#known.length > 0;
      if (weak || found.confidence >= settings.trusted || !refines) return { ...found, fast: null };
      roi = found.roi;
    }
    let fast = await this.#networks.fast(this.#covered, roi);
    for (let run = 1; run < settings.refinements; run++) {
      if (fast.doubt > settings.fitted && fast.presence >= 2 * settings.confidence) {
        fast = await this.#networks.fast(this.#covered, fast.nextRoi);
      }
    }
    const dismissed = (refines && !this.#networks.isPerson(fast)) || this.#known.some((other) => fast.overlaps(other));
    return { roi: fast.nextRoi, confidence: dismissed ? 0 : fast.presence, fast };
  }

  #add(seen, fast) {
    this.#sightings.push(seen);
    this.#sightings.sort((a, b) => this.#merit(b) - this.#merit(a));
    if (fast && seen === this.#sightings[0] && this.#networks.isPerson(seen, CLEARLY)) {
      this.#agreed = mean(seen.jointDistances(fast)) < this.#settings.agreement;
    }
  }

  #isPromising(confidence) {
    const best = this.#sightings[0]?.presence ?? 0;
    return confidence >= Math.max(this.#settings.confidence, this.#settings.rival * best);
  }

  #isDone() {
    const [best] = this.#sightings;
    return this.#agreed || (best !== undefined && isSure(best, this.#pixels, this.#settings, this.#slack));
  }

  #merit(seen) {
    return seen.presence - this.#settings.doubt_weight * seen.doubt;
  }
}

/** The picture with these people painted grey, so that the next one is the most prominent. */
export function covered(pixels, people, reach = COVER) {
  if (!people.length) return pixels;
  const { width, height } = pixels;
  const data = pixels.data.slice();
  for (const seen of people) {
    const margin = reach * seen.side;
    const span = (centre, length) => [centre - margin, centre + margin].map((edge) => Math.floor(clamp(edge, 0, length)));
    for (const [x, y] of seen.body) {
      const [left, right] = span(x, width);
      const [top, bottom] = span(y, height);
      for (let row = top; row < bottom; row++) data.fill(GREY, 4 * (row * width + left), 4 * (row * width + right));
    }
  }
  return { width, height, data };
}
