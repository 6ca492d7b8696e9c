// A control names its key in aria-keyshortcuts. The key presses it, and the help lists it.

import { $, element } from "./dom.js";

export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const NAMES = { ArrowLeft: "←", ArrowRight: "→", Escape: "Esc" };

const scope = () => [...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body;
const keyOf = (control) => control.getAttribute("aria-keyshortcuts");
/** A closed menu's keys work too. */
const isOffered = (control) => (control.closest(".menu") ? getComputedStyle(control).display !== "none" : control.checkVisibility());
const controls = (within) => [...within.querySelectorAll("[aria-keyshortcuts]")].filter(isOffered);
/** Letters choose from a long list. In a short one, they are of more use as the page's keys. */
const isTyping = (node) => node.matches("select:has(:nth-child(9)), textarea, input:not([type=checkbox], [type=radio], [type=range])");

/** The key as the controls name it, or null when it is part of a browser's shortcut. */
export function pressed(event) {
  if (event.ctrlKey || event.metaKey) return event.key === "z" ? "Z" : null;
  if (event.altKey) return null;
  if (event.key === "=") return "+";
  return event.key.length === 1 ? event.key.toUpperCase() : event.key;
}

function pressControl(event) {
  if (event.defaultPrevented || isTyping(event.target)) return;
  const within = pressed(event) === "Z" && scope() === $("viewer") ? document.body : scope();
  const control = controls(within).find((candidate) => keyOf(candidate) === pressed(event));
  if (!control) return;
  event.preventDefault();
  if (event.repeat && !control.matches(".square")) return;
  if (isTyping(control)) control.focus();
  else control.click();
}

function nameOf(control) {
  const copy = (control.labels?.[0] ?? control).cloneNode(true);
  copy.querySelectorAll("kbd, .count").forEach((part) => part.remove());
  return control.ariaLabel ?? copy.textContent;
}

function showHelp() {
  const line = (control) => element("li", {}, nameOf(control), element("kbd", {}, NAMES[keyOf(control)] ?? keyOf(control)));
  $("page-keys").replaceChildren(...controls(document.body).map(line));
  $("help").showModal();
}

export function listenToKeys() {
  addEventListener("keydown", pressControl);
  $("show-help").addEventListener("click", showHelp);
}
