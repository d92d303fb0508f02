// The model runs here, so that the page stays smooth. Each message is [action, ...arguments].

import { download, openGraphs } from "./graphs.js";
import { Poses } from "./poses.js";
import { Session } from "./session.js";

const context = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
let poses;
let session;

const actions = {
  async open(backend) {
    const [manifest, site] = await Promise.all(["bundle.json", "site.json"].map(async (name) => (await download(name)).json()));
    const graphs = await openGraphs(manifest, backend);
    poses = await Poses.open(graphs, site);
    session = new Session(graphs, poses);
    return { ...site, backend: graphs.backend, findsPeople: "detect" in manifest.graphs };
  },
  frame(picture, seconds) {
    const [width, height] = [picture.displayWidth ?? picture.width, picture.displayHeight ?? picture.height];
    if (context.canvas.width !== width || context.canvas.height !== height) Object.assign(context.canvas, { width, height });
    context.drawImage(picture, 0, 0);
    picture.close();
    return session.update(context.getImageData(0, 0, width, height), seconds);
  },
  listPoses: () => ({
    known: poses.table.names,
    own: [...poses.own].map(([pose, examples]) => ({
      pose,
      picture: examples[0].picture,
      usable: examples.some(({ embedding }) => embedding),
    })),
  }),
  deletePose: (pose) => poses.delete(pose),
  startCapture: (pose) => session.startCapture(pose),
  startRoutine: (routine) => session.startRoutine(routine),
  skip: () => session.skip(),
  stop: () => session?.stop(),
};

// One at a time, and answered in order: a graph cannot run twice at once.
let queue = Promise.resolve();
self.onmessage = ({ data: [action, ...args] }) => {
  queue = queue
    .then(() => actions[action](...args))
    .then((value) => postMessage({ value }), (error) => postMessage({ error: error?.message ?? String(error) }));
};
