// The final outlines on the grid's tiles. Until one has been shaped, its tile shows the stored segments.

import { getQuietly, Refusal, url } from "../api.js";
import { $, element } from "../dom.js";
import { maskLayer } from "../grid/layers.js";
import { pathOf } from "../viewer/outlines.js";

/** Requests at a time. So few leave room for the thumbnails and for scrolling on. */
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
  #asked = new Set();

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
  versionOf = ({ image }) => this.#drawn.get(image)?.outline?.version ?? null;

  layer(item) {
    queueMicrotask(() => this.#fetch());
    const { outline, box } = this.#drawn.get(item.image) ?? {};
    return outline ? painted(outline, box) : nodesLayer(item.image, item.leaves);
  }

  /** The next tile to fetch an outline for. Those on screen come first. */
  #next() {
    const top = this.grid.firstVisible();
    const lacking = [...this.grid.tiles].filter(([, { item: { image } }]) => this.#drawn.get(image)?.age !== this.#age && !this.#asked.has(image));
    return lacking.sort(([one], [other]) => (one < top) - (other < top) || one - other)[0]?.[1];
  }

  async #fetch() {
    if (this.#asked.size === AT_ONCE || !this.#subject || $("viewer").open) return;
    const [tile, age] = [this.#next(), this.#age];
    if (!tile) return;
    const { image } = tile.item;
    this.#asked.add(image);
    this.#fetch();
    // The keyword may just have been renamed or deleted. The page then draws anew, and says what is wrong.
    const outline = await getQuietly("outlines", { ...this.#subject, image }).catch((error) => {
      if (!(error instanceof Refusal)) throw error;
    }).finally(() => this.#asked.delete(image));
    if (age === this.#age) this.#take(image, { outline, box: tile.box, age });
    await this.#fetch();
  }

  #take(image, drawn) {
    const nodes = new Map([...this.grid.tiles.values()].map(({ item, node }) => [item.image, node]));
    this.#drawn.set(image, drawn);
    if (drawn.outline) nodes.get(image)?.querySelector(".mask, .outline")?.replaceWith(painted(drawn.outline, drawn.box));
    for (const other of this.#drawn.keys()) if (!nodes.has(other)) this.#drawn.delete(other);
  }
}
