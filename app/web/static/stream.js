// Sends a video's frames to the server, and hands back its views.

// One frame is encoded while the other is looked at. Any more would only queue, so they are dropped.
const MOST_IN_FLIGHT = 2;

export class Stream {
  #socket;
  #encoder = new Worker(new URL("encoder.js", import.meta.url));
  #inFlight = 0;
  #closed = false;

  /** `ready` resolves to the server's greeting. `onLost` is called if the server goes away. */
  constructor(video, { demo, onView, onLost }) {
    const url = new URL(`/fsct/stream${demo ? "?demo" : ""}`, location.href.replace(/^http/, "ws"));
    this.#socket = new WebSocket(url);
    this.#socket.onclose = () => this.#closed || onLost();
    this.#encoder.onmessage = ({ data }) => this.#send(data);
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
    this.#encoder.terminate();
    this.#socket.close();
  }

  #send(message) {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(message);
  }

  #pump(video) {
    video.requestVideoFrameCallback(async (now, { captureTime }) => {
      if (this.#closed) return;
      this.#pump(video);
      if (this.#inFlight >= MOST_IN_FLIGHT) return;
      const frame = window.VideoFrame ? new VideoFrame(video) : await createImageBitmap(video);
      this.#inFlight += 1;
      this.#encoder.postMessage({ frame, time: (captureTime ?? now) / 1000 }, [frame]);
    });
  }
}
