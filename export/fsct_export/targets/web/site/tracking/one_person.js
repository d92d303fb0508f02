// fsct/tracking/one_person.py: follow the one who is practising, and find them again when they are lost.
//
// A poster, a screen or a passer-by is a rival. Rivals are followed too, a few times a second, and one takes over only
// with a much stronger claim.

import { maxBy } from "./arithmetic.js";
import { Candidate, ESTABLISHED, SETTLED, STEP } from "./candidate.js";
import { Lookout } from "./lookout.js";
import { movementBetween } from "./motion.js";
import { region, whole } from "./regions.js";
import { covered, PersonSearch, startsAround, withoutDetector } from "./search.js";
import { State, Track } from "./track.js";

const MOST_RIVALS = 3;
const OWN_MOVEMENT = 0.12; // of a person's side; what moves this near their landmarks is they themselves
const RARER = 4; // times the usual gap between scans, once the chosen person has a good claim

const strongest = (candidates) => maxBy(candidates, (candidate) => candidate.claim());
/** Of a region: the body, with little around it. */
const middleOf = ([x, y, side, angle]) => region(x, y, side / 2, angle);
const sightingsOf = (candidates) => candidates.map((candidate) => candidate.track.seen);

/** What is known of the scene since its last cut. */
class Room {
  earlier; // a recent frame's pixels, with the chosen person in them
  earlierPeople; // the chosen person first
  nextScan;
  last; // the chosen person, when they were last seen
  lastSeenAt;
  home = null; // where they last settled
  rivals = [];

  constructor(frame, found, nextScan) {
    this.earlier = frame.pixels;
    this.earlierPeople = [found];
    this.nextScan = nextScan;
    this.last = found;
    this.lastSeenAt = frame.seconds;
  }

  addRival(rival) {
    this.rivals = [...this.rivals, rival].slice(-MOST_RIVALS);
  }
}

export class OnePerson {
  #networks;
  #settings;
  #lookout;
  #nextId;
  #id = null;
  #chosen = null;
  #room = null;
  #reviewedAt = -Infinity;
  #searchedInVainAt = -Infinity;

  constructor(networks, settings, nextId) {
    this.#networks = networks;
    this.#settings = settings;
    this.#nextId = nextId;
    this.#lookout = new Lookout(networks, settings);
  }

  /** The person's id and sighting, or null. */
  async update(frame) {
    if (this.#chosen && this.#room) {
      await this.#chosen.track.update(frame);
      this.#room.last = this.#chosen.track.seen;
      this.#room.lastSeenAt = frame.seconds;
    }
    if (!this.#chosen || [State.DOUBTED, State.LOST].includes(this.#chosen.track.state)) await this.#findAgain(frame);
    if (this.#room && frame.seconds - this.#reviewedAt >= this.#settings.unsure_gap) {
      this.#reviewedAt = frame.seconds;
      await this.#review(frame, this.#room);
    }
    return this.#chosen && { person: this.#id, seen: this.#chosen.track.seen };
  }

  // Finding the person again.

  async #findAgain(frame) {
    let chosen = this.#chosen;
    const doubted = chosen?.track.state === State.DOUBTED ? chosen.track.full : null;
    if (doubted && !this.#maySearchAgain(frame.seconds)) return;
    let found = await this.#search(frame, doubted);
    this.#chosen = null;
    const room = this.#room;
    if (room && found && (await this.#wasBystander(frame, room, found))) {
      room.addRival(await this.#candidate(frame, room, found));
      found = null;
    }
    const best = found ?? doubted;
    if (!best) return;
    if (!room || (await this.#isCut(frame, room, best))) {
      if (found) await this.#enterRoom(frame, found);
      return;
    }
    if (best === doubted) this.#searchedInVainAt = frame.seconds;
    const near = room.last.distance(best) <= this.#settings.reach;
    if (chosen && near) {
      await chosen.track.restart(frame, best);
    } else {
      chosen = await this.#candidate(frame, room, best);
      // Whoever comes back need not earn their claim again.
      chosen.stay = ESTABLISHED;
      chosen.track.hasMoved ||= near;
    }
    this.#choose(chosen, { isNew: !near });
  }

  /** Limits the searches for a doubted person: some poses never get a sure sighting. */
  #maySearchAgain(now) {
    return now - this.#searchedInVainAt >= this.#settings.search_gap && this.#lookout.maySearch(now);
  }

  async #search(frame, first) {
    const starts = await this.#lookout.starts(frame);
    if (!starts.length) return null;
    const room = this.#room;
    for (const rival of room?.rivals ?? []) {
      if (await this.#isCut(frame, room, rival.track.seen)) room.rivals = room.rivals.filter((other) => other !== rival);
    }
    const { patience, studies } = this.#settings;
    if (room && starts.length === 1 && frame.seconds - room.lastSeenAt < patience) starts.unshift(withoutDetector(room.last.nextRoi));
    const known = sightingsOf(room?.rivals ?? []);
    return new PersonSearch(this.#networks, frame.pixels, { known, studies, first }).run(starts);
  }

  async #enterRoom(frame, found) {
    this.#room = new Room(frame, found, frame.seconds + this.#settings.scan_gap);
    this.#choose(new Candidate(await Track.start(this.#networks, this.#settings, frame, found), frame.seconds));
  }

  /** Someone near the lens changes much of the picture too, but not a figure beside them. */
  async #isCut(frame, room, seen) {
    for (const roi of [whole(frame.pixels), seen.nextRoi, middleOf(seen.nextRoi)]) {
      if (!(await this.#movement(frame, room, roi)).cut) return false;
    }
    return true;
  }

  /** Whether someone was there already while the chosen person was being followed. */
  async #wasBystander(frame, room, found) {
    if (room.last.distance(found) <= this.#settings.reach || (await this.#isCut(frame, room, found))) return false;
    const then = await this.#networks.full(room.earlier, found.nextRoi);
    const there = this.#networks.isPerson(then, this.#settings.leniency) && then.isAt(found);
    return there && !then.isAt(room.earlierPeople[0]);
  }

  // Choosing between the person and their rivals.

  async #review(frame, room) {
    const now = frame.seconds;
    const chosen = this.#chosen;
    await this.#updateRivals(frame, room);
    if (!chosen) {
      const alive = strongest(room.rivals.filter((rival) => rival.track.hasMoved));
      if (alive && now - room.lastSeenAt >= this.#settings.patience) this.#handOver(frame, room, alive);
      return;
    }
    if (chosen.updateStay(now)) room.home = chosen.track.seen;
    const best = strongest(room.rivals);
    const atHome = await this.#someoneAtHome(frame, room, chosen);
    if (atHome) {
      chosen.stay = 0;
      this.#handOver(frame, room, atHome);
    } else if (best?.beats(chosen)) {
      this.#handOver(frame, room, best);
    } else if (now >= room.nextScan) {
      await this.#scan(frame, room, chosen);
    }
  }

  async #updateRivals(frame, room) {
    const rivals = room.rivals;
    room.rivals = [];
    for (const rival of rivals) {
      await rival.track.update(frame);
      rival.updateStay(frame.seconds);
      const others = sightingsOf([this.#chosen, ...room.rivals].filter(Boolean));
      if (rival.track.state !== State.LOST && !others.some((other) => rival.track.seen.isAt(other))) room.addRival(rival);
    }
  }

  /** A passer-by can carry the track off. Then its person is still where they were. */
  async #someoneAtHome(frame, room, chosen) {
    if (!room.home || room.home.distance(chosen.track.seen) < 2 * STEP) return null;
    const seen = await this.#networks.full(frame.pixels, room.home.nextRoi);
    const stayed = seen.isAt(room.home) && !seen.isAt(chosen.track.seen);
    if (!(stayed && this.#networks.isPerson(seen))) return null;
    const atHome = await this.#candidate(frame, room, seen);
    atHome.stay = ESTABLISHED;
    atHome.track.hasMoved = true;
    return atHome;
  }

  async #scan(frame, room, chosen) {
    const known = sightingsOf([chosen, ...room.rivals]);
    if (room.rivals.length < MOST_RIVALS && !chosen.isUnbeatable(frame)) await this.#findRival(frame, room, known);
    const strong = chosen.track.hasMoved && chosen.stay >= SETTLED;
    room.nextScan = frame.seconds + this.#settings.scan_gap * (strong ? RARER : 1);
    room.earlier = frame.pixels;
    room.earlierPeople = known;
  }

  /** Search where something other than the known people has moved. */
  async #findRival(frame, room, known) {
    const networks = this.#networks;
    const settings = this.#settings;
    const [before, after] = [room.earlier, frame.pixels].map((pixels) => covered(pixels, [...known, ...room.earlierPeople], OWN_MOVEMENT));
    const { where } = await movementBetween(networks, settings, before, after, whole(after));
    if (!where) return;
    const search = new PersonSearch(networks, frame.pixels, { known, studies: settings.studies });
    const found = await search.run(startsAround(after, where, networks.search));
    if (found) room.addRival(await this.#candidate(frame, room, found));
  }

  #handOver(frame, room, rival) {
    room.rivals = room.rivals.filter((other) => other !== rival);
    if (this.#chosen) room.addRival(this.#chosen);
    room.home = null;
    room.nextScan = frame.seconds;
    this.#choose(rival);
  }

  #choose(candidate, { isNew = true } = {}) {
    this.#chosen = candidate;
    this.#lookout.reset();
    if (isNew) this.#id = this.#nextId();
  }

  async #candidate(frame, room, found) {
    const track = await Track.start(this.#networks, this.#settings, frame, found);
    track.hasMoved = (await this.#movement(frame, room, middleOf(found.nextRoi))).where !== null;
    return new Candidate(track, frame.seconds);
  }

  #movement(frame, room, roi) {
    return movementBetween(this.#networks, this.#settings, room.earlier, frame.pixels, roi);
  }
}
