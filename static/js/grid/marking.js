// Marking a grid's pictures by click, shift-click, drag and keys.

import { parameter } from "../address.js";
import { undoQuietly } from "../changes.js";
import { element, place } from "../dom.js";
import { pressed } from "../keys.js";
import { BLOCK } from "./listing.js";

const DRAG_PIXELS = 8;

const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

/** The tile in the next row up (-1) or down (1) that lies nearest to the current one. */
function neighbour(grid, direction) {
  const from = grid.tiles.get(grid.current)?.box;
  if (!from) return grid.firstVisible();
  const distance = ({ box }) => 1e4 * Math.abs(box.y - from.y) + Math.abs(2 * (box.x - from.x) + box.width - from.width);
  const beyond = [...grid.tiles].filter(([, { box }]) => direction * (box.y - from.y) > 0);
  return beyond.sort(([, one], [, other]) => distance(one) - distance(other))[0]?.[0] ?? grid.current;
}

function destination(grid, key) {
  const screen = Math.ceil(grid.tiles.size / 2);
  return {
    ArrowLeft: grid.current - 1, ArrowRight: grid.current + 1,
    ArrowUp: neighbour(grid, -1), ArrowDown: neighbour(grid, 1),
    PageUp: grid.current - screen, PageDown: grid.current + screen,
    Home: 0, End: grid.listing.total - 1,
  }[key];
}

/** Dragging a rectangle with the mouse. Fingers scroll instead. */
function sweep(grid, down, onSwept) {
  const point = (event) => {
    const { left, top } = grid.sheet.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };
  const [x0, y0] = point(down);
  const band = element("div", { class: "band" });
  const swept = new Map();
  const drag = new AbortController();
  addEventListener("pointermove", (event) => {
    const [x, y] = point(event);
    if (!band.isConnected && Math.hypot(x - x0, y - y0) < DRAG_PIXELS) return;
    const box = { x: Math.min(x, x0), y: Math.min(y, y0), width: Math.abs(x - x0), height: Math.abs(y - y0) };
    place(grid.sheet.appendChild(band), box);
    for (const [index, tile] of grid.tiles) {
      if (tile.node.classList.toggle("swept", overlap(box, tile.box))) swept.set(index, tile.item);
      else swept.delete(index);
    }
  }, drag);
  addEventListener("pointerup", () => {
    drag.abort();
    band.remove();
    grid.tiles.forEach(({ node }) => node.classList.remove("swept"));
    if (swept.size) onSwept([...swept.values()]);
  }, drag);
}

/**
 * The marker has markOf(item), mark(items, true | false | null) and open(index).
 * A plain click says yes (or its clickSays; or opens, if it has clickOpens), and a right click says no; either takes its own mark back.
 * Where marks are stored, mark() resolves to the server's answer.
 */
export function enableMarking(grid, marker) {
  let dragged = false;
  const toggle = (items, mark) => marker.mark(items, items.every((item) => marker.markOf(item) === mark) ? null : mark);
  const indexAt = (event) => Number(event.target.closest(".tile")?.dataset.index);

  /** Takes the latest click back, should it turn out to be half of a double click. */
  let unclick = null;

  async function click(event, mark) {
    const index = indexAt(event);
    if (dragged || Number.isNaN(index)) return;
    const from = event.shiftKey ? grid.current : index;
    if (event.type === "click" && event.detail === 2 && index === grid.current && unclick) return Promise.all([unclick(), marker.open(index)]);
    [grid.current, unclick] = [index, null];
    if (event.target.matches(".open") || (marker.clickOpens && mark && !event.shiftKey)) return marker.open(index);
    const items = await grid.listing.between(from, index);
    const answer = toggle(items, mark);
    unclick = async () => (answer instanceof Promise ? undoQuietly(await answer) : toggle(items, mark));
  }

  async function press(event) {
    const key = pressed(event);
    const [from, to] = [grid.current, destination(grid, key)];
    if (to === undefined && ![" ", "Y", "N", "Enter"].includes(key)) return;
    event.preventDefault();
    grid.node.classList.add("keyboard");
    if (key === "Enter") return marker.open(from);
    grid.moveTo(to ?? (key === " " ? from : from + 1));
    if (to === undefined) {
      const items = await grid.listing.between(from, from);
      if (key === " ") toggle(items, true);
      else marker.mark(items, key === "Y");
    } else if (event.shiftKey) marker.mark(await grid.listing.between(from, grid.current), true);
  }

  /** After a reload the viewer shows the picture in the address, and now gets the page's question about it. */
  async function rejoinViewer() {
    if (!parameter("image")) return;
    const block = Math.floor((history.state?.index ?? grid.current) / BLOCK);
    const offset = (await grid.listing.fetch(block)).findIndex(({ image }) => image === parameter("image"));
    if (offset >= 0) marker.open(block * BLOCK + offset);
  }

  grid.node.addEventListener("shown", rejoinViewer, { once: true });
  grid.node.addEventListener("keydown", press);
  grid.node.addEventListener("keyup", (event) => event.key === "Tab" && grid.node.classList.add("keyboard"));
  grid.node.addEventListener("click", (event) => click(event, marker.clickSays ?? true));
  grid.node.addEventListener("contextmenu", (event) => {
    event.preventDefault();
    click(event, false);
  });
  grid.node.addEventListener("pointerdown", (event) => {
    dragged = false;
    grid.node.classList.remove("keyboard");
    const onScrollbar = event.target === grid.node && event.offsetX >= grid.node.clientWidth;
    if (event.pointerType !== "mouse" || event.button !== 0 || onScrollbar) return;
    sweep(grid, event, (items) => {
      dragged = true;
      toggle(items, marker.clickSays ?? true);
    });
  });
}
