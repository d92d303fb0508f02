// What the tabs and the activity bar share: buttons that act once, in order, on what was shown.
//
// A button names its method in data-do. The method runs at the press, to read what it needs from
// the page, and hands the work to `act`. A button with data-removes deletes or undoes something.

import { patch } from "./patch.js";
import { startJobs } from "./uploads.js";

// After a removal, the next item slides under the pointer and takes the focus. Its button stays
// disabled for this long, so that a doubled press cannot remove it too.
const SETTLE_MS = 500;

let queue = Promise.resolve();

export const bar = () => document.querySelector("fsct-activity");

export class Panel extends HTMLElement {
  #pressed = new Set();
  #settling = 0;
  #latestLoad = 0;

  constructor() {
    super();
    this.addEventListener("click", (event) => this.#clicked(event));
    this.addEventListener("submit", (event) => event.preventDefault());
    this.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
    this.addEventListener("change", ({ target }) => target.type === "file" && this.#chosen(target));
    new IntersectionObserver(() => this.refresh()).observe(this);
    document.addEventListener("fsct-changed", () => this.refresh());
  }

  connectedCallback() {
    this.style.visibility = ""; // hidden until its buttons work
  }

  /** Resolves to the HTML of the panel's [data-content]. */
  async load() {
    throw new Error("a panel needs a load method");
  }

  /** Runs after each update of the content. */
  shown() {}

  field(name) {
    return this.querySelector(`[name=${name}]`);
  }

  async refresh() {
    if (!this.getClientRects().length) return; // its tab is not the open one
    const load = ++this.#latestLoad;
    try {
      const html = await this.load();
      if (load !== this.#latestLoad) return;
      patch(this.querySelector("[data-content]"), html);
      this.#showDisabled();
      this.shown();
    } catch (error) {
      this.loadFailed(error);
    }
  }

  loadFailed(error) {
    bar().showProblem(error.message);
  }

  /** Runs `work` after the actions before it, then shows what it changed or why it failed. */
  act(work) {
    queue = queue.then(async () => {
      bar().showProblem(null);
      bar().offerUndo(null);
      await work().catch((error) => bar().showProblem(error.message));
      await Promise.all([...new Set([this, bar()])].map((panel) => panel.refresh()));
    });
    return queue;
  }

  /** Starts a job on `files`. Its progress and outcome appear in the activity bar. */
  upload(path, files, details = {}) {
    return this.uploadEach(path, [files], details);
  }

  /** The same, with a job for each list of files. */
  uploadEach(path, lists, details) {
    return this.act(async () => {
      for (const sent of await startJobs(path, lists, details)) sent.catch((error) => bar().showProblem(error.message));
    });
  }

  /** A button that opens the file dialog of the input named in its data-input. */
  choose(button) {
    this.field(button.dataset.input).click();
  }

  #chosen(input) {
    const files = [...input.files];
    input.value = ""; // or else choosing the same files again would do nothing
    if (files.length) this[input.dataset.do](files);
    else if (input.webkitdirectory) bar().showProblem("That folder has no files in it.");
  }

  async #clicked(event) {
    const button = event.target.closest("button[data-do]");
    if (!button) return;
    // The page may have moved since a double click's first half.
    if (this.#isDisabled(button) || (event.detail > 1 && !("repeats" in button.dataset))) return;
    const removes = "removes" in button.dataset;
    this.#pressed.add(button);
    this.#settling += removes;
    this.#showDisabled();
    try {
      await this[button.dataset.do](button);
    } finally {
      this.#pressed.delete(button);
      this.#showDisabled();
      if (removes) setTimeout(() => this.#settled(), SETTLE_MS);
    }
  }

  #settled() {
    this.#settling -= 1;
    this.#showDisabled();
  }

  #isDisabled(button) {
    const settling = this.#settling > 0 && "removes" in button.dataset;
    return settling || this.#pressed.has(button) || "unavailable" in button.dataset;
  }

  /** With aria-disabled, since a button that is really disabled loses the keyboard's focus. */
  #showDisabled() {
    for (const button of this.querySelectorAll("button[data-do]")) {
      button.ariaDisabled = this.#isDisabled(button) ? "true" : null;
    }
  }
}
