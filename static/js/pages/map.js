// The library as a map on which alike pictures, or alike segments, lie together.

import { parameter, setParameters } from "../address.js";
import { everything, get, pagesOf } from "../api.js";
import { $, element } from "../dom.js";
import { showEmpty, whyNotReady } from "../empty.js";
import { Grid } from "../grid/grid.js";
import { Listing } from "../grid/listing.js";
import { findMoreLike, Selection } from "../grid/selecting.js";
import { segmentLayer } from "../grid/layers.js";
import { ARROWS } from "../keys.js";
import { Mosaic } from "../map/mosaic.js";
import { filterInAddress, narrowAddress, showFilter } from "../narrowing.js";
import { onStatus } from "../status.js";
import { keywordNames } from "../tagging.js";
import { pictures } from "../wording.js";

const EXAMPLES_OF_A_PLACE = 5;
const RECENT_QUERIES = 12;
const ZOOM_STEP = 2;
const REST_MS = 300;

let maps = [];
let remembering;
const currentMap = () => maps.find(({ space }) => space === $("space").value);
const grid = new Grid($("grid"));
const selection = new Selection(grid, (count) => {
  $("start-here").firstChild.textContent = count ? `More like the ${count} selected` : "More like this place";
});
const mosaic = new Mosaic($("mosaic"), (level) => {
  const { sides } = currentMap();
  const legend = mosaic.heat ? " The brighter a place, the better it matches." : "";
  $("level").textContent = `Level ${level + 1} of ${sides.length}: ${sides[level]} × ${sides[level]} places.${legend}`;
  clearTimeout(remembering);
  remembering = setTimeout(rememberView, REST_MS);
});

function rememberView() {
  setParameters({ view: [mosaic.zoom.scale, ...mosaic.zoom.centre].map((value) => value.toFixed(4)).join("_") });
}

/** The view in the address. Otherwise a heat layer shows whole, and a plain map fills the room. */
function restoreView() {
  const [scale, ...centre] = (parameter("view") ?? "").split("_").map(Number);
  const shape = $("mosaic").clientWidth / $("mosaic").clientHeight;
  if (scale && centre.length === 2 && centre.every(Number.isFinite)) mosaic.zoom.show(scale, centre);
  else mosaic.zoom.show(mosaic.heat ? 1 : Math.max(shape, 1 / shape));
}

async function choosePlace(place) {
  mosaic.place = place;
  mosaic.redraw();
  selection.clear();
  const listing = place
    ? new Listing(pagesOf(`maps/${$("space").value}/${place.level}/members`, { ...filterInAddress(), x: place.x, y: place.y }))
    : Listing.of([]);
  const layers = (item) => (item.node == null ? [] : [segmentLayer(item)]);
  if (!(await grid.show(listing, { markOf: selection.markOf, layers, rowHeight: 90 }))) return;
  $("place").textContent = place ? `${pictures(listing.total)} here` : "Alike pictures lie together";
  $("start-here").hidden = !listing.total;
}

function show() {
  const heat = JSON.parse($("heat").value || null);
  setParameters({ space: $("space").value, query: null, keyword: null, ...heat });
  mosaic.show(currentMap(), filterInAddress(), heat);
}

async function offerHeat() {
  const [{ items: queries }, keywords] = await Promise.all([get("queries", { limit: RECENT_QUERIES }), keywordNames()]);
  const [query, keyword] = [parameter("query"), parameter("keyword")];
  if (query && !queries.some(({ id }) => id === query)) queries.push({ id: query, name: "This query" });
  const option = (name, heat, selected) => element("option", { value: JSON.stringify(heat), selected }, name);
  $("heat").replaceChildren(new Option("No heat layer", ""),
    element("optgroup", { label: "Queries" }, ...queries.map(({ id, name }) => option(name, { query: id }, id === query))),
    element("optgroup", { label: "Keywords" }, ...keywords.toSorted().map((name) => option(name, { keyword: name }, name === keyword))));
}

async function open(status) {
  if (maps.length) return;
  if (!status.ready) return showEmpty(...whyNotReady(status));
  [maps] = await Promise.all([everything("maps"), offerHeat()]);
  showEmpty();
  $("space").replaceChildren(...maps.map(({ space, title, kind }) =>
    new Option(`${kind === "images" ? "Pictures" : "Segments"}: ${title}`, space, false, space === parameter("space"))));
  show();
  restoreView();
  $("mosaic").focus();
}

const chosenCentre = () => (mosaic.place ? mosaic.centreOf(mosaic.place) : mosaic.zoom.centre);

$("mosaic").addEventListener("pointerdown", (down) =>
  mosaic.zoom.follow(down, { onClick: () => choosePlace(mosaic.cellAt(mosaic.zoom.at(down))) }));
$("mosaic").addEventListener("dblclick", (event) => mosaic.zoom.by(ZOOM_STEP ** 2, event));
$("mosaic").addEventListener("keydown", (event) => {
  if (!ARROWS[event.key]) return;
  event.preventDefault();
  const step = mosaic.place ? 1 / currentMap().sides[mosaic.level] : 0;
  choosePlace(mosaic.cellAt(chosenCentre().map((fraction, axis) => fraction + step * ARROWS[event.key][axis])));
  mosaic.zoom.show(mosaic.zoom.scale, chosenCentre());
});
$("map-in").addEventListener("click", () => mosaic.zoom.show(mosaic.zoom.scale * ZOOM_STEP, chosenCentre()));
$("map-out").addEventListener("click", () => mosaic.zoom.by(1 / ZOOM_STEP));
$("heat").addEventListener("change", show);
$("space").addEventListener("change", () => choosePlace(null).then(show));
$("start-here").addEventListener("click", async () =>
  findMoreLike(selection.items.length ? selection.items : await grid.listing.between(0, EXAMPLES_OF_A_PLACE - 1)));

showFilter(filterInAddress(), async (filter) => {
  await narrowAddress(filter);
  show();
  await choosePlace(mosaic.place);
});
onStatus(open);
