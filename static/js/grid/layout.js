// Justified rows: every picture keeps its shape, and every row fills the width.

import { clamp } from "../dom.js";

const GAP = 4;
const HEADING_HEIGHT = 40;
/** How far a row of few pictures may grow past the wanted height to fill the width. */
const STRETCH = 1.45;
/** In pixels. Thumbnails look soft above it. */
const TALLEST_FITTED = 320;

const sum = (values) => values.reduce((total, value) => total + value, 0);

/** Panoramas and slivers are cropped to a shape that can still be seen and clicked. */
export const aspectOf = ({ width, height }) => clamp(width / height, 0.4, 3.5);

/** Split aspect ratios into rows of about equal width. */
function split(aspects, count) {
  const share = sum(aspects) / count;
  const rows = Array.from({ length: count }, () => []);
  let passed = 0;
  for (const aspect of aspects) {
    rows[Math.floor((passed + aspect / 2) / share)].push(aspect);
    passed += aspect;
  }
  return rows.filter((row) => row.length);
}

function arrange(aspects, width, count, tallest) {
  const boxes = [];
  let y = 0;
  for (const row of split(aspects, count)) {
    const height = Math.min(tallest, (width - GAP * (row.length - 1)) / sum(row));
    let x = 0;
    for (const aspect of row) {
      const right = x + aspect * height;
      boxes.push({ x: Math.round(x), y, width: Math.round(right) - Math.round(x), height: Math.round(height) });
      x = right + GAP;
    }
    y += Math.round(height) + GAP;
  }
  return { boxes, height: y };
}

/** Rows of about the wanted height. Gives each picture's box, and the height of them all. */
function justify(aspects, width, rowHeight) {
  const count = Math.max(1, Math.round((sum(aspects) * rowHeight) / width));
  return arrange(aspects, width, count, STRETCH * rowHeight);
}

/** The same, but each run of pictures with one heading starts a row, under that heading unless it is `continued`. */
export function justifyUnder(headings, continued, aspects, width, rowHeight) {
  const layout = { boxes: [], headings: [], height: 0 };
  for (let start = 0, end = 0; start < aspects.length; start = end) {
    const text = headings[start];
    while (end < aspects.length && headings[end] === text) end += 1;
    if (start || text !== continued) {
      layout.headings.push({ text, x: 0, y: layout.height, width, height: HEADING_HEIGHT });
      layout.height += HEADING_HEIGHT;
    }
    const run = justify(aspects.slice(start, end), width, rowHeight);
    layout.boxes.push(...run.boxes.map((box) => ({ ...box, y: box.y + layout.height })));
    layout.height += run.height;
  }
  return layout;
}

/** The largest even block that fits in the given room, or rows of the smallest height if none does. */
export function fit(aspects, width, room, smallest) {
  const area = ({ boxes }) => sum(boxes.map((box) => box.width * box.height));
  let best = justify(aspects, width, smallest);
  for (let count = 1; count <= aspects.length; count += 1) {
    const full = arrange(aspects, width, count, Infinity);
    const narrowed = width * Math.min(1, (Math.min(room, count * TALLEST_FITTED) - count * GAP) / (full.height - count * GAP));
    const layout = arrange(aspects, narrowed, count, Infinity);
    for (const box of layout.boxes) box.x += Math.round((width - narrowed) / 2);
    if (area(layout) > area(best)) best = layout;
  }
  return best;
}
