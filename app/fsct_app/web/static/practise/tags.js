// Each person's tag (see app/fsct_app/views/tags.py), as a button that chooses them.

import { write } from "/fsct/shared/draw.js";

/** A person keeps their button from frame to frame, so that it keeps the keyboard's focus. */
export function showTags(group, tags, [width, height]) {
  const stale = new Map([...group.children].map((button) => [Number(button.value), button]));
  for (const { person, text, colour, coached, box } of tags) {
    const button = stale.get(person) ?? group.appendChild(document.createElement("button"));
    stale.delete(person);
    button.value = person;
    write(button, text);
    if (button.ariaPressed !== String(coached)) button.ariaPressed = String(coached);
    const [left, top, right, bottom] = box;
    const style = {
      "--left": left / width,
      "--top": top / height,
      "--width": (right - left) / width,
      "--height": (bottom - top) / height,
      "--colour": colour,
    };
    for (const [name, value] of Object.entries(style)) button.style.setProperty(name, value);
  }
  for (const button of stale.values()) button.remove();
}
