// The Poses tab; see tabs/poses.py.

import { Panel } from "../panel.js";
import { download, post, request } from "../requests.js";

/** The pose of the card that `button` is on, as that card shows it. */
function shownPose(button) {
  const { pose, newest } = button.closest("[data-pose]").dataset;
  return { pose, newest: Number(newest) };
}

class Poses extends Panel {
  #place = { search: "", page: 1 };
  #turnTo = ""; // a pose whose page to show next
  #awaited = ""; // a pose that is being taught from here

  async load() {
    const query = new URLSearchParams({ ...this.#place, turn_to: this.#turnTo || this.#awaited });
    return (await request(`poses?${query}`)).text();
  }

  shown() {
    const { search, page, turned } = this.querySelector("#gallery").dataset;
    if (search !== this.#place.search && this.field("search")) this.field("search").value = search;
    this.#place = { search, page: Number(page) };
    if (turned === this.#awaited) this.#awaited = "";
    this.#turnTo = "";
  }

  find() {
    return this.#goTo({ search: this.field("search").value, page: 1 });
  }

  turn({ dataset: { by } }) {
    return this.#goTo({ ...this.#place, page: this.#place.page + Number(by) });
  }

  #goTo(place) {
    this.#place = place;
    this.#awaited = "";
    return this.refresh();
  }

  choosePhotos(button) {
    const name = this.field("pose");
    name.setCustomValidity(name.value.trim() ? "" : "Name the pose first, then choose its files.");
    if (name.reportValidity()) this.choose(button);
    name.oninput = () => name.setCustomValidity("");
  }

  teach(files) {
    const pose = this.field("pose").value;
    this.#awaited = pose;
    this.field("pose").value = ""; // so that the next upload does not join this pose by mistake
    return this.upload("poses/teach", files, { pose });
  }

  copy({ dataset: { starter } }) {
    return this.act(async () => {
      await post("poses/copy", { pose: starter });
      this.#turnTo = starter;
    });
  }

  rename(button) {
    const renaming = { ...shownPose(button), name: button.form.elements.name.value };
    return this.act(async () => {
      await post("poses/rename", renaming);
      this.#turnTo = renaming.name;
    });
  }

  deletePose(button) {
    const pose = shownPose(button);
    return this.act(() => post("poses/delete", pose));
  }

  deleteExample(button) {
    const example = Number(button.dataset.example);
    return this.act(() => post("poses/delete-example", { example }));
  }

  backUp() {
    const pictures = this.field("pictures").checked;
    return this.act(() => download("poses/backup", { pictures }));
  }

  merge(files) {
    return this.upload("poses/merge", files);
  }
}

customElements.define("fsct-poses", Poses);
