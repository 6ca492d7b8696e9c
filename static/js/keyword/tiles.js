// The final outlines on the grid's tiles. Until one has been shaped, its tile shows the stored segments.

import { getQuietly, Refusal, url } from "../api.js";
import { $, element } from "../dom.js";
import { maskLayer } from "../grid/layers.js";
import { pathOf } from "../viewer/outlines.js";

/** Few at a time and one request at a time, which leaves room for the thumbnails and for scrolling on. */
const AT_ONCE = 2;
const VEIL = "#0000008c";

export const nodesLayer = (image, nodes) => maskLayer(url(`images/${image}/mask`, { nodes }));

function painted({ objects }, { width, height }) {
  const size = [width, height].map((side) => Math.ceil(side * devicePixelRatio));
  const canvas = element("canvas", { class: "outline", width: size[0], height: size[1] });
  const context = Object.assign(canvas.getContext("2d"), { fillStyle: VEIL, strokeStyle: "#fff", lineJoin: "round", lineWidth: 1.25 * devicePixelRatio });
  const paths = objects.map(({ rings }) => new Path2D(pathOf(rings, size)));
  context.fillRect(0, 0, ...size);
  Object.assign(context, { globalCompositeOperation: "destination-out", fillStyle: "#000" });
  for (const path of paths) context.fill(path, "evenodd");
  context.globalCompositeOperation = "source-over";
  for (const path of paths) context.stroke(path);
  return canvas;
}

export class TileOutlines {
  /** By image: the outline that its tile shows, and the age of the library that it is from. */
  #drawn = new Map();
  #age = 0;
  #subject = null;
  #isFetching = false;

  constructor(grid) {
    this.grid = grid;
    grid.node.addEventListener("scroll", () => this.#fetch(), { passive: true });
  }

  /** Show the outlines of {keyword, method, background}, or with null, none. Those on show stay until newer ones come. */
  renew(subject) {
    if (JSON.stringify(subject) !== JSON.stringify(this.#subject)) this.#drawn.clear();
    this.#subject = subject;
    this.#age += 1;
    queueMicrotask(() => this.#fetch());
  }

  /** The version of the outline that the user sees, if the final one has come. */
  versionOf = ({ image }) => this.#drawn.get(image)?.outline.version ?? null;

  layer(item) {
    queueMicrotask(() => this.#fetch());
    const { outline, box } = this.#drawn.get(item.image) ?? {};
    return outline ? painted(outline, box) : nodesLayer(item.image, item.leaves);
  }

  /** Those on screen come first. */
  #lacking() {
    const top = this.grid.firstVisible();
    const tiles = [...this.grid.tiles].filter(([, { item }]) => this.#drawn.get(item.image)?.age !== this.#age);
    return tiles.sort(([one], [other]) => (one < top) - (other < top) || one - other).map(([, tile]) => tile);
  }

  async #fetch() {
    const [tiles, age] = [this.#lacking().slice(0, AT_ONCE), this.#age];
    if (this.#isFetching || !this.#subject || !tiles.length || $("viewer").open) return;
    this.#isFetching = true;
    const asked = { ...this.#subject, images: tiles.map(({ item }) => item.image) };
    try {
      const { items } = await getQuietly("outlines", asked);
      if (age === this.#age) this.#take(items, tiles);
    } catch (error) {
      // The keyword may just have been renamed or deleted. The page then draws anew, and says what is wrong.
      if (!(error instanceof Refusal)) throw error;
      if (age === this.#age) return;
    } finally {
      this.#isFetching = false;
    }
    await this.#fetch();
  }

  #take(outlines, tiles) {
    outlines.forEach((outline, place) => this.#drawn.set(outline.image, { outline, box: tiles[place].box, age: this.#age }));
    const mounted = new Set();
    for (const { node, item, box } of this.grid.tiles.values()) {
      const outline = outlines.find(({ image }) => image === item.image);
      if (outline) node.querySelector(".mask, .outline")?.replaceWith(painted(outline, box));
      mounted.add(item.image);
    }
    for (const image of this.#drawn.keys()) if (!mounted.has(image)) this.#drawn.delete(image);
  }
}
