// The Practise tab: joins camera, stream, display and voice.

import { listCameras, openCamera } from "/fsct/shared/camera.js";
import { Voice } from "/fsct/shared/voice.js";
import { request } from "../requests.js";
import { Display } from "./display.js";
import { Stream } from "./stream.js";

const CAMERA = "fsct-camera";

function offer(select, pairs, chosen = select.value) {
  const offered = [...select.options].map(({ value, text }) => [value, text]);
  // Replacing the options would close the list under the pointer.
  if (chosen === select.value && JSON.stringify(offered) === JSON.stringify(pairs)) return;
  select.replaceChildren(...pairs.map(([id, name]) => new Option(name, id, false, id === chosen)));
}

class Stage extends HTMLElement {
  #display = new Display(this);
  #voice = new Voice();
  #stream = null;
  #starting = Promise.resolve();
  #demo = false;
  #chose = false;
  #starters = null;
  #awake = null;

  connectedCallback() {
    this.style.visibility = ""; // hidden until its buttons work
    this.onclick = (event) => {
      const { target, detail } = event;
      if (target.matches("#live-tags button")) this.#stream?.command({ choose: Number(target.value) });
      if (target.matches(".everyone canvas")) this.#stream?.command({ choose_at: this.#display.pixelAt(event) });
      // A double click on Skip step would skip two.
      if (target.matches("button[data-do]") && detail <= 1) this.#do(target.dataset.do);
    };
    this.onsubmit = (event) => {
      event.preventDefault();
      this.#do(event.target.dataset.do);
    };
    this.onchange = ({ target }) => this.#changed(target);
    // The other tabs change poses and routines, so look again whenever this one comes back.
    new IntersectionObserver(([{ isIntersecting }]) => isIntersecting && this.#refresh()).observe(this);
    document.addEventListener("fsct-changed", () => this.#refresh());
    document.addEventListener("fsct-undone", () => this.#display.notice(null)); // it may say "Learnt"
    document.addEventListener("visibilitychange", () => this.#keepAwake());
  }

  get #video() {
    return this.querySelector("video");
  }

  #field(name) {
    return this.querySelector(`[name=${name}]`);
  }

  #tickPoses(starters) {
    this.querySelector(`[name=poses][value=${starters ? "starters" : "own"}]`).checked = true;
  }

  async #refresh() {
    // If the app has stopped, the activity bar says so, and the last choices stay.
    const choices = await request("choices")
      .then((response) => response.json())
      .catch(() => null);
    if (!choices) return;
    const { routines, starters } = choices;
    offer(this.#field("routine"), routines);
    if (this.#chose || this.#demo) return;
    this.#tickPoses(starters);
    if (this.dataset.mode === "practice" && starters !== this.#starters) this.#stream.command({ starters });
  }

  #changed({ name, value }) {
    if (name === "camera") {
      localStorage.setItem(CAMERA, value);
      this.#do("start");
    }
    if (name === "mirror") this.#mirror();
    if (name === "people") this.#sendPeople();
    if (name === "poses") {
      this.#chose = true;
      this.#stream?.command({ starters: value === "starters" });
    }
  }

  #sendPeople() {
    this.#stream?.command({ everyone: !this.#field("people").checked });
  }

  async #do(action) {
    this.#voice.wake();
    if (action === "start" || action === "demo") await this.#start(action === "demo");
    else if (action === "off") this.#stop();
    else if (action === "fullscreen") this.querySelector(".screen").requestFullscreen?.();
    else if (action === "skip" || action === "stop") this.#stream?.command({ [action]: true });
    else {
      await this.#starting;
      if (!this.#stream || this.#demo) await this.#start(false);
      if (!this.#stream) return;
      this.#display.notice(null);
      this.#display.summary("");
      this.#stream.command({ [action]: this.#field(action === "capture" ? "pose" : "routine").value });
      this.querySelector(".screen").scrollIntoView({ block: "nearest" });
    }
  }

  /** One at a time, so that a double press cannot leave a camera running. */
  #start(demo) {
    this.#starting = this.#starting
      .then(() => this.#open(demo))
      .catch((error) => this.#stop(error.message))
      .then(() => demo || this.#offerCameras());
    return this.#starting;
  }

  async #open(demo) {
    this.#stop();
    const video = this.#video;
    this.#demo = demo;
    if (demo) {
      Object.assign(video, { src: "/fsct/demo.mp4", loop: true });
    } else {
      video.srcObject = await openCamera(localStorage.getItem(CAMERA));
      const [track] = video.srcObject.getVideoTracks();
      track.onended = () => this.#stop("The camera was disconnected. Plug it in, then start it again.");
    }
    this.querySelector("#no-voice").hidden = Boolean(this.#voice.speaker);
    this.#mirror();
    await video.play();
    const lost = Promise.withResolvers();
    this.#stream = new Stream(video, {
      demo,
      onView: (view) => this.#viewed(view),
      onLost: () => {
        const reason = "The app has stopped or is out of reach. Check it, then start the camera again.";
        this.#stop(reason);
        lost.resolve({ bones: [] });
      },
    });
    this.#display.bones = (await Promise.race([this.#stream.ready, lost.promise])).bones;
    this.#sendPeople();
    if (this.#chose && !demo) this.#stream?.command({ starters: !this.#field("poses").checked });
    this.#keepAwake();
  }

  /** Also after a camera has failed, so that another can be chosen. */
  async #offerCameras() {
    const cameras = await listCameras();
    const open = this.#video.srcObject?.getVideoTracks()[0].getSettings().deviceId;
    offer(this.#field("camera"), open ? cameras : [["", "Choose a camera"], ...cameras], open);
    this.#field("camera").hidden = !cameras.length;
  }

  #stop(problem) {
    const video = this.#video;
    if (problem && this.#stream && this.#field("voice").checked) this.#voice.say(problem);
    if (problem && document.fullscreenElement) document.exitFullscreen();
    this.#stream?.close();
    this.#stream = this.#starters = null;
    this.#demo = false;
    video.srcObject?.getTracks().forEach((track) => track.stop());
    video.srcObject = null;
    video.removeAttribute("src");
    video.load();
    this.#display.clear();
    this.#display.notice(problem, "problem");
    this.#keepAwake();
  }

  #viewed(view) {
    if (view.error) return this.#display.notice(view.error, "problem");
    this.#display.show(view);
    if (view.starters !== this.#starters) this.#tickPoses(view.starters);
    this.#starters = view.starters;
    if (view.notice) document.querySelector("fsct-activity").refresh(); // a capture's Undo
    if (!this.#field("voice").checked) return;
    if (view.sound) this.#voice.chime(view.sound);
    view.say.forEach((text) => this.#voice.say(text));
  }

  #mirror() {
    this.classList.toggle("mirrored", this.#field("mirror").checked && !this.#demo);
  }

  /** Browsers drop the lock when the page is hidden, and may refuse it on a low battery. */
  async #keepAwake() {
    const held = this.#awake;
    this.#awake = this.#stream && !document.hidden ? navigator.wakeLock?.request("screen").catch(() => null) : null;
    (await held)?.release();
  }
}

customElements.define("fsct-stage", Stage);
