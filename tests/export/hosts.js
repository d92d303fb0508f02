// The site's side of host_cases.json. test_hosts.py has the same functions for Python.
async (manifest) => {
  const { difference } = await import("./graphs.js");
  const { HoldTimer } = await import("./holds.js");
  const { cut } = await import("./regions.js");
  const { cleanName } = await import("./routines.js");
  const { Run } = await import("./run.js");
  const { Table, Tracker } = await import("./tracker.js");
  const pixels = new ImageData(64, 48);
  pixels.data.forEach((_, i) => (pixels.data[i] = (i * 7) % 251));

  window.hosts = {
    holds(frames) {
      const timer = new HoldTimer();
      return frames.map(([pose, seconds]) => timer.update(pose, seconds));
    },
    run({ steps, frames }) {
      const run = new Run(steps), calls = [];
      for (const [label, seconds] of frames) {
        if (run.finished) break;
        const { say = null, sound = null } = run.update({ status: label === "" ? "no_person" : "ok", label }, seconds);
        calls.push([say, sound]);
      }
      return calls;
    },
    async track(frames) {
      let now, calls;
      const run = (graph, { angle }) => {
        calls.push(graph);
        const { fast = 1, better = 1, doubt = 0, match = 1, scores = [1, 0, 0], turned = 0, embedding = [0] } =
          graph === "score" ? { ...now, ...now.second } : now;
        const confidence = Math.abs(angle?.data[0] - turned) < 0.1 ? better : 0, roi = [32, 24, 40, 0];
        const values = { presence: [graph === "frame" ? fast : better], confidence: [confidence], doubt: [doubt], match: [match] };
        const all = Object.entries({ ...values, scores, roi, next_roi: roi, embedding });
        return Object.fromEntries(all.map(([name, data]) => [name, { data: Float32Array.from(data) }]));
      };
      const tracker = new Tracker({ manifest, run }), seen = [];
      const table = new Table({ labels: ["a", "b", "b"], prototypes: [[0], [0], [0]] }, 1);
      for (now of frames) {
        calls = [];
        const { label, status } = await tracker.update(pixels, now.t, table);
        seen.push([label ?? status, calls.join(" ")]);
      }
      return seen;
    },
    cut(roi) {
      const part = cut(pixels, roi, 16);
      return [part.image.dims, part.inward(roi)];
    },
    pixels([roi, rough]) {
      const part = cut(pixels, roi, 16, rough);
      return [[...part.image.data], part.inward(roi)];
    },
    difference: (given) => difference(...given),
    name: cleanName,
  };
};
