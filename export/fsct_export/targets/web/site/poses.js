// The poses that the site knows: those that came with it, and those that were taught here.

import { download } from "./graphs.js";
import { spelling } from "./names.js";
import { Prototypes } from "./prototypes.js";
import * as store from "./store.js";
import { matrix } from "./tensors.js";
import { Networks } from "./tracking/networks.js";
import { square } from "./tracking/regions.js";
import { findPerson } from "./tracking/search.js";

const THUMBNAIL_SIDE = 512; // pixels
const NO_POSES = { labels: [], prototypes: [] };

function toCanvas(source, scale = 1) {
  const canvas = new OffscreenCanvas(Math.round(source.width * scale), Math.round(source.height * scale));
  canvas.getContext("2d").drawImage(source, 0, 0, canvas.width, canvas.height);
  return canvas;
}

async function thumbnail(pixels) {
  const canvas = toCanvas(await createImageBitmap(pixels), Math.min(THUMBNAIL_SIDE / Math.max(pixels.width, pixels.height), 1));
  return (await canvas.convertToBlob({ type: "image/jpeg", quality: 0.9 })).arrayBuffer();
}

export class Poses {
  table;
  /** Pose -> its examples. One that this model cannot use has no embedding, and is kept. */
  own = new Map();
  #graphs;
  #networks;
  #exported;
  #starters;

  static async open(graphs, site) {
    const poses = new Poses();
    poses.#graphs = graphs;
    poses.#networks = new Networks(graphs);
    poses.#exported = await poses.#read(site.poses);
    poses.#starters = await poses.#read(site.starters);
    await poses.#refresh();
    return poses;
  }

  /** The name as it was first taught or exported, whatever the letter case of `name`. */
  spelling(name) {
    return spelling(name, [...this.own.keys(), ...this.#exported.labels]);
  }

  /** Returns how many of the frames showed somebody. */
  async teach(pose, frames) {
    const { fingerprint } = this.#graphs.manifest;
    const examples = [];
    for (const pixels of frames) {
      const seen = await this.#see(pixels);
      if (seen) examples.push({ pose, picture: await thumbnail(pixels), body: seen.body, fingerprint, embedding: seen.embedding });
    }
    await store.put(examples);
    await this.#refresh();
    return examples.length;
  }

  async delete(pose) {
    await store.remove(this.own.get(pose) ?? []);
    await this.#refresh();
  }

  /** A routine's poses are landmarks, and stay apart from the user's own. */
  async tableOf(routine) {
    const groups = new Map();
    for (const [pose, bodies] of Object.entries(routine.poses)) {
      groups.set(pose, []);
      for (const body of bodies) groups.get(pose).push(await this.#describe(body));
    }
    return this.#table(NO_POSES, groups);
  }

  async #read(file) {
    if (!file) return NO_POSES;
    const poses = await (await download(file)).json();
    if (poses.fingerprint !== this.#graphs.manifest.fingerprint) {
      throw new Error(`${file} belongs to another model. Export the site again.`);
    }
    return poses;
  }

  async #refresh() {
    // A browser that forbids storage still gets the site's own poses; teaching then says why not.
    const examples = await store.examples().catch(() => []);
    const { fingerprint } = this.#graphs.manifest;
    const stale = examples.filter((example) => example.fingerprint !== fingerprint);
    for (const example of stale) Object.assign(example, { fingerprint, embedding: await this.#embedAgain(example) });
    if (stale.length) await store.put(stale).catch(console.warn); // only a cache
    this.own = new Map();
    for (const example of examples) this.own.set(example.pose, [...(this.own.get(example.pose) ?? []), example]);
    const usable = [...this.own].map(([pose, all]) => [pose, all.map(({ embedding }) => embedding).filter(Boolean)]);
    const useStarters = !examples.length && this.#starters !== NO_POSES;
    this.table = await this.#table(useStarters ? this.#starters : this.#exported, usable);
  }

  /** The most prominent person of a picture, or null. An image model sees the whole picture. */
  #see(pixels) {
    return this.#networks.findsPeople ? findPerson(this.#networks, pixels) : this.#networks.full(pixels, square(pixels));
  }

  /** For a new model: from the picture, or else from the landmarks. */
  async #embedAgain({ picture, body }) {
    const canvas = toCanvas(await createImageBitmap(new Blob([picture])));
    const seen = await this.#see(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height));
    return seen?.embedding ?? (body && "describe" in this.#graphs.manifest.graphs ? this.#describe(body) : null);
  }

  async #describe(body) {
    return (await this.#graphs.run("describe", { landmarks: matrix(body) })).embedding.data;
  }

  /** The exported rows, and after them the rows of each [pose, embeddings] in `groups`. */
  async #table(exported, groups) {
    const { width } = this.#graphs.manifest;
    const labels = [...exported.labels];
    const prototypes = [...exported.prototypes];
    for (const [pose, embeddings] of groups) {
      if (!embeddings.length) continue;
      const { data } = (await this.#graphs.run("prototype", { embeddings: matrix(embeddings) })).prototypes;
      for (let start = 0; start < data.length; start += width) {
        labels.push(pose);
        prototypes.push(data.slice(start, start + width));
      }
    }
    return new Prototypes({ labels, prototypes }, width);
  }
}
