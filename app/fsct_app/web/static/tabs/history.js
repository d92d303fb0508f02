// The History tab; see tabs/history.py.

import { Panel } from "../panel.js";
import { download, request } from "../requests.js";

class History extends Panel {
  async load() {
    return (await request("history")).text();
  }

  exportCsv() {
    return this.act(() => download("history/export"));
  }
}

customElements.define("fsct-history", History);
