// Run the site's tracker on a video, with graphs that answer as they answered Python's.

import { Prototypes } from "./prototypes.js";
import { floats } from "./tensors.js";
import { mean } from "./tracking/arithmetic.js";
import { Tracker } from "./tracking/tracker.js";

async function decode(png) {
  const picture = await createImageBitmap(new Blob([Uint8Array.from(atob(png), (letter) => letter.charCodeAt(0))]));
  const context = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
  context.drawImage(picture, 0, 0);
  return context.getImageData(0, 0, picture.width, picture.height);
}

const mapValues = (object, change) => Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));

/** As `summary` in recording.py. */
const summary = ({ dims, data }) => [...dims, ...(data.length <= 4 ? data : [mean(data)])];

/** For each frame, its graph calls and its result. It stops at the first call that Python did not make. */
export async function replay({ manifest, pictures, tables, frames }) {
  let calls;
  let answers;
  const run = (graph, inputs) => {
    const answer = answers[calls.length];
    calls.push({ graph, inputs: mapValues(inputs, summary) });
    if (graph !== answer?.graph) throw new Error(`the site runs ${graph} where Python ran ${answer?.graph ?? "nothing"}`);
    return mapValues(answer.outputs, ({ data, dims }) => floats(data, dims));
  };
  const tracker = new Tracker({ manifest, run });
  const prototypes = mapValues(tables, (table) => new Prototypes(table, manifest.width));
  const replayed = [];
  for (const frame of frames) {
    calls = [];
    answers = frame.calls;
    try {
      const result = await tracker.update(await decode(pictures[frame.picture]), frame.seconds, prototypes[frame.table]);
      replayed.push({ calls, result });
    } catch (error) {
      return [...replayed, { calls, error: error.stack }];
    }
  }
  return replayed;
}
