// The Routines tab; see tabs/routines.py. The draft lives here, and the server draws and checks it.

import { bar, Panel } from "../panel.js";
import { download, post, request } from "../requests.js";
import { drafts } from "./drafts.js";

const NEW = "";
const OPEN = "fsct-open-routine";
const EMPTY = { name: "", steps: [] };

let lastKey = 0;
const withKey = (step) => ({ ...step, key: ++lastKey });

/** A draft without its steps' keys, which only tie them to rows of this page. */
const contentOf = ({ name, steps }) => ({
  name,
  steps: steps.map(({ pose, side, seconds, timed }) => ({ pose, side, seconds, timed })),
});
const same = (a, b) => JSON.stringify(contentOf(a)) === JSON.stringify(contentOf(b));

/** The routine as the library has it, or null. */
async function fetchSaved(routine) {
  return (await request(`routines/saved?${new URLSearchParams({ routine })}`)).json();
}

function readStep({ elements: { pose, side, seconds, timed } }) {
  return {
    pose: pose.value,
    side: side.value || null,
    seconds: seconds.value === "" ? null : Number(seconds.value),
    timed: timed.checked,
  };
}

class Routines extends Panel {
  #routine = sessionStorage.getItem(OPEN) ?? NEW;
  #saved = EMPTY; // the open routine as the library has it
  #draft = null; // what the editor shows; null until the routine has been fetched

  constructor() {
    super();
    this.addEventListener("input", ({ target }) => this.#typed(target));
    this.addEventListener("change", ({ target }) => {
      if (target.name === "opened") this.#open(target.value);
      if (target.closest("[data-content]")) this.refresh();
    });
    addEventListener("storage", () => this.refresh()); // another browser tab has edited a draft
  }

  async load() {
    const routine = this.#routine;
    const saved = await fetchSaved(routine);
    if (routine !== this.#routine) return this.load();
    if (!saved && !drafts.get(routine)) this.#open(NEW); // it was deleted elsewhere
    this.#saved = saved ?? EMPTY;
    const latest = drafts.get(this.#routine) ?? this.#saved;
    if (!this.#draft || !same(this.#draft, latest)) this.#replaceDraft(latest);
    if (same(latest, this.#saved)) drafts.delete(this.#routine);
    const editor = { ...this.#draft, routine: this.#routine, unsaved: drafts.names() };
    return (await post("routines/editor", editor)).text();
  }

  shown() {
    this.field("opened").value = this.#routine;
    for (const button of this.querySelectorAll("[data-needs]")) {
      button.hidden = !this.querySelector("#editor").hasAttribute(`data-${button.dataset.needs}`);
    }
  }

  #open(routine) {
    this.#routine = routine;
    sessionStorage.setItem(OPEN, routine);
    this.#draft = null;
  }

  /** With new keys, so that every field is drawn afresh. */
  #replaceDraft({ name, steps }) {
    this.#draft = withKey({ name, steps: steps.map(withKey) });
  }

  #keepDraft() {
    if (same(this.#draft, this.#saved)) drafts.delete(this.#routine);
    else drafts.set(this.#routine, contentOf(this.#draft));
  }

  #placeOf(element) {
    const { key } = element.closest(".step").dataset;
    return this.#draft?.steps.findIndex((step) => step.key === Number(key)) ?? -1;
  }

  #typed(field) {
    if (!this.#draft) return;
    if (field.name === "title") this.#draft.name = field.value;
    else if (!field.closest(".step") || this.#placeOf(field) < 0) return;
    else Object.assign(this.#draft.steps[this.#placeOf(field)], readStep(field.form));
    this.#keepDraft();
  }

  /** `restore` maps the routine's draft to one with what was just taken from it. */
  #offerUndo(text, restore) {
    const routine = this.#routine;
    bar().offerUndo(text, async () => {
      const draft = drafts.get(routine) ?? (await fetchSaved(routine)) ?? EMPTY;
      drafts.set(routine, contentOf(restore(draft)));
      this.#open(routine);
      await this.refresh();
      this.querySelector("#steps").focus({ preventScroll: true });
    });
  }

  add({ form }) {
    const step = { ...readStep(form), routine: this.#routine };
    return this.act(async () => {
      const steps = await (await post("routines/new-steps", step)).json();
      if (!this.#draft) await this.refresh();
      if (step.routine !== this.#routine) return;
      this.#draft.steps.push(...steps.map(withKey));
      this.#keepDraft();
    });
  }

  move(button) {
    const place = this.#placeOf(button);
    if (place < 0) return;
    const { steps } = this.#draft;
    steps.splice(Math.max(place + Number(button.dataset.by), 0), 0, ...steps.splice(place, 1));
    this.#keepDraft();
    return this.refresh();
  }

  removeStep(button) {
    const place = this.#placeOf(button);
    if (place < 0) return;
    const [step] = this.#draft.steps.splice(place, 1);
    this.#offerUndo(`Removed step ${place + 1}, “${step.pose}”.`, ({ name, steps }) => ({
      name,
      steps: steps.toSpliced(place, 0, step),
    }));
    this.#keepDraft();
    return this.refresh();
  }

  discard() {
    const discarded = drafts.get(this.#routine);
    if (!discarded) return;
    drafts.delete(this.#routine);
    this.#offerUndo("Discarded the unsaved changes.", () => discarded);
    this.field("opened").focus();
    return this.refresh();
  }

  save() {
    return this.#saveThen(async () => {});
  }

  saveAndExport() {
    return this.#saveThen((routine) => download("routines/export", { routine }));
  }

  #saveThen(next) {
    const routine = this.#routine;
    return this.act(async () => {
      // Read only now, so that a step added just before is in it.
      const draft = drafts.get(routine) ?? contentOf(this.#saved);
      const { id } = await (await post("routines/save", { ...draft, routine })).json();
      const typedSince = drafts.get(routine);
      drafts.delete(routine);
      if (typedSince && !same(typedSince, draft)) drafts.set(id, typedSince);
      if (routine === this.#routine) this.#open(id);
      await next(id);
    });
  }

  deleteRoutine() {
    const routine = this.#routine;
    return this.act(async () => {
      await post("routines/delete", { routine });
      this.#open(NEW);
      this.field("opened").focus();
    });
  }

  importRoutine([file]) {
    return this.act(async () => {
      const path = `routines/import?${new URLSearchParams({ name: file.name })}`;
      const { id } = await (await request(path, { method: "POST", body: file })).json();
      this.#open(id);
    });
  }
}

customElements.define("fsct-routines", Routines);
