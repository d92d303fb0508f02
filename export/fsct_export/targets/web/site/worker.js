// The model runs here, so that the page stays smooth. Each message is [action, ...arguments].

import { download, openGraphs } from "./graphs.js";
import { Poses } from "./poses.js";
import { Session } from "./session.js";

const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
let poses, session;

const actions = {
  async open(backend) {
    const [manifest, site] = await Promise.all(["bundle.json", "site.json"].map(async (name) => (await download(name)).json()));
    const graphs = await openGraphs(manifest, backend);
    poses = await Poses.open(graphs, site);
    session = new Session(graphs, poses);
    return { ...site, backend: graphs.backend, bodies: Boolean(manifest.search) };
  },
  frame(picture, seconds) {
    const [width, height] = [picture.displayWidth ?? picture.width, picture.displayHeight ?? picture.height];
    if (pen.canvas.width !== width || pen.canvas.height !== height) Object.assign(pen.canvas, { width, height });
    pen.drawImage(picture, 0, 0);
    picture.close();
    return session.update(pen.getImageData(0, 0, width, height), seconds);
  },
  list: () => ({
    known: poses.table.names,
    own: [...poses.own].map(([pose, all]) => ({ pose, picture: all[0].picture, usable: all.some((one) => one.embedding) })),
  }),
  forget: (pose) => poses.forget(pose),
  capture: (pose) => session.capture(pose),
  lead: (routine) => session.lead(routine),
  skip: () => session.skip(),
  stop: () => session?.stop(),
};

// One at a time, and answered in order: a graph cannot run twice at once.
let turn = Promise.resolve();
onmessage = ({ data: [action, ...given] }) => {
  turn = turn
    .then(() => actions[action](...given))
    .then((value) => postMessage({ value }), (error) => postMessage({ error: error?.message ?? String(error) }));
};
