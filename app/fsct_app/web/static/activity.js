// The activity bar, below every tab: jobs under way, and what was done, with Undo.

import { Panel } from "./panel.js";
import { post, request } from "./requests.js";
import { cancelJob } from "./uploads.js";

// It polls, which also finds what other browser tabs and the command line have changed.
const BUSY_POLL_MS = 300;
const IDLE_POLL_MS = 2000;

class Activity extends Panel {
  #expanded = false;
  #revision = null;
  #timer = null;
  #loadProblem = null;
  #undoOnPage = null;

  constructor() {
    super();
    document.addEventListener("visibilitychange", () => this.refresh());
    // The bar lies over the page, which must be able to scroll clear of it.
    new ResizeObserver(([{ target }]) => {
      document.documentElement.style.setProperty("--activity-height", `${target.offsetHeight}px`);
    }).observe(this.querySelector(".bar"));
  }

  async load() {
    let busy = false;
    try {
      const activity = await (await request(`activity?expanded=${this.#expanded}`)).json();
      busy = activity.busy;
      if (this.#loadProblem === this.#problem.textContent) this.showProblem(null);
      if (activity.revision !== this.#revision) {
        this.#revision = activity.revision;
        document.dispatchEvent(new Event("fsct-changed"));
      }
      return activity.html;
    } finally {
      clearTimeout(this.#timer);
      if (!document.hidden) this.#timer = setTimeout(() => this.refresh(), busy ? BUSY_POLL_MS : IDLE_POLL_MS);
    }
  }

  loadFailed(error) {
    this.#loadProblem = error.message;
    this.showProblem(error.message);
  }

  get #problem() {
    return this.querySelector("#problem p");
  }

  /** Why this page's last action was refused, or null. */
  showProblem(text) {
    if (this.#problem.textContent !== (text ?? "")) this.#problem.textContent = text;
  }

  /** Announces an edit that only this page knows of, such as one to a draft. Null withdraws it. */
  offerUndo(text, undo = null) {
    this.querySelector("#offer p").textContent = text;
    this.#undoOnPage = undo;
    if (text) this.showProblem(null);
  }

  undoOnPage() {
    const undo = this.#undoOnPage;
    this.offerUndo(null);
    return undo();
  }

  closeProblem() {
    this.showProblem(null);
  }

  toggle() {
    this.#expanded = !this.#expanded;
    return this.refresh();
  }

  cancel({ dataset: { job } }) {
    return this.act(() => cancelJob(job));
  }

  undo({ dataset: { change } }) {
    return this.act(async () => {
      await post(`changes/${change}/undo`);
      document.dispatchEvent(new Event("fsct-undone"));
    });
  }

  close({ dataset: { message } }) {
    return this.act(() => post(`messages/${message}/close`));
  }
}

customElements.define("fsct-activity", Activity);
