// Every way to start a query ends here.

import { link } from "./address.js";
import { post } from "./api.js";
import { filterOnShow } from "./narrowing.js";

let starting = false;

/** Go to a new query, which is narrowed like the page that it starts from. */
export async function startQuery(body) {
  if (starting) return;
  starting = true;
  try {
    const { id } = await post("queries", { filter: filterOnShow(), ...body });
    location.assign(link("query", { id }));
  } finally {
    starting = false;
  }
}

/** Set on a query's page, where uploads join that query instead of starting another. */
export let joinQuery = null;

export function takeUploads(join) {
  joinQuery = join;
}

export const useUploads = (examples) => (joinQuery ? joinQuery(examples) : startQuery({ examples }));
