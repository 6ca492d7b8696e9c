// The tools that mend an outline, for the pointer and the keyboard.

import { getQuietly } from "../api.js";
import { $, clamp } from "../dom.js";
import { ARROWS } from "../keys.js";
import { covers, pathsOf } from "../viewer/outlines.js";
import { choose, dragBox, region, zoom } from "../viewer/stage.js";
import { shown } from "../viewer/viewer.js";
import { click } from "../wording.js";

const KEY_PIXELS = 12;
const MOST_POINTS = 2000;
const KEYS = "Or use Enter and the arrows.";

/** `(path, body)` stores an edit and draws its answer. */
let store;
/** Where the keyboard's cursor is, while it is in use. */
let cursor = null;
let points = [];
let isPreviewing = false;

const isInside = (point) => point.every((value) => value >= 0 && value <= 1);
const inPixels = ([x, y]) => [x * zoom.box.width, y * zoom.box.height];
/** In pixels of the screen, so that zooming in gives a finer brush. */
const radius = () => 2 ** $("brush-size").valueAsNumber;

function drawCursor(point) {
  const [cx, cy] = inPixels(point ?? [0, 0]);
  const r = point ? (current.paints ? radius() : 5) : 0;
  for (const [name, value] of Object.entries({ cx, cy, r })) $("cursor").setAttribute(name, value);
}

/** One request at a time, always for the latest box. */
async function preview() {
  const [{ box }, { image }] = [region, shown.item];
  if (isPreviewing || !box) return;
  isPreviewing = true;
  const object = await getQuietly("outlines/preview", { image, prompt: box }).finally(() => (isPreviewing = false));
  if (!region.box || shown.item.image !== image) return;
  $("preview").replaceChildren(...pathsOf([object]));
  if (region.box !== box) await preview();
}

/** The preview stays until the stored outline takes its place. */
async function outline(prompt) {
  const [last] = $("preview").children;
  last?.remove();
  choose({});
  if (last) $("objects").append(last);
  if (prompt) await store("draw", { prompt });
}

function painting(erase) {
  const add = (point) => {
    points.push(point.map((value) => clamp(value, -1, 2)));
    $("stroke").setAttribute("d", `M${points.map(inPixels).join(" ")}l0 0`);
    $("stroke").setAttribute("stroke-width", 2 * radius());
    $("stroke").classList.toggle("erasing", erase);
    if (points.length === MOST_POINTS) drop();
  };
  const cancel = () => {
    points = [];
    $("stroke").removeAttribute("d");
  };
  async function drop() {
    const stroke = { points, erase, radius: Math.min(1, radius() / Math.max(zoom.box.width, zoom.box.height)) };
    points = [];
    if (stroke.points.length) await store("paint", stroke).finally(() => points.length || cancel());
  }
  return {
    paints: true,
    drop,
    cancel,
    click(point) {
      add(point);
      drop();
    },
    drag(point, from) {
      if (!points.length) add(from);
      add(point);
    },
  };
}

function remove(point) {
  const place = [...$("objects").children].findLastIndex((path) => covers(path, point));
  if (place >= 0) store("remove", { place });
}

const TOOLS = {
  "outline-tool": {
    hint: `Drag a box around one object, or ${click.toLowerCase()} it.`,
    click: (point) => isInside(point) && outline(point),
    drag: dragBox,
    drop: () => outline(region.box),
    cancel: () => choose({}),
  },
  "remove-tool": { hint: `${click} an object to take it out.`, click: remove },
  "brush-tool": { hint: "Paint what is missing. [ and ] size the brush.", ...painting(false) },
  "eraser-tool": { hint: "Rub out what is too much. [ and ] size the eraser.", ...painting(true) },
};
let current = TOOLS["outline-tool"];

/** Enter brings up a box or a cursor, and then uses it. With Shift, the arrows drag the cursor. */
function key(event) {
  const direction = ARROWS[event.key];
  if (current.paints && "[]".includes(event.key)) {
    $("brush-size").stepUp(event.key === "]" ? 1 : -1);
    drawCursor(cursor);
  } else if (event.key === "Escape" && (cursor || region.box)) putDown();
  else if (event.key === "Enter" && event.target === $("stage")) {
    if (region.box) outline(region.box);
    else if (current === TOOLS["outline-tool"]) choose({ box: [0.3, 0.3, 0.7, 0.7] });
    else if (cursor) current.click(cursor);
    else drawCursor((cursor = zoom.centre));
  } else if (direction && cursor) {
    const [from, { width, height }] = [cursor, zoom.box];
    drawCursor((cursor = cursor.map((value, axis) => clamp(value + (direction[axis] * KEY_PIXELS) / [width, height][axis], 0, 1))));
    if (event.shiftKey) current.drag?.(cursor, from);
  } else return false;
  return true;
}

/** End whatever the keyboard had begun. */
export function putDown() {
  drawCursor((cursor = null));
  if (region.box) choose({});
}

function pick(button) {
  current = TOOLS[button.id];
  for (const other of $("tools").children) other.ariaPressed = String(other === button);
  $("tool-hint").textContent = click === "Tap" ? current.hint.replace(/ \[.*/, "") : `${current.hint} ${KEYS}`;
  $("brush-setting").hidden = !current.paints;
  putDown();
  $("stage").focus();
}

/** The tool for the stage, which stands for whichever is picked. */
export function tools(storeEdit) {
  store = storeEdit;
  const isInUse = () => $("viewer").classList.contains("tooled");
  for (const button of $("tools").children) button.addEventListener("click", () => pick(button));
  $("stage").addEventListener("change", () => (isInUse() && region.box ? preview() : $("preview").replaceChildren()));
  $("stage").addEventListener("pointermove", (event) => drawCursor(isInUse() && current.paints ? zoom.at(event) : null));
  $("stage").addEventListener("pointerleave", () => drawCursor(cursor));
  $("viewer").addEventListener("keyup", (event) => event.key === "Shift" && cursor && current.drop?.());
  pick($("outline-tool"));
  const passed = ["click", "drag", "drop", "cancel"].map((name) => [name, (...given) => current[name]?.(...given)]);
  return { key, ...Object.fromEntries(passed) };
}
