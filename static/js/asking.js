// Dialogs that ask for something.

import { Refusal } from "./api.js";
import { $ } from "./dom.js";

/**
 * Resolves to what `use` makes of the form's values, or to null when the dialog is cancelled.
 * If `use` is refused, the dialog stays open with its fields as they are, and says why.
 */
export function ask(dialog, title, use = (values) => values) {
  const [form, fault] = [dialog.querySelector("form"), dialog.querySelector(".fault")];
  if (title) dialog.querySelector("h2").textContent = title;
  fault.textContent = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => dialog.open || resolve(null);
    form.onsubmit = async (event) => {
      if (event.submitter?.value === "cancel") return;
      event.preventDefault();
      if (form.ariaBusy) return;
      form.ariaBusy = "true";
      try {
        resolve(await use(new FormData(form)));
        dialog.close();
      } catch (error) {
        if (!(error instanceof Refusal && dialog.open)) throw error;
        fault.textContent = error.message;
      } finally {
        form.ariaBusy = null;
      }
    };
  });
}

/** Resolves to the text, or to what `use` makes of it. */
export function askText(title, label, { action = "Save", value = "", keywords = false, use = (text) => text } = {}) {
  const input = $("prompt").querySelector("input");
  input.value = value;
  input.toggleAttribute("data-keyword", keywords);
  $("prompt-label").textContent = label;
  $("prompt").querySelector(".primary").textContent = action;
  const answer = ask($("prompt"), title, (values) => use(values.get("answer").trim()));
  input.select();
  return answer;
}

export async function confirmed(title, text, action) {
  $("confirm-text").textContent = text;
  $("confirm").querySelector(".primary").textContent = action;
  return Boolean(await ask($("confirm"), title));
}
