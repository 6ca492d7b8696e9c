// A query as the server last gave it, and the marks that are on their way there.

import { getInTurn, send } from "../api.js";
import { Pending } from "../changes.js";

/** A picture in a list stands for its near-duplicates too. */
export const imagesOf = (items) => items.flatMap(({ image, duplicates = [] }) => [image, ...duplicates]);

export const hasChances = ({ options, found, current }) => options.method === "refined" && Boolean(found.length || current.remaining);

export class StoredQuery {
  state = null;
  #marks = new Map();
  /** The server knows a marked segment by the box around it. */
  #segmentBoxes = new Map();
  #onChange;
  #pending = new Pending(() => this.#onChange());

  constructor(id, onChange) {
    this.id = id;
    this.path = `queries/${encodeURIComponent(id)}`;
    this.#onChange = onChange;
  }

  #take(state) {
    this.state = state;
    this.#marks = new Map([...state.rejected.map((image) => [image, false]), ...state.found.map((image) => [image, true])]);
    this.#onChange();
  }

  async load() {
    this.#take(await getInTurn(this.path));
  }

  /** Every write on a query answers with the query's new state. */
  async write(method, below, body) {
    const answer = await send(method, this.path + below, body);
    this.#take(answer.state ?? answer);
    return answer;
  }

  /** Mark whole pictures, or one part of a picture: {box} or {node}. */
  mark(images, relevant, part) {
    const storing = this.write("POST", "/marks", { marks: images.map((image) => ({ image, relevant, ...part })) });
    if (!part) return this.#pending.during(images, relevant, storing);
    const before = this.#partsOf(images[0]).map(JSON.stringify);
    return storing.then((answer) => {
      const made = this.#partsOf(images[0]).find((mark) => !before.includes(JSON.stringify(mark)));
      if (made) this.#segmentBoxes.set(`${images[0]} ${part.node}`, made.box);
      return answer;
    });
  }

  #partsOf(image) {
    return this.state.marks.filter((mark) => mark.image === image && mark.box);
  }

  /** True, false or null, for a picture or for one part of it. */
  markOf = ({ image }, part) => {
    if (!part) return this.#pending.has(image) ? this.#pending.get(image) : (this.#marks.get(image) ?? null);
    const box = part.box ?? this.#segmentBoxes.get(`${image} ${part.node}`);
    return this.#partsOf(image).find((mark) => String(mark.box) === String(box))?.relevant ?? null;
  };

  isPending = ({ image }) => this.#pending.has(image);

  /** The box around the part of a picture that was marked relevant. */
  boxOf = ({ image }) => this.#partsOf(image).find(({ relevant }) => relevant)?.box;
}
