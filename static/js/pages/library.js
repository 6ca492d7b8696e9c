// The library: every picture, to start a query from or to put keywords on.

import { parameter, setParameters } from "../address.js";
import { get, pagesOf, Refusal } from "../api.js";
import { onChange } from "../changes.js";
import { $, isPressed } from "../dom.js";
import { showEmpty, showRefusal, whyNotReady } from "../empty.js";
import { exportSelection } from "../exporting.js";
import { Grid } from "../grid/grid.js";
import { captionLayer } from "../grid/layers.js";
import { Listing } from "../grid/listing.js";
import { findMoreLike, Selection } from "../grid/selecting.js";
import { filterInAddress, isNarrowed, narrowAddress, showFilter } from "../narrowing.js";
import { currentStatus, onStatus } from "../status.js";
import { addKeyword, askKeyword, removeKeyword } from "../tagging.js";
import { click, month, number, pictures, plural } from "../wording.js";

/** Their ids must fit in one request. */
const MOST_SELECTED = 100_000;

const grid = new Grid($("grid"));
const selection = new Selection(grid, (count) => {
  $("selection").hidden = !count;
  $("selected").textContent = `${number(count)} selected`;
  $("find-more").firstChild.textContent = count === 1 ? "More like this" : "More like these";
});
const asked = () => ({ ...filterInAddress(), order: $("order").value });
const listing = () => new Listing(pagesOf("images", asked()));
const idsInView = () => get("images/ids", { ...asked(), limit: MOST_SELECTED });
/** How many pictures the library had when the grid was filled. */
let listedOf;

function layers({ keywords, paths }) {
  const formats = new Set(paths.map((path) => path.split(".").at(-1).toUpperCase()));
  return [
    formats.size > 1 && captionLayer([...formats].join(" + "), "formats"),
    isPressed($("show-keywords")) && keywords.length > 0 && captionLayer(keywords.join(", "), "keywords"),
  ].filter(Boolean);
}

const options = () => ({
  markOf: selection.markOf,
  layers,
  rowHeight: $("size").valueAsNumber,
  headingOf: $("order").value === "newest" ? ({ taken }) => (taken ? month(taken) : "No date") : undefined,
});

async function drawFrame() {
  const { total } = grid.listing;
  const status = await currentStatus();
  listedOf = status.images;
  $("total").textContent = pictures(total);
  $("more").hidden = true;
  if (total) showEmpty();
  else if (status.images && isNarrowed(filterInAddress())) showEmpty("No picture meets these conditions", "Drop one of them to see more.");
  else showEmpty(...whyNotReady(status));
}

async function show(from = 0) {
  if (await grid.show(listing(), options(), from).catch(showRefusal)) await drawFrame();
}

/** What has left the view is no longer selected. */
async function update() {
  const before = grid.listing.total;
  if (!(await grid.update(listing(), options()).catch(showRefusal))) return;
  await drawFrame();
  if (selection.images.length && (isNarrowed(filterInAddress()) || grid.listing.total !== before)) selection.keep((await idsInView()).items);
}

/** New pictures wait while they keep coming or some are selected, so that nothing moves under the pointer. */
async function follow(cause) {
  const { images, progress } = await currentStatus();
  const waits = cause === "elsewhere" && images > listedOf && grid.listing.total > 0 && (progress || selection.images.length > 0);
  if (waits) $("more").hidden = false;
  else await update();
}

async function narrow(filter) {
  await narrowAddress(filter);
  selection.clear();
  await show();
}

async function selectAll() {
  const { total, items } = await idsInView();
  if (total > items.length) throw new Refusal(`At most ${pictures(MOST_SELECTED)} can be selected. Narrow the view first.`);
  selection.mark(items.map((image) => ({ image })), true);
}

function editKeyword(edit, title, action) {
  const { images } = selection;
  return askKeyword(`${title} ${pictures(images.length)}`, { action, use: (keyword) => edit(keyword, images) });
}

function exportChosen() {
  const [filter, { images }] = [filterInAddress(), selection];
  if (images.length) return exportSelection(`Export ${plural(images.length, "selected picture")}`, { images }, filter.keywords);
  return exportSelection(`Export ${pictures(grid.listing.total)}`, filter, filter.keywords);
}

$("instruction").textContent = `${click} a picture to find more like it.`;
$("order").value = parameter("order") ?? "path";
$("size").value = localStorage.rowHeight ?? $("size").value;
$("show-keywords").ariaPressed = localStorage.showKeywords ?? "false";

$("order").addEventListener("change", () => {
  setParameters({ order: $("order").value, at: null });
  show();
});
$("size").addEventListener("input", () => grid.resize((localStorage.rowHeight = $("size").valueAsNumber)));
$("show-keywords").addEventListener("click", () => {
  localStorage.showKeywords = $("show-keywords").ariaPressed = String(!isPressed($("show-keywords")));
  grid.redraw();
});
$("more").addEventListener("click", update);
$("select-all").addEventListener("click", selectAll);
$("find-more").addEventListener("click", () => findMoreLike(selection.items));
$("add-keyword").addEventListener("click", () => editKeyword(addKeyword, "Add a keyword to", "Add"));
$("remove-keyword").addEventListener("click", () => editKeyword(removeKeyword, "Take a keyword off", "Remove"));
$("clear").addEventListener("click", () => selection.clear());
for (const id of ["export-view", "export-selected"]) $(id).addEventListener("click", exportChosen);
$("grid").addEventListener("scrollend", () => setParameters({ at: grid.firstVisible() || null }));

showFilter(filterInAddress(), narrow);
show(Number(parameter("at")) || 0).then(() => grid.offerFocus());
onChange(follow);
onStatus(({ images, progress }) => {
  if (!images && !grid.listing.total) drawFrame();
  else if (!progress && !$("more").hidden) follow("elsewhere");
});
