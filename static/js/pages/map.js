// The library as a map on which alike pictures, or alike segments, lie together.

import { parameter, setParameters } from "../address.js";
import { everything, get, pagesOf } from "../api.js";
import { onChange } from "../changes.js";
import { $, element } from "../dom.js";
import { showEmpty, whyNotReady } from "../empty.js";
import { Grid } from "../grid/grid.js";
import { Listing } from "../grid/listing.js";
import { findMoreLike, Selection } from "../grid/selecting.js";
import { segmentLayer } from "../grid/layers.js";
import { ARROWS } from "../keys.js";
import { Mosaic } from "../map/mosaic.js";
import { filterInAddress, narrowAddress, showFilter } from "../narrowing.js";
import { currentStatus, onStatus } from "../status.js";
import { click, pictures } from "../wording.js";

const EXAMPLES_OF_A_PLACE = 5;
const RECENT_QUERIES = 12;
const COMMON_KEYWORDS = 300;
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
  const { zoom, place } = mosaic;
  const view = [zoom.scale, ...zoom.centre].map((value) => value.toFixed(4)).join("_");
  setParameters({ view, place: place && [place.level, place.x, place.y].join("_") });
}

function placeInAddress() {
  const [level, x, y] = (parameter("place") ?? "").split("_").map(Number);
  return y >= 0 ? { level, x, y } : null;
}

/** The view in the address. Otherwise a heat layer shows whole, and a plain map fills the room. */
function restoreView() {
  const [scale, ...centre] = (parameter("view") ?? "").split("_").map(Number);
  const shape = $("mosaic").clientWidth / $("mosaic").clientHeight;
  if (scale && centre.length === 2 && centre.every(Number.isFinite)) mosaic.zoom.show(scale, centre);
  else mosaic.zoom.show(mosaic.heat ? 1 : Math.max(shape, 1 / shape));
}

/** The cells are fetched again with the place's pictures, so that the two agree. */
async function listPlace(fill) {
  const { place } = mosaic;
  mosaic.refresh();
  const listing = place
    ? new Listing(pagesOf(`maps/${$("space").value}/${place.level}/members`, { ...filterInAddress(), x: place.x, y: place.y }))
    : Listing.of([]);
  const layers = (item) => (item.node == null ? [] : [segmentLayer(item)]);
  if (!(await fill(listing, { markOf: selection.markOf, layers, rowHeight: 90 }))) return;
  selection.keep(listing.block(0).map(({ image }) => image));
  $("place").textContent = place ? `${pictures(listing.total)} here` : "Alike pictures lie together";
  $("start-here").hidden = !listing.total;
}

const onMap = (place) => (place && Math.max(place.x, place.y) < currentMap().sides[place.level] ? place : null);

function choosePlace(place) {
  mosaic.place = onMap(place);
  rememberView();
  selection.clear();
  return listPlace(grid.show.bind(grid));
}

async function show() {
  const [heat, filter] = [JSON.parse($("heat").value || null), filterInAddress()];
  setParameters({ space: $("space").value, query: null, keyword: null, ...heat });
  mosaic.show(currentMap(), filter, heat);
  const { total } = await get("images", { ...filter, limit: 0 });
  showEmpty(...(total ? [] : ["No picture meets these conditions", "Drop one of them to see the map."]));
}

/** Replacing the options would close a list that is open. */
function offer(select, ...options) {
  if (select.innerHTML !== options.map(({ outerHTML }) => outerHTML).join("")) select.replaceChildren(...options);
}

async function offerHeat() {
  const [{ items: queries }, { items: common }] = await Promise.all([get("queries", { limit: RECENT_QUERIES }), get("keywords", { limit: COMMON_KEYWORDS })]);
  const [query, keyword] = [parameter("query"), parameter("keyword")];
  if (query && !queries.some(({ id }) => id === query)) queries.push({ id: query, name: "This query" });
  const keywords = [...new Set([keyword, ...common.map(({ name }) => name)])].filter(Boolean).sort(Intl.Collator().compare);
  const option = (name, heat, selected) => element("option", { value: JSON.stringify(heat), selected }, name);
  offer($("heat"), new Option("No heat layer", ""),
    element("optgroup", { label: "Queries" }, ...queries.map(({ id, name }) => option(name, { query: id }, id === query))),
    element("optgroup", { label: "Keywords" }, ...keywords.map((name) => option(name, { keyword: name }, name === keyword))));
}

async function load() {
  if (!(await currentStatus()).ready) return;
  const [listed] = await Promise.all([everything("maps"), offerHeat()]);
  const isFirst = !maps.length;
  maps = listed.toSorted((one, other) => (one.kind !== "images") - (other.kind !== "images"));
  offer($("space"), ...maps.map(({ space, title, kind }) =>
    element("option", { value: space, selected: space === parameter("space") }, `${kind === "images" ? "Pictures" : "Segments"}: ${title}`)));
  const shown = show();
  if (isFirst) restoreView();
  if (isFirst) $("mosaic").focus();
  mosaic.place = onMap(isFirst ? placeInAddress() : mosaic.place);
  await Promise.all([shown, listPlace(grid[isFirst ? "show" : "update"].bind(grid))]);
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
$("space").addEventListener("change", () => Promise.all([show(), choosePlace(null)]));
$("start-here").addEventListener("click", async () =>
  findMoreLike(selection.items.length ? selection.items : await grid.listing.between(0, EXAMPLES_OF_A_PLACE - 1)));

showFilter(filterInAddress(), async (filter) => {
  await narrowAddress(filter);
  await Promise.all([show(), choosePlace(mosaic.place)]);
});
$("place-hint").textContent = `${click} a place to see what lies there. Zoom in for finer places.`;
onStatus((status) => status.ready || showEmpty(...whyNotReady(status)));
onChange(load);
load();
