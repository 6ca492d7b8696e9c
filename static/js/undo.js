// The page's steps that can be taken back, the latest last.

import { element } from "./dom.js";
import { toast } from "./toast.js";

const steps = [];
let otherwise = () => toast("Nothing to undo.");

/** Remember how to take a step back. With news, also say what was done. */
export function undoable(takeBack, ...news) {
  steps.push(takeBack);
  if (news.length) toast(element("span", {}, ...news), element("button", { click: undo }, "Undo"));
}

/** What undoing does when this page has no step left, as after a reload. */
export function undoOtherwise(action) {
  otherwise = action;
}

export async function undo() {
  if (!steps.length) return otherwise();
  await steps.pop()();
  toast("Undone.");
}
