// Check the graphs against the torch model's recorded outputs, as fsct/bundle/checks.py does.

import { COLUMNS } from "./skeleton.js";

const ANGLE = 3; // its index in a region

/** Runs the first `count` cases of checks.bin, and throws where an output is too far off. */
export async function replay(response, run, { graphs, precision }, count) {
  const unzipped = response.body.pipeThrough(new DecompressionStream("gzip"));
  const { tolerance, cases } = await new Response(unzipped).json();
  for (const { inputs, outputs } of cases.slice(0, count)) {
    const tensors = Object.fromEntries(Object.entries(inputs).map(([name, array]) => [name, decode(array)]));
    for (const graph of Object.keys(outputs).filter((name) => name in graphs)) {
      const found = await run(graph, tensors);
      for (const [name, expected] of Object.entries(outputs[graph])) {
        const error = difference(name, decode(expected).data, found[name].data, precision);
        if (!(error <= tolerance[precision])) {
          const detail = `the ${graph} graph's ${name} is off by ${error.toPrecision(2)}`;
          throw new Error(`The model gives wrong answers in this browser (${detail}). Try another browser.`);
        }
      }
    }
  }
}

/** The relative error: of the worst number in fp32, or else of the output as a vector. */
export function difference(name, expected, found, precision) {
  if (expected.length !== found.length) return Infinity;
  const squaredErrors = Array(COLUMNS).fill(0);
  const squaredSizes = Array(COLUMNS).fill(0);
  let worst = 0;
  expected.forEach((value, i) => {
    const group = name === "landmarks" ? i % COLUMNS : Number(i === ANGLE && name.endsWith("roi"));
    worst = Math.max(worst, Math.abs(value - found[i]) / Math.max(Math.abs(value), 1));
    squaredErrors[group] += (value - found[i]) ** 2;
    squaredSizes[group] += value ** 2;
  });
  if (precision === "fp32") return worst;
  return Math.max(...squaredErrors.map((error, group) => Math.sqrt(error / Math.max(squaredSizes[group], 1))));
}

function decode({ type, dims, data }) {
  const text = atob(data);
  const bytes = new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
  return { type, dims, data: type === "uint8" ? bytes : new Float32Array(bytes.buffer) };
}
