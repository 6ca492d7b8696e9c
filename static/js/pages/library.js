// The library: every picture, to start a query from or to put keywords on.

import { parameter, setParameters } from "../address.js";
import { pagesOf } from "../api.js";
import { askText } from "../asking.js";
import { $ } from "../dom.js";
import { showEmpty, whyNotReady } from "../empty.js";
import { exportSelection } from "../exporting.js";
import { Grid } from "../grid/grid.js";
import { Listing } from "../grid/listing.js";
import { findMoreLike, Selection } from "../grid/selecting.js";
import { filterInAddress, isNarrowed, narrowAddress, showFilter } from "../narrowing.js";
import { currentStatus, onStatus } from "../status.js";
import { addKeyword, removeKeyword } from "../tagging.js";
import { undo } from "../undo.js";
import { number, pictures } from "../wording.js";

const grid = new Grid($("grid"));
const selection = new Selection(grid, (count) => {
  $("selection").hidden = !count;
  $("selected").textContent = `${number(count)} selected`;
  $("find-more").firstChild.textContent = count === 1 ? "More like this" : "More like these";
});
let imagesOnShow;

async function show(from = 0) {
  const filter = filterInAddress();
  const listing = new Listing(pagesOf("images", { ...filter, order: $("order").value }));
  if (!(await grid.show(listing, { markOf: selection.markOf, rowHeight: $("size").valueAsNumber }, from))) return;
  $("total").textContent = pictures(listing.total);
  $("more").hidden = true;
  if (listing.total) showEmpty();
  else if (isNarrowed(filter)) showEmpty("No picture meets these conditions", "Drop one of them to see more.");
  else showEmpty(...whyNotReady(await currentStatus()));
}

/** New pictures come in by themselves only while that moves nothing that is being looked at. */
function followLibrary({ images }) {
  const changed = imagesOnShow !== undefined && images !== imagesOnShow;
  imagesOnShow = images;
  if (changed && grid.listing.total) $("more").hidden = false;
  else if (changed || !images) show();
}

async function narrow(filter) {
  await narrowAddress(filter);
  selection.clear();
  await show();
}

async function editKeyword(edit, title, action) {
  const keyword = await askText(`${title} ${pictures(selection.images.length)}`, "Keyword", { action, keywords: true });
  if (keyword) await edit(keyword, selection.images, () => show(grid.firstVisible()));
}

$("order").value = parameter("order") ?? "path";
$("size").value = localStorage.rowHeight ?? $("size").value;

$("order").addEventListener("change", () => {
  setParameters({ order: $("order").value });
  show();
});
$("size").addEventListener("input", () => grid.resize((localStorage.rowHeight = $("size").valueAsNumber)));
$("more").addEventListener("click", () => show(grid.firstVisible()));
$("find-more").addEventListener("click", () => findMoreLike(selection.items));
$("add-keyword")?.addEventListener("click", () => editKeyword(addKeyword, "Add a keyword to", "Add"));
$("remove-keyword")?.addEventListener("click", () => editKeyword(removeKeyword, "Take a keyword off", "Remove"));
$("clear").addEventListener("click", () => selection.clear());
$("undo")?.addEventListener("click", undo);
$("export-view").addEventListener("click", () => {
  const filter = filterInAddress();
  exportSelection(`Export ${pictures(grid.listing.total)}`, { ...filter, any_of: filter.keywords });
});
$("grid").addEventListener("scrollend", () => setParameters({ at: grid.firstVisible() || null }));

showFilter(filterInAddress(), narrow);
show(Number(parameter("at")) || 0).then(() => grid.offerFocus());
onStatus(followLibrary);
