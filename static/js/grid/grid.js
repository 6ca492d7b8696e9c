// A justified grid of any length, which holds elements only for the pictures near the screen.

import { thumbnailUrl } from "../api.js";
import { clamp, element, place } from "../dom.js";
import { aspectOf, fit, justifyUnder } from "./layout.js";
import { BLOCK, Listing } from "./listing.js";

/** Browsers cannot scroll an element much taller than this, so unseen blocks are squeezed to fit. */
const TALLEST = 12e6;
const SMALLEST_ROW = 110;
const SEEN_SHARE = 0.5;
let grids = 0;

/**
 * Items are {image, width, height}. The options are:
 *   markOf(item)    true, false, or nothing for an unmarked picture
 *   isPending(item) whether its mark is still on its way to the server
 *   headingOf(item) the heading of the run of pictures that it belongs to
 *   layers(item)    elements to lay over the thumbnail
 *   source(item)    the picture's address, if it is not the thumbnail
 *   aspect          one shape for all tiles, instead of the pictures' own
 *   rowHeight       in pixels; without it, the pictures are made to fill the grid
 */
export class Grid {
  listing = Listing.of([]);
  current = 0;
  /** The tiles on the page, by index: {node, item, box}. */
  tiles = new Map();
  /** The images that have been on screen, with their thumbnails, since `show`. */
  seen = new Set();
  #watcher = new IntersectionObserver((entries) => this.#notice(entries), { threshold: SEEN_SHARE });
  #headings = element("div", { "aria-hidden": "true" });
  #options = {};
  #layouts = new Map();
  #heights = [];
  #name = `grid${(grids += 1)}`;
  #awaited;

  constructor(node) {
    this.node = node;
    this.sheet = node.appendChild(element("div", { class: "sheet-of-tiles" }));
    this.sheet.append(this.#headings);
    this.#awaited = this.listing;
    addEventListener("retouched", () => this.redraw());
    node.addEventListener("scroll", () => this.#draw(), { passive: true });
    new ResizeObserver(() => this.#arrange(this.firstVisible())).observe(node);
  }

  /** Show a listing from an index on. Resolves to false if a later call has overtaken this one. */
  async show(listing, options, from = 0) {
    this.#awaited = listing;
    await listing.fetch(Math.floor(from / BLOCK));
    if (this.#awaited !== listing) return false;
    [this.listing, this.#options] = [listing, options];
    this.current = clamp(from, 0, Math.max(0, listing.total - 1));
    [...this.tiles.keys()].forEach((index) => this.#drop(index));
    this.seen.clear();
    this.node.hidden = !listing.total;
    this.#arrange(this.current);
    this.node.dispatchEvent(new Event("shown"));
    return true;
  }

  /** Show a newer state of the same list. The place, the cursor and the tiles that have not changed stay. */
  async update(listing, options = this.#options) {
    // A list that is still on its way has no place to keep.
    if (this.#awaited !== this.listing) return this.show(listing, options);
    const old = this.listing;
    await Promise.all([...new Set([...this.#blocksNearScreen(), Math.floor(this.current / BLOCK)])].map((block) => listing.fetch(block)));
    if (this.#awaited !== old) return false;
    const top = this.firstVisible();
    const above = this.node.scrollTop - (this.tiles.get(top)?.box.y ?? 0);
    [this.listing, this.#awaited, this.#options] = [listing, listing, options];
    this.current = clamp(this.current, 0, Math.max(0, listing.total - 1));
    for (const [index, { item }] of this.tiles) {
      if (JSON.stringify(item) !== JSON.stringify(listing.block(Math.floor(index / BLOCK))?.[index % BLOCK])) this.#drop(index);
    }
    this.node.hidden = !listing.total;
    this.#arrange(Math.min(top, listing.total - 1), above);
    return true;
  }

  /** Take the keyboard, unless it is in use elsewhere. */
  offerFocus() {
    if (!document.querySelector("dialog[open], :popover-open, input:focus, select:focus")) this.node.focus({ preventScroll: true });
  }

  /** Resolves when the thumbnails on the page have come. */
  painted() {
    return Promise.allSettled([...this.tiles.values()].map(({ node }) => node.firstChild.decode()));
  }

  resize(rowHeight) {
    this.#options.rowHeight = rowHeight;
    this.#arrange(this.firstVisible());
  }

  get isAtEnd() {
    const { scrollTop, scrollHeight, clientHeight } = this.node;
    return scrollTop + clientHeight >= scrollHeight - 1;
  }

  /** The first row that is not wholly on screen goes to the top. */
  pageDown() {
    const { scrollTop, clientHeight } = this.node;
    const below = [...this.tiles.values()].map(({ box }) => box).filter(({ y, height }) => y > scrollTop && y + height > scrollTop + clientHeight);
    this.node.scrollTop = Math.min(scrollTop + clientHeight, ...below.map(({ y }) => y));
  }

  firstVisible() {
    const visible = [...this.tiles].filter(([, { box }]) => box.y + box.height / 2 > this.node.scrollTop);
    return visible.length ? Math.min(...visible.map(([index]) => index)) : 0;
  }

  /** Bring the tiles up to date with their marks. */
  refresh() {
    for (const [index, { node, item }] of this.tiles) {
      const mark = this.#options.markOf?.(item);
      if (mark == null) delete node.dataset.mark;
      else node.dataset.mark = mark ? "yes" : "no";
      node.ariaSelected = String(mark === true);
      node.ariaBusy = this.#options.isPending?.(item) ? "true" : null;
      node.ariaDescription = mark === false ? "Marked no" : null;
      node.classList.toggle("current", index === this.current);
    }
    const active = this.tiles.get(this.current)?.node;
    if (active) this.node.setAttribute("aria-activedescendant", active.id);
    else this.node.removeAttribute("aria-activedescendant");
  }

  /** Make the tiles of some pictures, or of all, anew, as when their overlays have changed. */
  redraw(images) {
    for (const [index, { item }] of this.tiles) if (images?.includes(item.image) ?? true) this.#drop(index);
    this.#draw();
  }

  /** Put the cursor on a picture and scroll it into view. */
  async moveTo(index) {
    this.current = clamp(index, 0, Math.max(0, this.listing.total - 1));
    await this.listing.item(this.current);
    const box = this.#boxOf(this.current);
    if (box) this.node.scrollTop = clamp(this.node.scrollTop, box.y + box.height + 12 - this.node.clientHeight, box.y);
    this.#draw();
  }

  #notice(entries) {
    for (const { target, intersectionRatio } of entries) {
      if (intersectionRatio >= SEEN_SHARE && target.isConnected) this.seen.add(target.dataset.image);
    }
    this.node.dispatchEvent(new Event("seen"));
  }

  #arrange(topIndex, above = 0) {
    const width = this.sheet.clientWidth;
    if (!width) return;
    const blocks = Math.ceil(this.listing.total / BLOCK);
    const guess = (BLOCK * 1.3 * this.#rowHeight() ** 2) / width;
    this.#heights = Array(blocks).fill(Math.min(guess, TALLEST / blocks));
    this.#layouts.clear();
    this.node.scrollTop = 0;
    const top = this.#boxOf(topIndex)?.y ?? 0;
    this.node.scrollTop = topIndex || above ? top + above : 0;
    this.#draw();
  }

  #rowHeight() {
    return Math.min(this.#options.rowHeight ?? SMALLEST_ROW, this.sheet.clientWidth / (this.#options.rowHeight ? 3 : 4.5));
  }

  #topOf(block) {
    return this.#heights.slice(0, block).reduce((total, height) => total + height, 0);
  }

  #boxOf(index) {
    const block = Math.floor(index / BLOCK);
    const box = this.#layout(block)?.boxes[index % BLOCK];
    return box && { ...box, y: box.y + this.#topOf(block) };
  }

  /** A block's layout, once its items have arrived. Its true height then replaces the guess. */
  #layout(block) {
    const items = this.listing.block(block);
    if (!items?.length) return undefined;
    if (!this.#layouts.has(block)) {
      const { aspect, rowHeight, headingOf = () => undefined } = this.#options;
      const [width, before] = [this.sheet.clientWidth, this.listing.block(block - 1)?.at(-1)];
      const aspects = items.map((item) => aspect ?? aspectOf(item));
      const layout = rowHeight
        ? justifyUnder(items.map(headingOf), before && headingOf(before), aspects, width, this.#rowHeight())
        : fit(aspects, width, this.node.clientHeight - 16, this.#rowHeight());
      this.#layouts.set(block, layout);
      this.#setHeight(block, layout.height);
    }
    return this.#layouts.get(block);
  }

  /** Whatever changes above the screen is made up for by scrolling, so nothing on it moves. */
  #setHeight(block, height) {
    const { scrollTop } = this.node;
    const atEnd = scrollTop > 0 && this.isAtEnd;
    const passed = clamp((scrollTop - this.#topOf(block)) / this.#heights[block], 0, 1);
    const growth = height - this.#heights[block];
    this.#heights[block] = height;
    this.sheet.style.height = `${this.#topOf(this.#heights.length)}px`;
    this.node.scrollTop = scrollTop + growth * (atEnd ? 1 : passed);
  }

  #blocksNearScreen() {
    const { scrollTop, clientHeight } = this.node;
    let top = 0;
    return [...this.#heights.keys()].filter((block) => {
      top += this.#heights[block];
      return top > scrollTop - clientHeight && top - this.#heights[block] < scrollTop + 2 * clientHeight;
    });
  }

  #draw() {
    if (!this.sheet.clientWidth) return;
    for (const block of this.#blocksNearScreen()) {
      if (this.listing.block(block)) this.#layout(block);
      else this.listing.fetch(block).then(() => this.#draw());
    }
    const { scrollTop, clientHeight } = this.node;
    const unwanted = new Set(this.tiles.keys());
    this.#headings.replaceChildren();
    for (const block of this.#blocksNearScreen()) {
      const top = this.#topOf(block);
      for (const { text, ...box } of this.#layout(block)?.headings ?? []) {
        place(this.#headings.appendChild(element("h2", { class: "heading" }, text)), { ...box, y: top + box.y });
      }
      this.#layout(block)?.boxes.forEach((box, offset) => {
        const y = top + box.y;
        if (y + box.height < scrollTop - clientHeight / 2 || y > scrollTop + 1.5 * clientHeight) return;
        unwanted.delete(block * BLOCK + offset);
        this.#mount(block * BLOCK + offset, this.listing.block(block)[offset], { ...box, y });
      });
    }
    unwanted.forEach((index) => this.#drop(index));
    this.refresh();
  }

  #mount(index, item, box) {
    const node = this.tiles.get(index)?.node ?? this.sheet.appendChild(this.#tile(index, item));
    place(node, box);
    this.tiles.set(index, { node, item, box });
  }

  #drop(index) {
    const { node } = this.tiles.get(index);
    // Clearing the address calls off a download that fast scrolling has made pointless.
    node.querySelectorAll("img").forEach((picture) => picture.removeAttribute("src"));
    this.#watcher.unobserve(node);
    node.remove();
    this.tiles.delete(index);
  }

  #tile(index, item) {
    const attributes = {
      id: `${this.#name}-${index}`, class: "tile", role: "option", "data-index": index, "data-image": item.image,
      "aria-label": item.paths?.[0] ?? `Picture ${index + 1}`,
      "aria-posinset": index + 1, "aria-setsize": this.listing.total,
    };
    const watch = ({ target }) => this.#watcher.observe(target.parentNode);
    return element("div", attributes,
      element("img", { src: this.#options.source?.(item) ?? thumbnailUrl(item.image), alt: "", load: watch }),
      ...(this.#options.layers?.(item) ?? []),
      element("span", { class: "badge" }),
      element("span", { class: "open", title: "Open (Enter)" }));
  }
}
