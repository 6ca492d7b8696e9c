// Putting keywords on pictures and taking them off.

import { link } from "./address.js";
import { everything, post, send } from "./api.js";
import { $, element } from "./dom.js";
import { undoable } from "./undo.js";
import { pictures } from "./wording.js";

let names;

export const keywordLink = (name) => element("a", { href: link("keyword", { name }) }, name);
export const undoEdit = ({ id }) => send("DELETE", `keywords/edits/${id}`);

/** The library's keywords. They are also offered in every field that takes one. */
export function keywordNames() {
  names ??= everything("keywords").then((keywords) => {
    $("keyword-names").replaceChildren(...keywords.map(({ name }) => element("option", { value: name })));
    return keywords.map(({ name }) => name);
  });
  return names;
}

export async function existingKeyword(text) {
  const key = (name) => name.trim().normalize().toLowerCase();
  return (await keywordNames()).find((name) => key(name) === key(text));
}

async function edit(action, keyword, images, onChange, news) {
  const made = await post(`keywords/${action}`, { keyword, images });
  names = undefined;
  undoable(() => undoEdit(made).then(onChange), ...news(pictures(made.changed)));
  await onChange?.();
}

export const addKeyword = (keyword, images, onChange) =>
  edit("add", keyword, images, onChange, (count) => ["Added ", keywordLink(keyword), ` to ${count}.`]);

/** With null for the images, from all of them. */
export const removeKeyword = (keyword, images, onChange) =>
  edit("remove", keyword, images, onChange, (count) => [`Took “${keyword}” off ${count}.`]);
