// Sends a video's frames to the server, and hands back its views.

// One frame travels while the other is looked at. Any more would only queue, so they are dropped.
const MAX_IN_FLIGHT = 2;
const LONGEST_SIDE = 640;

export class Stream {
  #socket;
  #pen = document.createElement("canvas").getContext("2d", { alpha: false, willReadFrequently: true });
  #inFlight = 0;
  #closed = false;

  /** `ready` resolves to the server's greeting. `onLost` is called if the server goes away. */
  constructor(video, { demo, onView, onLost }) {
    const url = new URL(`/fsct/stream${demo ? "?demo" : ""}`, location.href.replace(/^http/, "ws"));
    this.#socket = new WebSocket(url);
    this.#socket.onclose = () => this.#closed || onLost();
    this.ready = new Promise((resolve) => {
      this.#socket.onmessage = ({ data }) => {
        const message = JSON.parse(data);
        if (message.bones) {
          resolve(message);
          this.#pump(video);
          return;
        }
        if ("time" in message) this.#inFlight -= 1;
        onView(message);
      };
    });
  }

  command(command) {
    this.#send(JSON.stringify(command));
  }

  close() {
    this.#closed = true;
    this.#socket.close();
  }

  #send(message) {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(message);
  }

  #pump(video) {
    video.requestVideoFrameCallback((now, { captureTime }) => {
      if (this.#closed) return;
      this.#pump(video);
      if (this.#inFlight >= MAX_IN_FLIGHT) return;
      this.#inFlight += 1;
      this.#send(this.#encode(video, (captureTime ?? now) / 1000));
    });
  }

  /** The frame's time, then its JPEG; see tabs/practise.py. */
  #encode(video, seconds) {
    const { canvas } = this.#pen;
    const whole = [video.videoWidth, video.videoHeight];
    const scale = Math.min(1, LONGEST_SIDE / Math.max(...whole));
    const [width, height] = whole.map((side) => Math.round(side * scale));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    this.#pen.drawImage(video, 0, 0, width, height);
    const jpeg = atob(canvas.toDataURL("image/jpeg", 0.85).split(",")[1]);
    const message = new Uint8Array(8 + jpeg.length);
    new DataView(message.buffer).setFloat64(0, seconds, true);
    for (let i = 0; i < jpeg.length; i++) message[8 + i] = jpeg.charCodeAt(i);
    return message;
  }
}
