// Draws over the picture: text, the skeleton, and the ghost: a faint outline of the taught pose.

const MIN_VISIBILITY = 0.5; // of both ends, for a bone to be drawn

export const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

// Writing only what changed avoids needless layout, and repeats from screen readers.
export function write(element, text) {
  if (element.textContent !== (text ?? "")) element.textContent = text ?? "";
}

export function mark(element, key, value) {
  if (element.dataset[key] !== value) element.dataset[key] = value;
}

function strokeBones(context, bones, points, colour, width) {
  context.strokeStyle = colour;
  context.lineWidth = width;
  context.beginPath();
  for (const [a, b] of bones.map((ends) => ends.map((joint) => points[joint]))) {
    if ((a[2] ?? 1) < MIN_VISIBILITY || (b[2] ?? 1) < MIN_VISIBILITY) continue;
    context.moveTo(a[0], a[1]);
    context.lineTo(b[0], b[1]);
  }
  context.stroke();
}

/**
 * `size` is the frame's, and points are its pixels. CSS mirrors the canvas with the video.
 * Where everyone is shown, `tags` has each one's body and colour.
 */
export function drawBodies(canvas, bones, { size: [width, height], body, ghost, status, tags }) {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  const unit = Math.min(width, height) / 100;
  context.clearRect(0, 0, width, height);
  context.lineCap = "round";
  if (ghost) strokeBones(context, bones, ghost, "rgb(255 255 255 / 55%)", 4 * unit);
  const alone = body ? [{ body, colour: status === "ok" ? "#5eead4" : "#f1f5f9", coached: true }] : [];
  for (const person of tags ?? alone) {
    const thickness = (person.coached ? 0.8 : 0.5) * unit;
    strokeBones(context, bones, person.body, "rgb(0 0 0 / 45%)", thickness + 0.6 * unit);
    strokeBones(context, bones, person.body, person.colour, thickness);
  }
}
