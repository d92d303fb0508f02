// Puts a view (see app/fsct_app/views/view.py) on the page. Names go in as text only.

import { clock, drawBodies, mark, write } from "/fsct/shared/draw.js";

const NEWS_SECONDS = 4;

export class Display {
  bones = [];
  #stage;
  #frames = 0;
  #news = { until: 0 };

  constructor(stage) {
    this.#stage = stage;
  }

  #part(name) {
    return this.#stage.querySelector(`#live-${name}`);
  }

  notice(text, kind = "news") {
    write(this.#part("notice"), text);
    mark(this.#part("notice"), "kind", kind);
  }

  show(view) {
    drawBodies(this.#stage.querySelector("canvas"), this.bones, view);
    mark(this.#stage, "mode", view.mode);
    const label = this.#part("label");
    write(label, view.label);
    mark(label, "status", view.status);
    label.dataset.frames = ++this.#frames;
    label.dataset.delay = Math.round(performance.now() - 1000 * view.time);
    write(this.#part("timer"), view.timer === null ? null : clock(view.timer));
    write(this.#part("form"), view.form === null ? null : `Form ${view.form}`);
    write(this.#part("tally"), view.tally);
    write(this.#part("cue"), view.cue);
    // A notice also shows on the picture for a while, since the person is across the room.
    if (view.notice) this.#news = { text: view.notice, until: view.time + NEWS_SECONDS };
    const news = view.mode === "practice" && view.time < this.#news.until ? this.#news.text : null;
    write(this.#part("banner"), news ?? view.banner);
    mark(this.#part("banner"), "count", String(/^\d$/.test(view.banner)));
    this.#scores(view.scores);
    if (view.notice) this.notice(view.notice);
    if (view.summary) this.summary(view.summary);
  }

  /** HTML that the server has escaped. */
  summary(html) {
    this.#part("summary").innerHTML = html;
    if (html) this.#part("summary").scrollIntoView({ behavior: "smooth", block: "nearest" });
  }

  clear() {
    mark(this.#stage, "mode", "off");
    for (const name of ["label", "timer", "form", "tally", "cue", "banner"]) write(this.#part(name), null);
    this.#stage.querySelector("canvas").width = 1;
    this.#scores([]);
  }

  #scores(scores) {
    [...this.#part("scores").children].forEach((row, i) => {
      const [pose, score] = scores[i] ?? [];
      const share = pose ? `${Math.round(100 * score)}%` : null;
      write(row.firstChild, pose);
      write(row.lastChild, share);
      row.style.setProperty("--share", share ?? "0%");
    });
  }
}
