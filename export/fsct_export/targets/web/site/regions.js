// fsct/tracking/regions.py, for RGBA ImageData. A region is [centre x, centre y, side, angle].

export const whole = ({ width, height }, angle = 0) => [width / 2, height / 2, Math.max(width, height), angle];
export const square = ({ width, height }) => [width / 2, height / 2, Math.min(width, height), 0];

export function windowOf({ width, height }, [across, down], share) {
  const side = share * Math.min(Math.max(width, height), (4 / 3) * Math.min(width, height));
  return [side / 2 + across * (width - side), side / 2 + down * (height - side), side, 0];
}

function span(centre, reach, length) {
  const start = Math.min(Math.max(Math.floor(centre - reach), 0), length - 1);
  return [start, Math.min(Math.max(Math.ceil(centre + reach), start + 1), length)];
}

/** What a network that samples `roi` at `size` needs of the picture, as RGB. A `rough` cutout skips pixels. */
export function cut(pixels, [x, y, side, angle], size, rough = false) {
  const reach = (side / 2) * (Math.abs(Math.cos(angle)) + Math.abs(Math.sin(angle))) + 1;
  const [left, right] = span(x, reach, pixels.width);
  const [top, bottom] = span(y, reach, pixels.height);
  const factor = side >= 3 * size ? Math.floor(side / size) : 1;
  const [width, height] = [right - left, bottom - top].map((length) => Math.ceil(length / factor));
  const source = pixels.data, stride = 4 * pixels.width, data = new Uint8Array(3 * width * height);
  const taken = rough ? 1 : factor, [x0, y0] = [left, top].map((edge) => edge - (factor - taken) / 2);
  let at = 0;
  for (let row = top; row < bottom; row += factor) {
    for (let column = left; column < right; column += factor) {
      const rows = Math.min(taken, bottom - row), columns = Math.min(taken, right - column);
      let red = 0, green = 0, blue = 0;
      for (let i = 0; i < rows; i++) {
        for (let j = 0, from = (row + i) * stride + 4 * column; j < columns; j++, from += 4) {
          red += source[from];
          green += source[from + 1];
          blue += source[from + 2];
        }
      }
      const share = 1 / (rows * columns);
      data[at++] = red * share + 0.5;
      data[at++] = green * share + 0.5;
      data[at++] = blue * share + 0.5;
    }
  }
  return {
    image: { type: "uint8", dims: [height, width, 3], data },
    inward: ([x, y, side, angle]) => [(x - x0) / factor, (y - y0) / factor, side / factor, angle],
    outward: ([x, y, side = 0, angle]) => [x * factor + x0, y * factor + y0, side * factor, angle],
  };
}
