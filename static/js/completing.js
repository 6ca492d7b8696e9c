// A list of choices under the field that is being typed in. A datalist cannot offer what does not contain the text.

import { $, element, icon } from "./dom.js";

const GAP = 4;
const list = $("completions");
let field = null;
let choices = [];
let active = -1;

function activate(index) {
  active = index;
  [...list.children].forEach((option, place) => (option.ariaSelected = String(place === index)));
  if (index < 0) field.removeAttribute("aria-activedescendant");
  else field.setAttribute("aria-activedescendant", list.children[index].id);
}

function close() {
  if (!field) return;
  activate(-1);
  field.ariaExpanded = "false";
  field = null;
  list.togglePopover(false);
}

function take(choice) {
  close();
  choice.choose();
}

/** Under the field, or over it where it would hide the dialog's buttons or leave the screen. */
function placeAt(input) {
  const { left, top, bottom, width } = input.getBoundingClientRect();
  const wide = Math.min(input.closest(".sheet") ? width : Math.max(width, 320), innerWidth - 16);
  const floor = input.form?.querySelector("footer")?.getBoundingClientRect().top ?? innerHeight;
  const height = list.offsetHeight + 2 * GAP;
  const y = bottom + height > floor && height < top ? top - height : bottom;
  Object.assign(list.style, { left: `${Math.min(left, innerWidth - wide - 8)}px`, top: `${y + GAP}px`, width: `${wide}px` });
}

function open(input, offered) {
  close();
  if (!offered.length) return;
  [field, choices] = [input, offered];
  list.replaceChildren(...choices.map((choice, index) =>
    element("li", { id: `completion-${index}`, role: "option", click: () => take(choice) },
      choice.icon && icon(choice.icon), element("span", { class: "clipped" }, choice.label), element("span", { class: "count" }, choice.note))));
  // All outside an open dialog is inert.
  (input.closest("dialog") ?? $("main")).append(list);
  list.showPopover();
  placeAt(input);
  Object.assign(input, { role: "combobox", ariaExpanded: "true" }).setAttribute("aria-controls", list.id);
}

function press(event) {
  if (event.target !== field) return;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) activate(((active + 1 + step + choices.length + 1) % (choices.length + 1)) - 1);
  else if (event.key === "Enter" && active >= 0) take(choices[active]);
  else if (event.key === "Escape") close();
  else return;
  event.preventDefault();
  event.stopPropagation();
}

/** `choicesFor(text, input)` resolves to a list of {label, note, icon, choose()}. */
export function complete(selector, choicesFor) {
  addEventListener("input", async ({ target }) => {
    if (!target.matches(selector)) return;
    const text = target.value;
    if (field) activate(-1);
    const offered = text.trim() ? await choicesFor(text.trim(), target).catch(() => []) : [];
    if (target.value === text && target === document.activeElement) open(target, offered);
  });
}

// A press on the list must not take the focus from the field, which would close it.
list.addEventListener("mousedown", (event) => event.preventDefault());
addEventListener("keydown", press, { capture: true });
for (const name of ["focusout", "submit"]) addEventListener(name, close);
