// fsct/tracking/regions.py, for RGBA ImageData: hand a graph no more pixels than it needs.

import { clamp, radians } from "./arithmetic.js";

/** A turned square, in pixels and radians. It is float32, as in Python, so that both cut out the same pixels. */
export const region = (x, y, side, angle = 0) => Float32Array.of(x, y, side, angle);

/** The smallest region that holds the picture, at a multiple of a right angle. */
export const whole = ({ width, height }, angle = 0) => region(width / 2, height / 2, Math.max(width, height), angle);

/** The largest region in the middle of the picture: what an image backbone classifies. */
export const square = ({ width, height }) => region(width / 2, height / 2, Math.min(width, height));

export const turned = ([x, y, side, angle], degrees) => region(x, y, side, angle + Math.fround(radians(degrees)));

/** A `share` of `whole`, or less of a long picture, at a place from [0, 0] to [1, 1]. */
export function windowOf({ width, height }, [across, down], share) {
  const side = share * Math.min(Math.max(width, height), (4 / 3) * Math.min(width, height));
  return region(side / 2 + across * (width - side), side / 2 + down * (height - side), side);
}

/** A region in the picture, as near the point as can be, with a `share` of its shorter side. */
export function around({ width, height }, [x, y], share) {
  const half = (share * Math.min(width, height)) / 2;
  return region(clamp(x, half, width - half), clamp(y, half, height - half), 2 * half);
}

/** Part of a picture as an RGB tensor, reduced by a whole `factor`, whose corner lay at (left, top). */
class Cutout {
  constructor(image, left, top, factor) {
    Object.assign(this, { image, left, top, factor });
  }

  inward([x, y, side, angle]) {
    return region((x - this.left) / this.factor, (y - this.top) / this.factor, side / this.factor, angle);
  }

  outward([x, y, side, angle]) {
    return region(...this.pointOutward([x, y]), side * this.factor, angle);
  }

  pointOutward([x, y]) {
    return [x * this.factor + this.left, y * this.factor + this.top];
  }
}

/** What a network that samples the region at `size` needs of the picture. A `rough` cutout skips pixels where another averages them. */
export function cut(pixels, [x, y, side, angle], size, { rough = false } = {}) {
  const reach = (side / 2) * (Math.abs(Math.cos(angle)) + Math.abs(Math.sin(angle))) + 1;
  const [left, right] = span(x, reach, pixels.width);
  const [top, bottom] = span(y, reach, pixels.height);
  // Bilinear sampling already averages 2 x 2 pixels, so a step of under 3 needs no reducing.
  const factor = side >= 3 * size ? Math.floor(side / size) : 1;
  const box = { left, top, right, bottom };
  const data = rough || factor === 1 ? skipped(pixels, box, factor) : averaged(pixels, box, factor);
  const offset = rough ? (factor - 1) / 2 : 0;
  return new Cutout({ type: "uint8", dims: dimsOf(box, factor), data }, left - offset, top - offset, factor);
}

function span(centre, reach, length) {
  const start = clamp(Math.floor(centre - reach), 0, length - 1);
  return [start, clamp(Math.ceil(centre + reach), start + 1, length)];
}

const dimsOf = ({ left, top, right, bottom }, factor) => [Math.ceil((bottom - top) / factor), Math.ceil((right - left) / factor), 3];

const bytesFor = ([height, width, channels]) => new Uint8Array(height * width * channels);

/** The first pixel of each block of `factor` x `factor`. */
function skipped({ data: source, width }, box, factor) {
  const data = bytesFor(dimsOf(box, factor));
  let at = 0;
  for (let row = box.top; row < box.bottom; row += factor) {
    const end = 4 * (row * width + box.right);
    for (let from = 4 * (row * width + box.left); from < end; from += 4 * factor) {
      data[at++] = source[from];
      data[at++] = source[from + 1];
      data[at++] = source[from + 2];
    }
  }
  return data;
}

/** The mean of each block. */
function averaged({ data: source, width }, box, factor) {
  const data = bytesFor(dimsOf(box, factor));
  let at = 0;
  for (let top = box.top; top < box.bottom; top += factor) {
    const bottom = Math.min(top + factor, box.bottom);
    for (let left = box.left; left < box.right; left += factor) {
      const right = Math.min(left + factor, box.right);
      let red = 0;
      let green = 0;
      let blue = 0;
      for (let row = top; row < bottom; row++) {
        for (let from = 4 * (row * width + left); from < 4 * (row * width + right); from += 4) {
          red += source[from];
          green += source[from + 1];
          blue += source[from + 2];
        }
      }
      const count = (bottom - top) * (right - left);
      data[at++] = Math.round(red / count);
      data[at++] = Math.round(green / count);
      data[at++] = Math.round(blue / count);
    }
  }
  return data;
}
