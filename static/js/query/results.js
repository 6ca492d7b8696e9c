// The three lists of a query: the round on show, all that was found, and the likely rest.

import { get, pagesOf } from "../api.js";
import { $ } from "../dom.js";
import { showEmpty } from "../empty.js";
import { boxLayer, captionLayer, segmentLayer } from "../grid/layers.js";
import { Listing } from "../grid/listing.js";
import { currentView } from "../views.js";
import { click, number, percent } from "../wording.js";
import { hasChances } from "./stored.js";

const ROW_HEIGHT = 170;
const MOST_FITTED = 60;
/** One answer of the server, so that what is accepted is exactly what was listed. */
const MOST_LIKELY = 1000;

const EMPTY = {
  round: ["Nothing is left to show", "You have seen every picture that this query can reach. Save or export what you found."],
  found: ["Nothing found yet", `${click} the pictures that match in a round, and they gather here.`],
  likely: ["No picture is that likely", "Lower the chance, or mark another round first."],
  unlearned: ["No chances yet", "They come from the refined method, once a round has something relevant to learn from."],
};

/** A slider that is still being dragged changes no list. */
let leastChance = $("chance").value;
$("chance").addEventListener("change", ({ target }) => (leastChance = target.value));

/** No estimate is certain. */
const chance = ({ probability }) => percent(Math.min(probability, 0.99));

/** A list does not change under the pointer: a picture that is marked stays in it, with its mark. */
export class Results {
  /** The view that the grid shows, and its items unless that is "found". */
  shown = { view: null, items: [] };
  /** What the latest list was asked for with. */
  #asked = null;
  #found = new Set();
  #boxes = new Map();

  constructor(grid, query) {
    this.grid = grid;
    this.query = query;
  }

  /** The next `draw` lists anew. */
  expire() {
    this.#asked = null;
  }

  /** Resolves to true if the grid now holds another list. */
  async draw() {
    const { current, options, found } = this.query.state;
    const view = currentView();
    const round = [current.number, current.kind, current.results.map(({ image }) => image)];
    const key = JSON.stringify([view, { round, found: null, likely: [round, options, leastChance] }[view]]);
    if (key !== this.#asked?.key || (view === "found" && found.some((image) => !this.#found.has(image)))) return this.#list({ key, view });
    this.grid.redraw([...this.#boxes].filter(([image, box]) => box !== String(this.query.boxOf({ image }))).map(([image]) => image));
    return false;
  }

  async #list(asked) {
    const { view } = (this.#asked = asked);
    const { current, found } = this.query.state;
    const isUnlearned = view === "likely" && !hasChances(this.query.state);
    this.#found = new Set(found);
    try {
      const items = view === "round" ? current.results : view === "likely" && !isUnlearned ? await this.#likely() : [];
      if (this.#asked !== asked) return false;
      const listing = view === "found" ? new Listing(pagesOf(`${this.query.path}/found`)) : Listing.of(items);
      const { markOf, isPending } = this.query;
      const rowHeight = view === "round" && items.length <= MOST_FITTED ? undefined : ROW_HEIGHT;
      this.#boxes.clear();
      if (!(await this.grid.show(listing, { markOf, isPending, rowHeight, layers: (item) => this.#layers(item, view) }))) return false;
      this.shown = { view, items, round: current.number };
      this.grid.node.classList.toggle("likely", view === "likely");
      showEmpty(...(listing.total ? [] : EMPTY[isUnlearned ? "unlearned" : view]));
      return true;
    } catch (error) {
      if (this.#asked === asked) this.expire();
      throw error;
    }
  }

  async #likely() {
    return (await get(`${this.query.path}/likely`, { at_least: leastChance / 100, limit: MOST_LIKELY })).items;
  }

  #layers(item, view) {
    const always = [view === "likely" && chance(item), item.duplicates?.length && `+${number(item.duplicates.length)} alike`, item.exploring && "Exploring"];
    const caption = always.filter(Boolean).join(" · ");
    const box = this.query.boxOf(item);
    this.#boxes.set(item.image, String(box));
    return [
      box ? boxLayer(box) : item.node != null && segmentLayer(item, "match"),
      caption ? captionLayer(caption) : item.probability != null && captionLayer(chance(item), "match"),
    ].filter(Boolean);
  }
}
