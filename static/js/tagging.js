// Putting keywords on pictures and taking them off.

import { link } from "./address.js";
import { everything, getQuietly, post, send } from "./api.js";
import { askText } from "./asking.js";
import { redraw } from "./changes.js";
import { $, element } from "./dom.js";
import { undoable } from "./undo.js";
import { number, pictures } from "./wording.js";

const MOST_OFFERED = 6;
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

const similarKeywords = async (text) => (await getQuietly("keywords/similar", { text, limit: MOST_OFFERED })).items;

/** The existing keyword that a text names, by the server's rules. */
export const namedKeyword = existingKeyword;

/** What a field that takes a keyword offers: existing ones, near misses included. */
export const keywordChoices = async (text, input) =>
  (await similarKeywords(text)).map(({ name, images }) => ({ label: name, note: number(images), choose: () => (input.value = name) }));

export const askKeyword = (title, { label = "Keyword", ...options } = {}) => askText(title, label, { ...options, keywords: true });

async function edit(action, keyword, images, onChange, news) {
  const made = await post(`keywords/${action}`, { keyword, images });
  names = undefined;
  undoable(() => undoEdit(made).then(onChange), ...news(pictures(made.changed)));
  await (onChange ?? redraw)("own");
}

export const addKeyword = (keyword, images, onChange) =>
  edit("add", keyword, images, onChange, (count) => ["Added ", keywordLink(keyword), ` to ${count}.`]);

/** With null for the images, from all of them. */
export const removeKeyword = (keyword, images, onChange) =>
  edit("remove", keyword, images, onChange, (count) => [`Took “${keyword}” off ${count}.`]);
