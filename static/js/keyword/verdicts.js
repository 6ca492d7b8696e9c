// Yes and no on a keyword's page: on segments, and on suggestions. Each is stored at once.

import { get, post } from "../api.js";
import { undoEdit } from "../tagging.js";
import { undoable } from "../undo.js";

/** Verdicts on the segments of items from the focus calls. Items are brought up to date in place. */
export class SegmentVerdicts {
  constructor(subject, onChange) {
    this.subject = subject;
    this.onChange = onChange;
  }

  /** The verdict that all these segments share, if any. */
  on({ verdicts }, nodes) {
    const given = new Set(nodes.map((node) => verdicts.find((verdict) => verdict.node === node)?.accepted ?? null));
    return given.size === 1 ? [...given][0] : null;
  }

  async give(item, nodes, accepted) {
    const before = Map.groupBy(nodes, (node) => this.on(item, [node]));
    undoable(() => this.#store(item, before));
    await this.#store(item, new Map([[accepted, nodes]]));
  }

  async #store(item, nodesByVerdict) {
    const { keyword } = this.subject();
    for (const [accepted, nodes] of nodesByVerdict) {
      item.verdicts = [...item.verdicts.filter(({ node }) => !nodes.includes(node)), ...nodes.map((node) => ({ node, accepted }))];
      await post("focus/verdicts", { keyword, image: item.image, nodes, accepted });
    }
    // The best segments stay as they were, so that no cut-out changes under the pointer.
    const { leaves } = await get("focus/image", { ...this.subject(), image: item.image });
    item.leaves = leaves;
    this.onChange(item);
  }
}

/** A yes puts the keyword on a picture, and a no is remembered. */
export class SuggestionVerdicts {
  #given = new Map();

  constructor(keyword, onChange) {
    this.keyword = keyword;
    this.onChange = onChange;
  }

  markOf = ({ image }) => this.#given.get(image)?.mark ?? null;

  async mark(items, mark) {
    const before = Map.groupBy(items, this.markOf);
    undoable(() => Promise.all([...before].map(([earlier, some]) => this.#store(some, earlier))));
    await this.#store(items, mark);
  }

  async #store(items, mark) {
    const earlier = new Set(items.map(({ image }) => this.#given.get(image)).filter(Boolean));
    const batch = { mark, images: items.map(({ image }) => image) };
    for (const image of batch.images) this.#given.set(image, batch);
    this.onChange();
    // An edit is undone as a whole, so the other pictures of its batch are stored again.
    for (const other of earlier) {
      await other.edit?.then(undoEdit);
      other.images = other.images.filter((image) => this.#given.get(image) === other);
      await this.#edit(other);
    }
    await this.#edit(batch);
  }

  #edit(batch) {
    const { mark, images } = batch;
    batch.edit = mark === null || !images.length ? null : post(`keywords/${mark ? "add" : "remove"}`, { keyword: this.keyword, images });
    return batch.edit;
  }
}
