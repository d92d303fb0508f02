// Helpers that Gradio's components call by name.

/** Sends a press on any button of the forms in `element` to Python, as a submit event. */
window.fsctCards = (element, trigger) => {
  // The answer replaces the forms, so the keyboard's focus has to be put back.
  let pressed = null;
  new MutationObserver(() => {
    if (!pressed) return;
    const forms = element.querySelectorAll("form");
    const form = forms[Math.min(pressed.place, forms.length - 1)];
    (form?.querySelector(`[value=${pressed.action}]:enabled`) ?? form?.querySelector("button:enabled"))?.focus();
    pressed = null;
  }).observe(element, { childList: true, characterData: true, subtree: true });

  element.addEventListener("submit", (event) => {
    event.preventDefault();
    const { target: form, submitter: button } = event;
    const place = [...element.querySelectorAll("form")].indexOf(form) + ({ up: -1, down: 1 }[button.value] ?? 0);
    pressed = { place, action: button.value };
    trigger("submit", {
      action: button.value,
      pose: form.dataset.pose,
      name: form.elements.name?.value,
      step: Number(form.dataset.step),
      example: Number(button.dataset.example) || null,
    });
  });
};

window.fsctSave = (file) => {
  Object.assign(document.createElement("a"), { href: file.url, download: file.orig_name }).click();
};
