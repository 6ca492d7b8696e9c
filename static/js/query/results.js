// The three lists of a query: the round on show, all that was found, and the likely rest.

import { pagesOf } from "../api.js";
import { $ } from "../dom.js";
import { showEmpty } from "../empty.js";
import { boxLayer, captionLayer, segmentLayer } from "../grid/layers.js";
import { Listing } from "../grid/listing.js";
import { currentView } from "../views.js";
import { number, percent } from "../wording.js";

const ROW_HEIGHT = 170;
const MOST_FITTED = 60;

const EMPTY = {
  round: ["Nothing is left to show", "You have seen every picture that this query can reach. Save or export what you found."],
  found: ["Nothing found yet", "Click the pictures that match in a round, and they gather here."],
  likely: ["No picture is that likely", "Lower the chance, or mark another round first."],
};

function layers(item, marks) {
  const words = [item.probability != null && percent(item.probability), item.duplicates?.length && `+${number(item.duplicates.length)} alike`];
  const caption = words.filter(Boolean).join(" · ");
  const box = marks.boxOf(item);
  return [
    box ? boxLayer(box) : item.node != null && segmentLayer(item, "match"),
    caption && captionLayer(caption, item.duplicates?.length || currentView() === "likely" ? "" : "match"),
  ].filter(Boolean);
}

function listingOf({ id, current }, view) {
  if (view === "round") return Listing.of(current.results);
  return new Listing(pagesOf(`queries/${id}/${view}`, view === "likely" ? { at_least: $("chance").value / 100 } : {}));
}

export async function showResults(grid, query, marks) {
  const view = currentView();
  const options = { markOf: marks.markOf, layers: (item) => layers(item, marks) };
  if (view !== "round" || query.current.results.length > MOST_FITTED) options.rowHeight = ROW_HEIGHT;
  if (view === "likely" && !query.current.remaining) {
    await grid.show(Listing.of([]), options);
    showEmpty("No chances yet", "They come from the refined method, once a round has something relevant to learn from.");
  } else if (await grid.show(listingOf(query, view), options)) showEmpty(...(grid.listing.total ? [] : EMPTY[view]));
}
