// Helpers that Gradio's components call by name.

/** Sends a press on any button of the forms in `element` to Python, as a submit event. */
window.fsctCards = (element, trigger) => {
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    const { target: form, submitter: button } = event;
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
