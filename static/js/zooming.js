// Zooming and panning a rectangle inside an element, for the viewer and the map.

import { clamp } from "./dom.js";

export class Zoom {
  /** 1 shows the whole rectangle. */
  scale = 1;
  least = 1;
  most = 16;
  aspect = 1;
  /** The point of the rectangle, in fractions, that lies at the element's centre. */
  centre = [0.5, 0.5];
  #fingers = new Map();

  constructor(node, onChange) {
    this.node = node;
    this.onChange = onChange;
    new ResizeObserver(() => this.pan(0, 0)).observe(node);
    node.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.by(Math.exp(-event.deltaY * (event.ctrlKey ? 0.01 : 0.002)), event);
    }, { passive: false });
    node.addEventListener("pointerdown", (event) => this.#fingers.set(event.pointerId, event));
    node.addEventListener("pointermove", (event) => this.#pinch(event));
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, (event) => this.#fingers.delete(event.pointerId));
  }

  get pinching() {
    return this.#fingers.size > 1;
  }

  /** Where the rectangle lies in the element. */
  get box() {
    const { clientWidth, clientHeight } = this.node;
    const width = this.scale * Math.min(clientWidth, clientHeight * this.aspect);
    const height = width / this.aspect;
    return { x: clientWidth / 2 - this.centre[0] * width, y: clientHeight / 2 - this.centre[1] * height, width, height };
  }

  /** The point of the rectangle under a pointer, in fractions. */
  at({ clientX, clientY }) {
    const { left, top } = this.node.getBoundingClientRect();
    const { x, y, width, height } = this.box;
    return [(clientX - left - x) / width, (clientY - top - y) / height];
  }

  show(scale, centre = this.centre) {
    this.scale = clamp(scale, this.least, this.most);
    this.centre = centre;
    this.pan(0, 0);
  }

  /** Zoom about a pointer, or else about the centre. */
  by(factor, pointer) {
    const fixed = pointer ? this.at(pointer) : this.centre;
    const change = clamp(this.scale * factor, this.least, this.most) / this.scale;
    this.show(this.scale * change, this.centre.map((middle, axis) => fixed[axis] + (middle - fixed[axis]) / change));
  }

  /** Move by some pixels, but never so far that an edge comes into the element. */
  pan(right, down) {
    const { width, height } = this.box;
    if (!width) return;
    const moved = (middle, pixels, size, room) => {
      const margin = Math.min(0.5, room / size / 2);
      return clamp(middle - pixels / size, margin, 1 - margin);
    };
    this.centre = [
      moved(this.centre[0], right, width, this.node.clientWidth),
      moved(this.centre[1], down, height, this.node.clientHeight),
    ];
    this.onChange();
  }

  #pinch(event) {
    const before = this.#fingers.get(event.pointerId);
    if (!before) return;
    this.#fingers.set(event.pointerId, event);
    const other = [...this.#fingers.values()].find((finger) => finger !== event);
    if (!other) return;
    const apart = (finger) => Math.hypot(finger.clientX - other.clientX, finger.clientY - other.clientY) || 1;
    this.by(apart(event) / apart(before), other);
    this.pan((event.clientX - before.clientX) / 2, (event.clientY - before.clientY) / 2);
  }

  /** Follow a press. It is a click unless it moves; by default a drag pans. A second finger calls it off. */
  follow(down, { onClick, onDrop, onCancel, onDrag = (event, last) => this.pan(event.clientX - last.clientX, event.clientY - last.clientY) }) {
    if (this.pinching) return;
    const press = new AbortController();
    const cancel = () => {
      press.abort();
      onCancel?.();
    };
    let last = down;
    addEventListener("pointercancel", cancel, press);
    addEventListener("pointerdown", (event) => event !== down && cancel(), press);
    addEventListener("pointermove", (event) => {
      if (last === down && Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) < 5) return;
      onDrag(event, last);
      last = event;
    }, press);
    addEventListener("pointerup", () => {
      press.abort();
      if (last === down) onClick(down);
      else onDrop?.();
    }, press);
  }
}
