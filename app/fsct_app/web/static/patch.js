// Brings a part of the page up to date with new HTML, and touches only what differs. So typed
// text, the keyboard's focus, an open list and a playing video all survive.
//
// An element with a data-key stands for one pose, example or step, and is never reused for another.

const SET_BY_THE_PAGE = ["open", "aria-disabled"];

export function patch(container, html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  patchChildren(container, template.content);
}

const keyOf = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;

function patchChildren(parent, source) {
  const focused = document.activeElement;
  const focusedPlace = keyedChildren(parent).findIndex((child) => child.contains(focused));
  const hadFocus = parent.contains(focused);

  const spare = new Map();
  for (const node of parent.childNodes) {
    if (!spare.has(keyOf(node))) spare.set(keyOf(node), []);
    spare.get(keyOf(node)).push(node);
  }
  const wanted = [...source.childNodes].map((fresh) => {
    const old = spare.get(keyOf(fresh))?.shift();
    if (old) patchNode(old, fresh);
    return old ?? fresh;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  wanted.forEach((node, place) => {
    if (parent.childNodes[place] !== node) parent.insertBefore(node, parent.childNodes[place] ?? null);
  });

  if (hadFocus && !parent.contains(document.activeElement)) {
    (focused.isConnected ? focused : successor(parent, focusedPlace))?.focus({ preventScroll: true });
  }
}

function patchNode(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (SET_BY_THE_PAGE.includes(name) || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  patchChildren(old, fresh);
}

function keyedChildren(parent) {
  return [...parent.children].filter((child) => child.dataset.key);
}

/** Where the focus goes when its element is gone: to the item that took its place, or the list. */
function successor(parent, place) {
  const items = keyedChildren(parent);
  const item = items[Math.min(place, items.length - 1)];
  if (!item) return parent.closest("[tabindex]");
  return item.hasAttribute("tabindex") ? item : item.querySelector("[data-successor]");
}
