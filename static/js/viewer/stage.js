// The large picture: zooming, drawing a box on it and picking a segment of it. A tool can take the pointer instead.

import { $, clamp, isPressed, place, placeBox } from "../dom.js";
import { ARROWS } from "../keys.js";
import { Zoom } from "../zooming.js";
import { segmentTree } from "./tree.js";

const SMALLEST_BOX = 0.01;
const BOX_STEP = 0.025;
const PAN_PIXELS = 80;

/** The chosen part of the picture: {}, {box} or {node}. */
export let region = {};
let segments = null;
let pointed = null;
let boxTakesSegments = false;
/** The segments that "larger" has passed through, so that "smaller" can go back. */
let trail = [];

/** {click(point), drag(point, from), drop(), cancel(), key(event)}, with points in fractions of the picture. */
let tool = null;
/** What the click that ends the present press does. */
let onClick = null;

export const zoom = new Zoom($("stage"), () => {
  place($("frame"), zoom.box);
  $("stage").classList.toggle("panning", zoom.scale > 1);
});

export function useTool(given) {
  tool = given;
  $("viewer").classList.toggle("tooled", Boolean(tool));
}

export function chosenSegments() {
  if (region.box) return segments?.within(region.box) ?? [];
  return region.node == null ? [] : [region.node];
}

function draw() {
  const node = region.box ? null : (pointed ?? region.node);
  const lit = node == null ? (boxTakesSegments ? chosenSegments() : []) : [node];
  $("box").hidden = !region.box;
  if (region.box) placeBox($("box"), region.box);
  $("segment").hidden = !lit.length || !segments;
  $("segment").classList.toggle("pointed", node == null || node !== region.node);
  if (!$("segment").hidden) segments.paint($("segment"), lit);
  $("overlay").hidden = !$("overlay").getAttribute("src") || Boolean(region.box) || node != null;
  for (const button of $("tree").querySelectorAll("button")) {
    button.ariaPressed = String(Number(button.dataset.node) === region.node);
    button.classList.toggle("lit", Number(button.dataset.node) === pointed);
  }
}

export function choose(chosen) {
  region = segments && chosen.node === segments.root ? {} : chosen;
  pointed = null;
  draw();
  $("draw-box").ariaPressed = String(Boolean(region.box));
  $("resize-segment").hidden = region.node == null;
  $("stage").dispatchEvent(new Event("change"));
}

function point(node) {
  if (node === pointed) return;
  pointed = node;
  draw();
}

function pick(node) {
  trail = [];
  choose(node == null || node === region.node ? {} : { node });
}

/** A mask to lay over the picture while no part is chosen. */
export function showOverlay(address) {
  if (address) $("overlay").src = address;
  else $("overlay").removeAttribute("src");
  draw();
}

/** The thumbnail shows at once, and the large picture covers it when it has come. */
export function showPicture({ width, height }, small, large, segmentsOnly = false) {
  segments = null;
  boxTakesSegments = segmentsOnly;
  $("tree").replaceChildren();
  $("borders").firstElementChild.removeAttribute("d");
  $("small").src = small;
  Object.assign($("large"), { hidden: true, src: large });
  zoom.aspect = width / height;
  zoom.show(1);
}

export async function showSegments(given) {
  segments = given;
  await $("small").decode().catch(() => {});
  if (segments !== given) return;
  $("borders").setAttribute("viewBox", `0 0 ${given.width} ${given.height}`);
  $("borders").firstElementChild.setAttribute("d", given.borders());
  $("tree").replaceChildren(segmentTree(given, given.colours($("small")), { onPoint: point, onPick: pick }));
  draw();
}

export function dragBox(...corners) {
  const [[x0, y0], [x1, y1]] = corners.map((corner) => corner.map((value) => clamp(value, 0, 1)));
  const box = [Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1)];
  choose(Math.min(box[2] - box[0], box[3] - box[1]) > SMALLEST_BOX / zoom.scale ? { box } : {});
}

const choosing = { click: (at) => pick(region.box ? null : segments?.leafAt(at)), drag: dragBox };

/** Arrows move the box, and with Shift they move its lower right corner. */
function nudgeBox(direction, resizing) {
  const box = [...region.box];
  direction.forEach((sign, axis) => {
    const least = resizing ? box[axis] + BOX_STEP - box[axis + 2] : -box[axis];
    const step = clamp(sign * BOX_STEP, Math.min(0, least), 1 - box[axis + 2]);
    box[axis + 2] += step;
    if (!resizing) box[axis] += step;
  });
  choose({ box: box.map((edge) => clamp(edge, 0, 1)) });
}

$("stage").addEventListener("pointerdown", (down) => {
  onClick = null;
  if (down.button > 1) return;
  const [{ click, drag, drop, cancel }, from] = [tool ?? choosing, zoom.at(down)];
  // Shift swaps drawing and panning. Without a tool, a drag pans once the picture is enlarged.
  const drawing = down.button === 0 && (tool ? !down.shiftKey : zoom.scale === 1 || down.shiftKey);
  zoom.follow(down, {
    onClick: () => (onClick = () => click(from)),
    ...(drawing && drag && { onDrag: (event) => drag(zoom.at(event), from), onDrop: drop, onCancel: cancel }),
  });
});
$("stage").addEventListener("click", (event) => event.detail < 2 && onClick?.());

$("stage").addEventListener("pointermove", (event) => {
  if (isPressed($("show-segments")) && region.node == null && !tool) point(segments?.leafAt(zoom.at(event)));
});
$("stage").addEventListener("pointerleave", () => point(null));

$("viewer").addEventListener("keydown", (event) => {
  const direction = ARROWS[event.key];
  if (event.target.matches("input")) return;
  if (tool?.key(event)) return event.preventDefault();
  if (!direction || !(region.box || zoom.scale > 1)) return;
  event.preventDefault();
  if (region.box) nudgeBox(direction, event.shiftKey);
  else zoom.pan(-PAN_PIXELS * direction[0], -PAN_PIXELS * direction[1]);
});

$("large").addEventListener("load", () => ($("large").hidden = false));
$("zoom-in").addEventListener("click", () => zoom.by(1.6));
$("zoom-out").addEventListener("click", () => zoom.by(1 / 1.6));
$("draw-box").addEventListener("click", () => choose(region.box ? {} : { box: [0.3, 0.3, 0.7, 0.7] }));
$("larger").addEventListener("click", () => {
  if (!segments || segments.parent(region.node) === segments.root) return;
  trail.push(region.node);
  choose({ node: segments.parent(region.node) });
});
$("smaller").addEventListener("click", () => choose({ node: trail.pop() ?? segments?.children(region.node)[0] ?? region.node }));
$("show-segments").addEventListener("click", () => {
  const shown = $("viewer").classList.toggle("segmented");
  $("show-segments").ariaPressed = String(shown);
  point(null);
});
