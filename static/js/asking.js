// Dialogs that ask for something.

import { $ } from "./dom.js";

/** Resolves to the form's values, or to null when it is cancelled. */
export function ask(dialog, title) {
  if (title) dialog.querySelector("h2").textContent = title;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    const answer = () => resolve(dialog.returnValue === "confirm" ? new FormData(dialog.querySelector("form")) : null);
    dialog.addEventListener("close", answer, { once: true });
  });
}

export async function askText(title, label, { action = "Save", value = "", keywords = false } = {}) {
  const input = $("prompt").querySelector("input");
  input.value = value;
  input.setAttribute("list", keywords ? "keyword-names" : "");
  $("prompt-label").textContent = label;
  $("prompt").querySelector(".primary").textContent = action;
  const answer = ask($("prompt"), title);
  input.select();
  return (await answer)?.get("answer").trim();
}

export async function confirmed(title, text, action) {
  $("confirm-text").textContent = text;
  $("confirm").querySelector(".primary").textContent = action;
  return Boolean(await ask($("confirm"), title));
}
