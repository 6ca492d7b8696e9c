// A map as a mosaic on one canvas. Zooming in goes down its levels.

import { cutoutUrl, get, thumbnailUrl, url } from "../api.js";
import { clamp } from "../dom.js";
import { Zoom } from "../zooming.js";
import { Cache } from "./cache.js";
import { paintHeat } from "./heat.js";

/** In pixels: a level shows once its cells are this large. */
const SMALLEST_CELL = 36;
const LARGEST_CELL = 260;
/** Cells are fetched in squares of this side. */
const PATCH = 16;
const KEPT_PICTURES = 1500;
/** A very large screen changes level later, so that all its pictures fit among the kept ones. */
const MOST_CELLS = 1200;

const pictureOf = ({ image, node }) => (node == null ? thumbnailUrl(image) : cutoutUrl(image, node));

async function loaded(address) {
  const picture = Object.assign(new Image(), { src: address });
  return picture.decode().then(() => picture, () => null);
}

export class Mosaic {
  /** The chosen cell, {level, x, y}, or null. */
  place = null;
  #map = null;
  #frame = 0;
  #data = new Cache(100, () => this.redraw());
  #pictures = new Cache(KEPT_PICTURES, () => this.redraw());

  constructor(canvas, onDraw) {
    this.canvas = canvas;
    this.onDraw = onDraw;
    this.zoom = new Zoom(canvas, () => this.redraw());
  }

  /** The heat is {query}, {keyword} or null. */
  show(map, filter, heat) {
    [this.#map, this.filter, this.heat] = [map, filter, heat];
    this.refresh();
  }

  /** Fetch the cells anew, as the library may have changed. */
  refresh() {
    const { sides } = this.#map;
    const room = Math.min(this.canvas.clientWidth, this.canvas.clientHeight);
    this.zoom.most = Math.max(2, (sides.at(-1) * LARGEST_CELL) / room);
    // On a large screen the whole map has room for its second level, and must shrink to show the top one.
    this.zoom.least = Math.min(1, (0.95 * this.#smallestCell * (sides[1] ?? Infinity)) / room);
    this.#data.expire();
    this.redraw();
  }

  get #smallestCell() {
    return Math.max(SMALLEST_CELL, Math.sqrt((this.canvas.clientWidth * this.canvas.clientHeight) / MOST_CELLS));
  }

  get level() {
    return Math.max(0, this.#map.sides.findLastIndex((side) => this.zoom.box.width / side >= this.#smallestCell));
  }

  /** The cell of the level on show at a point given in fractions. */
  cellAt(point) {
    const side = this.#map.sides[this.level];
    const [x, y] = point.map((fraction) => clamp(Math.floor(fraction * side), 0, side - 1));
    return { level: this.level, x, y };
  }

  centreOf({ level, x, y }) {
    return [x, y].map((place) => (place + 0.5) / this.#map.sides[level]);
  }

  redraw() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      if (this.#map) this.#draw();
    });
  }

  #fetched(path, parameters, convert = (value) => value) {
    const address = `maps/${this.#map.space}/${path}`;
    return this.#data.get(url(address, parameters), () => get(address, parameters).then(convert));
  }

  #visibleCells(level, size) {
    const { x, y } = this.zoom.box;
    const { clientWidth, clientHeight } = this.canvas;
    const starts = (origin, room) => Array.from({ length: Math.ceil(this.#map.sides[level] / PATCH) }, (_, patch) => patch * PATCH)
      .filter((start) => origin + (start + PATCH) * size > 0 && origin + start * size < room);
    return starts(y, clientHeight)
      .flatMap((top) => starts(x, clientWidth).flatMap((left) =>
        this.#fetched(`${level}/cells`, { ...this.filter, x: left, y: top, side: PATCH }) ?? []))
      .map((cell) => ({ ...cell, left: x + cell.x * size, top: y + cell.y * size }))
      .filter(({ left, top }) => left > -size && top > -size && left < clientWidth && top < clientHeight);
  }

  #drawCell(context, { label, left, top }, size) {
    const inner = size - 2;
    context.fillStyle = "#8882";
    context.fillRect(left + 1, top + 1, inner, inner);
    const picture = this.#pictures.get(pictureOf(label), () => loaded(pictureOf(label)));
    if (!picture) return;
    // A whole picture is cropped to fill its cell, and a segment is shrunk to fit.
    const { width, height } = picture;
    const square = label.node == null ? Math.min(width, height) : Math.max(width, height);
    context.drawImage(picture, (width - square) / 2, (height - square) / 2, square, square, left + 1, top + 1, inner, inner);
  }

  #draw() {
    const { canvas, level, place } = this;
    const { x, y, width } = this.zoom.box;
    const size = width / this.#map.sides[level];
    Object.assign(canvas, { width: canvas.clientWidth * devicePixelRatio, height: canvas.clientHeight * devicePixelRatio });
    const context = canvas.getContext("2d");
    context.scale(devicePixelRatio, devicePixelRatio);
    context.imageSmoothingQuality = "medium";
    for (const cell of this.#visibleCells(level, size)) this.#drawCell(context, cell, size);

    const heat = this.heat && this.#fetched(`${level}/heat`, this.heat, (rows) => paintHeat(new OffscreenCanvas(1, 1), rows));
    if (heat) {
      context.drawImage(heat, x, y, width, width);
      // Empty places would be the brightest on a light page.
      Object.assign(context, { globalCompositeOperation: "destination-over", fillStyle: "#131417" }).fillRect(x, y, width, width);
      context.globalCompositeOperation = "source-over";
    }
    if (place) {
      const side = width / this.#map.sides[place.level];
      for (const [lineWidth, strokeStyle] of [[7, "#fff"], [4, getComputedStyle(canvas).color]]) {
        Object.assign(context, { lineWidth, strokeStyle }).strokeRect(x + place.x * side, y + place.y * side, side, side);
      }
    }
    this.onDraw(level);
  }
}
