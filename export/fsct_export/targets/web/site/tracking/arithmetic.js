// What numpy and math do for the Python files of the same names as this folder's.

export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const mean = (values) => sum(values) / values.length;
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
export const radians = (degrees) => degrees * (Math.PI / 180);

export function variance(values) {
  const middle = mean(values);
  return mean(values.map((value) => (value - middle) ** 2));
}

/** Of an odd number of values. */
export const median = (values) => [...values].sort((a, b) => a - b)[(values.length - 1) / 2];

/** Between two points, landmarks or regions' centres, in the picture. */
export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** Between two vectors of any length. */
export const vectorDistance = (a, b) => Math.sqrt(sum(Array.from(a, (value, i) => (value - b[i]) ** 2)));

/** The first of the items with the highest `key`, or null if there are none. */
export const maxBy = (items, key) => items.reduce((best, item) => (key(item) > key(best) ? item : best), items[0] ?? null);
