// A keyword on the maps of segments: its surface, the background's, and their difference.

import { link } from "../address.js";
import { everything, get } from "../api.js";
import { $, element } from "../dom.js";
import { paintSurface } from "../map/heat.js";

const largest = (...surfaces) => surfaces.flat(2).reduce((most, value) => Math.max(most, Math.abs(value)), 0) || 1;

function figure(caption, rows, scale) {
  const canvas = element("canvas", { role: "img", "aria-label": `${caption} surface` });
  paintSurface(canvas, rows.map((row) => row.map((value) => value / scale)));
  return element("figure", {}, canvas, element("figcaption", { class: "quiet small" }, caption));
}

async function surfacesOn({ space, title, sides }, name, against) {
  // The paper shows the 64 × 64 level.
  const level = Math.min(2, sides.length - 1);
  const { keyword, background, difference } = await get("focus/surfaces", { keyword: name, background: against, space, level });
  return element("section", { class: "stack" },
    element("h2", {}, element("a", { href: link("map", { space, keyword: name }) }, title)),
    element("div", {}, figure("Keyword", keyword, largest(keyword)), figure("Background", background, -largest(background)),
      figure("Difference", difference, largest(difference))));
}

export async function showSurfaces(name, against) {
  const maps = (await everything("maps")).filter(({ kind }) => kind === "segments");
  $("surfaces").replaceChildren(...(await Promise.all(maps.map((map) => surfacesOn(map, name, against)))));
}
