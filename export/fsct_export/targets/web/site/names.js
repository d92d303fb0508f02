// The names of poses and routines, as in fsct/library/names.py.

/** One spelling for names that look the same. */
export const cleanName = (name) => name.normalize("NFC").trim().replace(/\s+/g, " ");

const caseless = (name) => name.toUpperCase().toLowerCase(); // upper case first, so that ß is ss

/** The one of `names` that is spelled just so, or else one in another letter case, or else `name`. */
export function spelling(name, names) {
  if (names.includes(name)) return name;
  return names.filter((other) => caseless(other) === caseless(name)).sort()[0] ?? name;
}
