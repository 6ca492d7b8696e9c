// What a page shows lives in its address, so that reloading, going back and sharing a link all work.
// Every page lies at the same depth, which keeps relative links right under any sub-path.

/** A relative link. Lists repeat their name, and empty values are left out. */
export function link(path, parameters = {}) {
  const query = new URLSearchParams();
  for (const [name, values] of Object.entries(parameters)) {
    for (const value of [values].flat()) if (value != null && value !== "") query.append(name, value);
  }
  return query.size ? `${path}?${query}` : path;
}

export const parameter = (name) => new URLSearchParams(location.search).get(name);
export const parameters = (name) => new URLSearchParams(location.search).getAll(name);

export function setParameters(changes) {
  const names = [...new URLSearchParams(location.search).keys()];
  const kept = Object.fromEntries(names.map((name) => [name, parameters(name)]));
  history.replaceState(history.state, "", link(location.pathname, { ...kept, ...changes }));
}
