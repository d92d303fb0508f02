// Run a bundle's graphs on onnxruntime-web.

import { replay } from "./checks.js";
import { floats, matrix } from "./tensors.js";

const RUNTIMES = { webgpu: "./ort/ort.webgpu.bundle.min.js", wasm: "./ort/ort.wasm.bundle.min.js" };

export async function download(name) {
  const response = await fetch(name).catch(() => {
    throw new Error(`${name} could not be downloaded. Check your connection, then reload.`);
  });
  if (!response.ok) throw new Error(`${name} is missing from this site (${response.status}).`);
  return response;
}

/** On the given backend. Without one, on WebGPU if it passes the checks, or else on WASM. */
export async function openGraphs(manifest, backend) {
  if (backend) return start(manifest, backend);
  const adapter = await navigator.gpu?.requestAdapter().catch(() => null);
  if (adapter && !adapter.info?.isFallbackAdapter) {
    try {
      return await start(manifest, "webgpu");
    } catch (error) {
      console.warn("WebGPU is not used:", error);
    }
  }
  return start(manifest, "wasm");
}

async function start(manifest, backend) {
  const sessions = await createSessions(manifest.graphs, backend);
  const run = (graph, inputs) => (graph === "frame" && !sessions.frame ? embedAndScore(sessions, inputs) : sessions[graph](inputs));
  // WASM computes alike everywhere, so one case is enough. GPUs differ, so they get every case.
  await replay(await download("checks.bin"), run, manifest, backend === "wasm" ? 1 : Infinity);
  return { manifest, backend, run };
}

/** Each graph's name -> a function from its inputs to its outputs. */
async function createSessions(files, backend) {
  if (!Object.hasOwn(RUNTIMES, backend)) throw new Error("In the address, backend must be webgpu or wasm.");
  const ort = await import(RUNTIMES[backend]);
  ort.env.wasm.numThreads = 1; // more need headers that a static host does not send
  const downloads = Object.entries(files).map(async ([graph, file]) => [graph, await (await download(file)).arrayBuffer()]);
  const sessions = {};
  for (const [graph, bytes] of await Promise.all(downloads)) {
    const session = await ort.InferenceSession.create(bytes, { executionProviders: [backend], logSeverityLevel: 3 });
    sessions[graph] = (inputs) => {
      const feed = (name) => [name, new ort.Tensor(inputs[name].type, inputs[name].data, inputs[name].dims)];
      return session.run(Object.fromEntries(session.inputNames.map(feed)));
    };
  }
  return sessions;
}

/** Stands in for `frame` in an image bundle, which stores its encoder once. */
async function embedAndScore(sessions, inputs) {
  const embedded = await sessions.embed(inputs);
  const scored = await sessions.score({ embeddings: matrix([embedded.embedding.data]), prototypes: inputs.prototypes });
  return { ...embedded, scores: floats(scored.scores.data), match: floats(scored.match.data, []) };
}
