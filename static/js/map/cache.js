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
    const entry = this.#entries.get(key) ?? { isStale: true };
    if (entry.isStale && this.#underway < MOST_AT_ONCE) this.#request(entry, fetchValue);
    this.#entries.delete(key);
    this.#entries.set(key, entry);
    if (this.#entries.size > this.size) this.#entries.delete(this.#entries.keys().next().value);
    return entry.value;
  }

  /** Each value is fetched again when it is next asked for, and stands until then. */
  expire() {
    for (const entry of this.#entries.values()) entry.isStale = true;
  }

  #request(entry, fetchValue) {
    entry.isStale = false;
    this.#underway += 1;
    const request = (entry.request = fetchValue());
    request.then((value) => entry.request === request && (entry.value = value)).finally(() => {
      this.#underway -= 1;
      this.onArrival();
    });
  }
}
