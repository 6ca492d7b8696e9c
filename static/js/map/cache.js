// What has been fetched for the map, of which only the most recently used is kept.

/** Fetches beyond these wait to be asked for again, so nothing is fetched for a view that has been left. */
const MOST_AT_ONCE = 48;

export class Cache {
  #entries = new Map();
  #underway = 0;

  constructor(size, onArrival) {
    this.size = size;
    this.onArrival = onArrival;
  }

  /** The value if it has arrived. Otherwise it is fetched, once. */
  get(key, fetchValue) {
    const entry = this.#entries.get(key) ?? (this.#underway < MOST_AT_ONCE && this.#request(fetchValue));
    if (!entry) return undefined;
    this.#entries.delete(key);
    this.#entries.set(key, entry);
    if (this.#entries.size > this.size) this.#entries.delete(this.#entries.keys().next().value);
    return entry.value;
  }

  #request(fetchValue) {
    const entry = {};
    this.#underway += 1;
    fetchValue().then((value) => (entry.value = value)).finally(() => {
      this.#underway -= 1;
      this.onArrival();
    });
    return entry;
  }
}
