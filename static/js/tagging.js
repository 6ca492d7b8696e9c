// Putting keywords on pictures and taking them off. Only the server compares names.

import { link } from "./address.js";
import { getQuietly } from "./api.js";
import { askText } from "./asking.js";
import { change } from "./changes.js";
import { element } from "./dom.js";
import { number } from "./wording.js";

const MOST_OFFERED = 6;

export const keywordLink = (name) => element("a", { href: link("keyword", { name }) }, name);

/** The keyword that a text names, if any, is `exact`. Beginnings and near misses follow. */
export const similarKeywords = async (text) => (await getQuietly("keywords/similar", { text, limit: MOST_OFFERED })).items;

/** What a field that takes a keyword offers. */
export const keywordChoices = async (text, input) =>
  (await similarKeywords(text)).map(({ name, images }) => ({ label: name, icon: "tag", note: number(images), choose: () => (input.value = name) }));

export const askKeyword = (title, { label = "Keyword", ...options } = {}) => askText(title, label, { ...options, keywords: true });

export const addKeyword = (keyword, images) => change("POST", "keywords/add", { keyword, images });

/** With null for the images, from all of them. It passes no judgement, so they may be suggested again. */
export const removeKeyword = (keyword, images) => change("POST", "keywords/remove", { keyword, images, reject: false });
