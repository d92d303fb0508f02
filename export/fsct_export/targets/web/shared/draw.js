// Draws over the picture: words, a body, and the ghost of the taught pose.

const SEEN = 0.5;

export const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

// Writing only what changed spares the layout, and screen readers.
export function write(element, text) {
  if (element.textContent !== (text ?? "")) element.textContent = text ?? "";
}

export function mark(element, key, value) {
  if (element.dataset[key] !== value) element.dataset[key] = value;
}

function strokeBones(pen, bones, points, colour, width) {
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.beginPath();
  for (const [a, b] of bones.map((ends) => ends.map((joint) => points[joint]))) {
    if ((a[2] ?? 1) < SEEN || (b[2] ?? 1) < SEEN) continue;
    pen.moveTo(a[0], a[1]);
    pen.lineTo(b[0], b[1]);
  }
  pen.stroke();
}

/** `size` is the frame's, and points are its pixels. CSS mirrors the canvas with the video. */
export function drawBodies(canvas, bones, { size: [width, height], body, ghost, status }) {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const pen = canvas.getContext("2d");
  const unit = Math.min(width, height) / 100;
  pen.clearRect(0, 0, width, height);
  pen.lineCap = "round";
  if (ghost) strokeBones(pen, bones, ghost, "rgb(255 255 255 / 55%)", 4 * unit);
  if (body) {
    strokeBones(pen, bones, body, "rgb(0 0 0 / 45%)", 1.4 * unit);
    strokeBones(pen, bones, body, status === "ok" ? "#5eead4" : "#f1f5f9", 0.8 * unit);
  }
}
