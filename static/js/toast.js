// One line of news at the foot of the page.

import { $ } from "./dom.js";

const SHOWN_MS = 10_000;
const line = $("toast");
let timer;

export function toast(...content) {
  // An open dialog covers the page and takes its clicks.
  ($("viewer").open ? $("viewer") : document.body).append(line);
  line.replaceChildren(...content);
  clearTimeout(timer);
  timer = setTimeout(() => line.replaceChildren(), SHOWN_MS);
}
