// Lets exports.py run the site's graphs in the browser.
async () => {
  const { openGraphs } = await import(new URL("graphs.js", location));
  const graphs = await openGraphs(await (await fetch("bundle.json")).json(), "wasm");
  const decode = ([name, [type, dims, text]]) => {
    const bytes = Uint8Array.fromBase64(text);
    return [name, { type, dims, data: type === "uint8" ? bytes : new Float32Array(bytes.buffer) }];
  };
  window.runGraph = async (graph, inputs) => {
    const outputs = await graphs.run(graph, Object.fromEntries(Object.entries(inputs).map(decode)));
    return Object.entries(outputs).map(([name, { dims, data }]) => [name, dims, [...data]]);
  };
}
