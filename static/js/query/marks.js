// A query's marks. They show at once, and each is stored as it is made.

import { postList } from "../api.js";

const isPart = (mark) => Boolean(mark.box) || mark.node != null;
const samePart = (one, other) => String(one.box ?? one.node) === String(other.box ?? other.node);

export class Marks {
  /** Grows with each change, so that an answer which was overtaken by one can be told. */
  revision = 0;
  #byImage = new Map();

  constructor(query) {
    this.query = query;
  }

  /** Take the server's word for the marks. */
  load(marks) {
    const ofImages = marks.filter(({ image }) => image).map(({ image, relevant, box }) => ({ image, relevant, box }));
    this.#byImage = Map.groupBy(ofImages, ({ image }) => image);
  }

  #of(image) {
    return this.#byImage.get(image) ?? [];
  }

  /** True, false or null: for one part, or else for the picture, which is relevant if any part is. */
  markOf = ({ image }, part) => {
    const marks = this.#of(image);
    if (part) return marks.find((mark) => samePart(mark, part))?.relevant ?? null;
    return marks.some((mark) => mark.relevant) || (marks.some((mark) => !isPart(mark)) ? false : null);
  };

  /** The box around the part of a picture that was marked relevant. */
  boxOf({ image }) {
    return this.#of(image).find((mark) => mark.relevant && mark.box)?.box;
  }

  get found() {
    return [...this.#byImage.keys()].filter((image) => this.markOf({ image }));
  }

  /** Mark whole pictures, or one part of a picture. Returns a promise of storing it, and a way to take it back. */
  set(images, relevant, part) {
    const before = new Map(images.map((image) => [image, this.#of(image)]));
    // A no on a part leaves a yes on the whole picture standing; any other mark on the whole gives way.
    const kept = (mark) => part && !samePart(mark, part) && (isPart(mark) || (mark.relevant && !relevant));
    const after = images.map((image) => [image, [...this.#of(image).filter(kept), ...(relevant === null ? [] : [{ image, relevant, ...part }])]]);
    return { stored: this.#replace(new Map(after)), takeBack: () => this.#replace(before) };
  }

  /** Note marks that the server has made itself. */
  assume(images, relevant) {
    for (const image of images) this.#byImage.set(image, [...this.#of(image), { image, relevant }]);
    this.revision += 1;
  }

  #replace(changes) {
    const marks = [...changes].flatMap(([image, marked]) => [{ image, relevant: null }, ...marked]);
    changes.forEach((marked, image) => this.#byImage.set(image, marked));
    this.revision += 1;
    return postList(`queries/${this.query}/marks`, "marks", marks);
  }
}
