// The Video tab; see tabs/video.py.

import { Panel } from "../panel.js";
import { request } from "../requests.js";

class Video extends Panel {
  async load() {
    return (await request("recordings")).text();
  }

  analyse(files) {
    const options = ["starters", "annotate", "everyone"].map((name) => [name, this.field(name).checked]);
    for (const file of files) this.upload("recordings/analyse", [file], Object.fromEntries(options));
  }
}

customElements.define("fsct-video", Video);
