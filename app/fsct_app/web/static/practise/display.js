// Puts a view (see app/fsct_app/views/view.py) on the page. Names go in as text only.

import { clock, drawBodies, mark, write } from "/fsct/shared/draw.js";
import { showTags } from "./tags.js";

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
    this.#people(view);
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
    if (view.summary) this.summary(view.summary, view.mode !== "capture");
  }

  /** HTML that the server has escaped. It is scrolled to only if the picture is no longer needed. */
  summary(html, scroll = false) {
    this.#part("summary").innerHTML = html;
    if (scroll) this.#part("summary").scrollIntoView({ behavior: "smooth", block: "nearest" });
  }

  clear() {
    mark(this.#stage, "mode", "off");
    this.#people({ size: [1, 1], margin: 0, tags: null });
    for (const name of ["label", "timer", "form", "tally", "cue", "banner"]) write(this.#part(name), null);
    this.#stage.querySelector("canvas").width = 1;
    this.#scores([]);
  }

  /** The pixel of the camera's frame that a click is on. */
  pixelAt({ clientX, clientY }) {
    const canvas = this.#stage.querySelector("canvas");
    const { left, right, top, width, height } = canvas.getBoundingClientRect();
    const x = this.#stage.classList.contains("mirrored") ? right - clientX : clientX - left;
    return [(x / width) * canvas.width, ((clientY - top) / height) * canvas.height].map(Math.round);
  }

  #people({ size, margin, tags }) {
    this.#stage.classList.toggle("everyone", tags !== null);
    const { style } = this.#stage.querySelector(".picture");
    style.setProperty("--ratio", size[0] / size[1]);
    style.setProperty("--margin", margin / size[1]);
    showTags(this.#part("tags"), tags ?? [], size);
    const coached = tags?.find((tag) => tag.coached);
    write(this.#part("person"), coached ? `Coaching ${coached.person}` : null);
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
