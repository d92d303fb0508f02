// Unsaved routines, one for each routine that was edited. They are kept in the browser's storage,
// so choosing another routine, reloading and closing the page all lose nothing.

const PREFIX = "fsct-draft:";

export const drafts = {
  /** `{name, steps}`, or null. The routine "" is the new one. */
  get: (routine) => JSON.parse(localStorage.getItem(PREFIX + routine)),

  set: (routine, draft) => localStorage.setItem(PREFIX + routine, JSON.stringify(draft)),

  delete: (routine) => localStorage.removeItem(PREFIX + routine),

  /** Routine -> its draft's name. */
  names() {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    const routines = keys.sort().map((key) => key.slice(PREFIX.length));
    return Object.fromEntries(routines.map((routine) => [routine, this.get(routine).name]));
  },
};
