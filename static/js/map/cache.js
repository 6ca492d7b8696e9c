// What has been fetched for the map, of which only the most recently used is kept.

export class Cache {
  #entries = new Map();

  constructor(size, onArrival) {
    this.size = size;
    this.onArrival = onArrival;
  }

  /** The value if it has arrived. Otherwise it is fetched, once. */
  get(key, fetchValue) {
    const entry = this.#entries.get(key) ?? this.#request(fetchValue);
    this.#entries.delete(key);
    this.#entries.set(key, entry);
    if (this.#entries.size > this.size) this.#entries.delete(this.#entries.keys().next().value);
    return entry.value;
  }

  #request(fetchValue) {
    const entry = {};
    fetchValue().then((value) => {
      entry.value = value;
      this.onArrival();
    });
    return entry;
  }
}
