// Marks that only choose pictures for an action, and are not stored.

import { mostExamples } from "../dom.js";
import { startQuery } from "../starting.js";
import { openViewer } from "../viewer/viewer.js";
import { enableMarking } from "./marking.js";

export class Selection {
  #items = new Map();

  constructor(grid, onChange) {
    this.grid = grid;
    this.onChange = onChange;
    enableMarking(grid, this);
  }

  get items() {
    return [...this.#items.values()];
  }

  get images() {
    return [...this.#items.keys()];
  }

  markOf = (item) => this.#items.has(item.image) || null;

  mark(items, mark) {
    for (const item of items) {
      if (mark) this.#items.set(item.image, item);
      else this.#items.delete(item.image);
    }
    this.grid.refresh();
    this.onChange(this.#items.size);
  }

  /** Drop those that have left the list. `listed` holds its images, or the first of them. */
  keep(listed) {
    const there = new Set([...listed, ...[...this.grid.tiles.values()].map(({ item }) => item.image)]);
    this.mark(this.items.filter(({ image }) => !there.has(image)), null);
  }

  clear() {
    this.mark(this.items, null);
  }

  open(index) {
    openViewer(this.grid, index, { question: "Selected?", markOf: this.markOf, mark: (items, mark) => this.mark(items, mark) });
  }
}

export const findMoreLike = (items) =>
  startQuery({ examples: items.slice(0, mostExamples).map(({ image, node }) => ({ image, node })) });
