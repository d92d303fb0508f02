// fsct/tracking/track.py: one person, from frame to frame. The fast network follows them, and the full one checks it.
// A frame is { pixels, seconds, table }, on a clock that only goes forward.

import { mean, vectorDistance } from "./arithmetic.js";
import { MotionGate } from "./motion.js";
import { isSure } from "./search.js";
import { corrected, smoothed } from "./steadying.js";

const DISPUTE_GAP = 2; // seconds between searches while the networks go on disagreeing

export const State = Object.freeze({
  FAST: "fast", // the networks agree, so the fast one follows
  FULL: "full", // they disagree, so the full one follows
  DOUBTED: "doubted", // the full one follows, but may have the wrong region: search for a better
  LOST: "lost", // nobody is in the region
});

/** The worst that has happened since the last check. The worse, the sooner the next. */
const Alarm = Object.freeze({
  NONE: 0,
  MOVED: 1,
  UNSURE: 2, // the fast network's presence is low
  JUMPED: 3, // the region no longer fits, or the video was cut
  FAILED: 4, // the fast network has lost a limb, or the whole person
});

export class Track {
  state;
  seen; // the person as they should be shown; stale once they are LOST
  hasMoved = false; // a picture on the wall never does
  #networks;
  #settings;
  #gate;
  #table;
  #foundAt;
  #retriedAt;
  #fast;
  #last; // { full, fast, seconds }: what both networks saw when the full one last ran
  #pose; // { embedding, since, checked }: the pose that the fast network has been seeing, taught or not
  #alarm;

  static async start(networks, settings, frame, found) {
    const track = new Track();
    track.#networks = networks;
    track.#settings = settings;
    track.#gate = await MotionGate.start(networks, settings, frame.pixels, found.nextRoi);
    track.#table = frame.table;
    track.seen = found;
    await track.restart(frame, found);
    return track;
  }

  /** The full network's last sighting. */
  get full() {
    return this.#last.full;
  }

  /** Go on from what a search has found. */
  async restart(frame, found) {
    this.#foundAt = frame.seconds;
    await this.#retryFast(frame, found);
    await this.#accept(frame, found);
  }

  async update(frame) {
    if (frame.table !== this.#table) await this.#scoreAgain(frame.table);
    const movement = await this.#gate.update(frame.pixels);
    if (movement.shift) {
      this.#moveWithCamera(...movement.shift);
    } else {
      this.hasMoved ||= this.seen.contains(movement.where);
      this.#raise(movement.cut ? Alarm.JUMPED : Alarm.MOVED);
      if (this.state === State.FAST) await this.#runFast(frame);
    }
    if (this.#isGone(frame.seconds, movement.cut)) this.state = State.LOST;
    else if (this.#checkIsDue(frame.seconds)) await this.#check(frame);
  }

  async #runFast(frame) {
    const fast = await this.#networks.fast(frame.pixels, this.seen.nextRoi, frame.table.rows);
    this.#raise(this.#alarmFor(fast));
    await this.#follow(frame, fast);
  }

  #raise(alarm) {
    this.#alarm = Math.max(this.#alarm, alarm);
  }

  #alarmFor(fast) {
    const leapt = Math.max(...fast.jointDistances(this.#fast)) > this.#settings.leap;
    if (leapt || !this.#networks.isPerson(fast)) return Alarm.FAILED;
    if (fast.doubt > this.#settings.jump) return Alarm.JUMPED;
    return fast.presence < this.#settings.sure ? Alarm.UNSURE : Alarm.MOVED;
  }

  async #follow(frame, fast) {
    this.#fast = fast;
    if (vectorDistance(fast.embedding, this.#pose.embedding) > this.#settings.move) this.#beginPose(frame);
    if (this.#alarm === Alarm.FAILED) return; // the full network takes this frame, from the last region
    let shown = fast.with({ body: corrected(fast, this.#last.fast, this.full) });
    if (this.#pose.checked) {
      // The mean of both logits: the full network is surer, and the fast one more recent.
      const scores = Array.from(fast.scores, (score, row) => Math.sqrt(score * this.full.scores[row]));
      shown = shown.with({ scores, match: (fast.match + this.full.match) / 2 });
    }
    await this.#show(frame, shown);
  }

  #beginPose(frame) {
    this.#pose = { embedding: this.#fast.embedding, since: frame.seconds, checked: false };
  }

  /** After a cut, a check of the old region is wasted. A fast pan is one cut after another. */
  #isGone(now, cut) {
    const settled = now - this.#foundAt >= this.#settings.search_gap;
    return cut && settled && this.#alarm === Alarm.FAILED;
  }

  #checkIsDue(now) {
    const settings = this.#settings;
    const alarm = this.#alarm;
    if (alarm === Alarm.FAILED || (alarm >= Alarm.MOVED && this.state !== State.FAST)) return true;
    if (!this.#pose.checked && now - this.#pose.since >= settings.stillness) return true;
    const waited = now - this.#last.seconds;
    return waited >= settings.study_gap || (alarm >= Alarm.UNSURE && waited >= settings.unsure_gap);
  }

  /** The full network has the last word, since the fast one can lock on to furniture. */
  async #check(frame) {
    if (this.#alarm === Alarm.NONE) {
      this.#last.seconds = frame.seconds; // it would only see the same again
      return;
    }
    const settings = this.#settings;
    const full = await this.#networks.full(frame.pixels, this.seen.nextRoi);
    if (!this.#networks.isPerson(full, settings.leniency)) {
      this.state = State.LOST;
      return;
    }
    const suspect = this.#alarm >= Alarm.JUMPED || full.doubt > settings.jump || this.state === State.DOUBTED;
    if (this.state === State.FAST) this.#compare(full);
    else if (frame.seconds - this.#retriedAt >= settings.unsure_gap) await this.#retryFast(frame, full);
    else this.state = State.FULL;
    await this.#accept(frame, full);
    const disputed = this.state === State.FULL && frame.seconds - this.#foundAt >= DISPUTE_GAP;
    if ((suspect || disputed) && !isSure(full, frame.pixels, this.#networks.search)) this.state = State.DOUBTED;
  }

  async #retryFast(frame, full) {
    this.#fast = await this.#networks.fast(frame.pixels, full.nextRoi, frame.table.rows);
    this.#retriedAt = frame.seconds;
    this.#beginPose(frame);
    this.#compare(full);
  }

  #compare(full) {
    const gaps = full.jointDistances(this.#fast);
    const close = mean(gaps) < this.#settings.agreement && Math.max(...gaps) < 2 * this.#settings.leap;
    this.state = close && this.#networks.isPerson(this.#fast) ? State.FAST : State.FULL;
  }

  async #accept(frame, seen) {
    const full = await this.#networks.scored(seen, frame.table.rows);
    this.#last = { full, fast: this.#fast, seconds: frame.seconds };
    this.#alarm = Alarm.NONE;
    this.#pose.checked = true;
    await this.#show(frame, full);
  }

  async #show(frame, seen) {
    this.seen = seen.with({ body: smoothed(seen, this.seen) });
    await this.#gate.centreOn(frame.pixels, seen.nextRoi);
  }

  #moveWithCamera(start, end) {
    if (vectorDistance(start, end) === 0) return;
    this.seen = this.seen.moved(start, end);
    this.#fast = this.#fast.moved(start, end);
    this.#last.full = this.#last.full.moved(start, end);
    this.#last.fast = this.#last.fast.moved(start, end);
  }

  async #scoreAgain(table) {
    this.#table = table;
    this.seen = await this.#networks.scored(this.seen, table.rows);
    this.#last.full = await this.#networks.scored(this.full, table.rows);
  }
}
