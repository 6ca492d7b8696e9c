// Renaming, moving and merging keywords. The server says when a name is taken.

import { Refusal } from "./api.js";
import { confirmed } from "./asking.js";
import { change } from "./changes.js";
import { askKeyword } from "./tagging.js";

/** Asks before it merges. Resolves to the server's answer, or to null. */
export async function renameTo(keyword, name, write = (body) => change("POST", "keywords/rename", body)) {
  try {
    return await write({ keyword, name, merge: false });
  } catch (error) {
    if (!(error instanceof Refusal && error.status === 409)) throw error;
    const agreed = await confirmed(`Merge “${keyword}”?`, `${error.message} It would get the pictures of “${keyword}”.`, "Merge");
    return agreed ? write({ keyword, name }) : null;
  }
}

/** `write(body)` sends it, for a page that must not draw the old name again. */
export const askNewName = (keyword, write) => askKeyword(`Rename “${keyword}”`, {
  label: "A new name, a path such as Animals|cat, or a keyword to merge it into",
  action: "Rename",
  value: keyword,
  use: (name) => renameTo(keyword, name, write),
});
