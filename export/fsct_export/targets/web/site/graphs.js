// A bundle's graphs on onnxruntime-web. Arrays go in and out as { type, dims, data }.

const RUNTIMES = { webgpu: "./ort/ort.webgpu.bundle.min.js", wasm: "./ort/ort.wasm.bundle.min.js" };

export const COLUMNS = 6; // of a landmark
export const floats = (data, dims = [data.length]) => ({ type: "float32", dims, data: Float32Array.from(data) });
export const matrix = (rows) => floats(rows.flatMap((row) => [...row]), [rows.length, rows[0].length]);

export async function download(name) {
  const response = await fetch(name);
  if (!response.ok) throw new Error(`${name} is missing from this site (${response.status}).`);
  return response;
}

/** WebGPU where it gives the torch model's answers, or else WASM. `only` allows no other. */
export async function openGraphs(manifest, only) {
  if (only) return start(manifest, only);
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
  if (!Object.hasOwn(RUNTIMES, backend)) throw new Error("The backend is webgpu or wasm.");
  const ort = await import(RUNTIMES[backend]);
  ort.env.wasm.numThreads = 1; // more need headers that a static host does not send
  const files = Object.entries(manifest.graphs).map(async ([name, file]) => [name, await (await download(file)).arrayBuffer()]);
  const sessions = {};
  for (const [name, bytes] of await Promise.all(files)) {
    sessions[name] = await ort.InferenceSession.create(bytes, { executionProviders: [backend], logSeverityLevel: 3 });
  }
  const run = (name, inputs) => {
    const feed = (key) => [key, new ort.Tensor(inputs[key].type, inputs[key].data, inputs[key].dims)];
    return sessions[name].run(Object.fromEntries(sessions[name].inputNames.map(feed)));
  };
  // WASM computes alike everywhere, so one case does; each GPU is another matter.
  await replay(run, manifest.precision, backend === "wasm" ? 1 : Infinity);
  return { manifest, backend, run };
}

/** As fsct/bundle/checks.py measures it. */
export function difference(name, expected, found, precision) {
  if (expected.length !== found.length) return Infinity;
  const gaps = Array(COLUMNS).fill(0), sizes = Array(COLUMNS).fill(0);
  let worst = 0;
  expected.forEach((value, i) => {
    const part = name === "landmarks" ? i % COLUMNS : Number(i === 3 && name.endsWith("roi"));
    worst = Math.max(worst, Math.abs(value - found[i]) / Math.max(Math.abs(value), 1));
    gaps[part] += (value - found[i]) ** 2;
    sizes[part] += value ** 2;
  });
  return precision === "fp32" ? worst : Math.max(...gaps.map((gap, part) => Math.sqrt(gap / Math.max(sizes[part], 1))));
}

function decode(_, fields) {
  if (!fields?.dims) return fields;
  const text = atob(fields.data);
  const bytes = new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
  return { ...fields, data: fields.type === "uint8" ? bytes : new Float32Array(bytes.buffer) };
}

async function replay(run, precision, most) {
  const stream = (await download("checks.bin")).body.pipeThrough(new DecompressionStream("gzip"));
  const { tolerance, cases } = JSON.parse(await new Response(stream).text());
  for (const encoded of cases.slice(0, most)) {
    const { inputs, outputs } = JSON.parse(JSON.stringify(encoded), decode);
    for (const [graph, expected] of Object.entries(outputs)) {
      const found = await run(graph, inputs);
      for (const [name, { data }] of Object.entries(expected)) {
        const gap = difference(name, data, found[name].data, precision);
        if (!(gap <= tolerance[precision])) {
          throw new Error(`On this device, the ${graph} graph's ${name} is off by ${gap.toPrecision(2)}.`);
        }
      }
    }
  }
}
