// A query's words: those that are wanted, those that are not, and the ones that its marks suggest.

import { $, chip, element, icon, locked } from "../dom.js";
import { phrasesOf } from "../searching.js";
import { onStatus } from "../status.js";

const wordsOf = ({ words }) => [words ?? []].flat();

/** `use` gets changed options. */
export function drawPhrases(options, guesses, use) {
  const [words, unwanted] = [wordsOf(options), options.unwanted ?? []];
  const phrase = (label, text, changes) => chip(label, `Drop “${text}”`, !locked && (() => use(changes)));
  const others = (phrases, text) => phrases.filter((other) => other !== text);
  const guess = ({ words: text }) => element("li", { class: "steers" }, element("button",
    { class: "chip guess", title: "A guess from your marks. Add it to the query", click: () => use({ words: [...words, text] }) }, icon("plus"), `${text}?`));
  $("phrases").replaceChildren(
    ...words.map((text) => phrase(text, text, { words: others(words, text) })),
    ...unwanted.map((text) => phrase(`not ${text}`, text, { unwanted: others(unwanted, text) })),
    ...guesses.filter(({ words: text }) => !words.includes(text)).map(guess),
  );
  $("add-words").onsubmit = async (event) => {
    event.preventDefault();
    const added = phrasesOf($("add-words").words.value);
    await use({ words: [...new Set([...words, ...added.words])], unwanted: [...new Set([...unwanted, ...added.unwanted])] });
    $("add-words").reset();
    $("grid").focus();
  };
}

export const firstPhrase = (options) => wordsOf(options)[0];

onStatus(({ words }) => ($("add-words").hidden = !words));
