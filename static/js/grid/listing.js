// A long list that is fetched in blocks as they are needed.

export const BLOCK = 200;
const KEPT_BLOCKS = 60;

export class Listing {
  total = 0;
  #source;
  #requests = new Map();
  #blocks = new Map();

  /** @param source (offset, limit) => a promise of {total, items} */
  constructor(source) {
    this.#source = source;
  }

  static of(items) {
    return new Listing(async (offset, limit) => ({ total: items.length, items: items.slice(offset, offset + limit) }));
  }

  /** A block's items, if they have arrived. */
  block(number) {
    return this.#blocks.get(number);
  }

  fetch(number) {
    if (!this.#requests.has(number)) this.#requests.set(number, this.#request(number));
    return this.#requests.get(number);
  }

  async #request(number) {
    const { total, items } = await this.#source(number * BLOCK, BLOCK).catch((error) => {
      this.#requests.delete(number);
      throw error;
    });
    this.total = total;
    this.#blocks.set(number, items);
    if (this.#blocks.size > KEPT_BLOCKS) {
      const [oldest] = this.#blocks.keys();
      this.#blocks.delete(oldest);
      this.#requests.delete(oldest);
    }
    return items;
  }

  async item(index) {
    return (await this.fetch(Math.floor(index / BLOCK)))[index % BLOCK];
  }

  /** The items between two indices, both included, given in either order. */
  async between(one, other) {
    const items = [];
    for (let index = Math.min(one, other); index <= Math.max(one, other); index += 1) items.push(await this.item(index));
    return items.filter(Boolean);
  }
}
