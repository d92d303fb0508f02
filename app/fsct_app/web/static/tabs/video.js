// The Video tab; see tabs/video.py.

import { Panel } from "../panel.js";
import { request } from "../requests.js";

class Video extends Panel {
  async load() {
    return (await request("recordings")).text();
  }

  analyse(files) {
    const options = ["starters", "annotate", "everyone"].map((name) => [name, this.field(name).checked]);
    const lists = files.map((file) => [file]);
    return this.uploadEach("recordings/analyse", lists, Object.fromEntries(options));
  }
}

customElements.define("fsct-video", Video);
