// The one search field. A text can name a keyword, describe what pictures show, or be in a file's name or caption.

import { link } from "./address.js";
import { complete } from "./completing.js";
import { $, element } from "./dom.js";
import { filterOnShow } from "./narrowing.js";
import { startQuery } from "./starting.js";
import { currentStatus } from "./status.js";
import { similarKeywords } from "./tagging.js";
import { number } from "./wording.js";

/** "red boat; beach -people" has two wanted phrases and an unwanted one. */
export function phrasesOf(text) {
  const phrases = text.split(/;|\s(?=-\p{L})/u).map((phrase) => phrase.trim()).filter((phrase) => phrase && phrase !== "-");
  return {
    words: phrases.filter((phrase) => !phrase.startsWith("-")),
    unwanted: phrases.filter((phrase) => phrase.startsWith("-")).map((phrase) => phrase.slice(1).trim()),
  };
}

const looksLikeFileName = (text) => /^\S*(_\S|\.\w{3,4}$|\d{3})\S*$/.test(text);

/** What the text may mean. Enter takes the first. */
async function meanings(text) {
  const [status, keywords] = await Promise.all([currentStatus(), similarKeywords(text)]);
  // The page's conditions stay, but for an earlier text, which this one replaces.
  const filter = { ...filterOnShow(), text: undefined };
  const open = (page, parameters) => () => location.assign(link(page, { ...filter, ...parameters }));
  const quoted = (words) => element("span", {}, words, " ", element("strong", {}, text));
  const keyword = ({ name, images }) => ({ icon: "tag", label: name, note: number(images), choose: open("keyword", { name }) });
  const phrases = phrasesOf(text);
  const described = status.words && phrases.words.length > 0 && { icon: "spot", label: quoted("Pictures that show"), choose: () => startQuery({ ...phrases, filter }) };
  const named = { icon: "text", label: quoted("File names and captions with"), choose: open("./", { text }) };
  const missing = !status.words && { icon: "spot", label: "Searching by what pictures show is off", note: "See why", choose: () => location.assign("folders") };
  return [
    ...keywords.filter(({ exact }) => exact).map(keyword),
    ...(looksLikeFileName(text) ? [named, described] : [described, named]),
    ...keywords.filter(({ exact }) => !exact).map(keyword),
    missing,
  ].filter(Boolean);
}

export function listenToSearch() {
  complete("#start input", meanings);
  $("start").addEventListener("submit", async (event) => {
    event.preventDefault();
    const text = $("start").words.value.trim();
    if (text) await (await meanings(text))[0].choose();
  });
  $("start").addEventListener("keydown", ({ key }) => key === "Escape" && ($("grid")?.checkVisibility() ? $("grid") : $("main")).focus());
}
