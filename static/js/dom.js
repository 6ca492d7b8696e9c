// Building and finding elements. Children are always appended as nodes, so users' text stays text.

export const $ = (id) => document.getElementById(id);

export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.filter((child) => child != null && child !== false));
  return node;
}

export const icon = (name) => element("span", { class: `icon ${name}` });
export const tableRow = (...cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));

/** Put a node at a rectangle {x, y, width, height} of its parent. */
export function place(node, { x, y, width, height }, unit = "px") {
  Object.assign(node.style, { left: x + unit, top: y + unit, width: width + unit, height: height + unit });
}

/** Put a node at a box [left, top, right, bottom], given in fractions of its parent. */
export function placeBox(node, box) {
  const [left, top, right, bottom] = box.map((fraction) => 100 * fraction);
  place(node, { x: left, y: top, width: right - left, height: bottom - top }, "%");
}

export function chip(content, removal, onRemove) {
  const remove = { type: "button", class: "plain square", "aria-label": removal, click: onRemove };
  return element("li", { class: "chip" }, element("span", { class: "clipped" }, content),
    onRemove && element("button", remove, icon("cross")));
}

export const isPressed = (button) => button.ariaPressed === "true";
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
export const readOnly = "readOnly" in document.body.dataset;
/** Not even the query on this page can be changed. */
export const locked = "locked" in document.body.dataset;
export const mostExamples = Number(document.body.dataset.mostExamples);
