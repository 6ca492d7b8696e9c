// The library's folders, how indexing goes, and search by words.

import { link } from "../address.js";
import { everything, post } from "../api.js";
import { onChange } from "../changes.js";
import { $, element, tableRow } from "../dom.js";
import { drawBar, followStatus, onStatus, progressText } from "../status.js";
import { number, pictures, plural } from "../wording.js";

function folderRow({ id, root, online, pictures: count, skipped = {} }) {
  const kinds = Object.entries(skipped).sort(([, one], [, other]) => other - one).map(([ending, files]) => `${number(files)} ${ending || "with no extension"}`);
  const name = element("div", {}, element("a", { href: link("./", { folder: id }) }, root),
    kinds.length > 0 && element("p", { class: "quiet small" }, `Passed over: ${kinds.join(", ")}`));
  return tableRow(name, number(count), online ? "Online" : element("span", { class: "error" }, "Offline"));
}

const listFolders = async () => $("folders").replaceChildren(...(await everything("folders")).map(folderRow));

function stateOfWords({ images, words, words_images: covered, words_error: error, progress }) {
  if (progress?.unit === "bytes") return `${progressText(progress)}. Everything else works meanwhile.`;
  if (words && covered >= images) return "On. Describe what you are looking for in the field at the top.";
  if (words) return `On for ${number(covered)} of ${pictures(images)}${progress ? " so far" : ""}. Words do not find the others yet.`;
  if (error) return "Missing. Everything else works.";
  return "Off. With it, a query can start from a description, such as “a red boat on a beach”, and finds more. It downloads a model of 1.5 GB once, and looks at every picture again while you go on working.";
}

function show(status) {
  const { images, profile, progress, error, offline, problems, words, words_images: covered, words_error: wordsError } = status;
  $("summary").textContent = `${pictures(images)} with the ${profile} profile. ${progress ? `${progressText(progress)}.` : "Nothing is being indexed."}`;
  Object.assign($("error"), { hidden: !error, textContent: error });
  drawBar($("indexing"), progress);
  $("offline").hidden = !offline.length;
  $("words").textContent = stateOfWords(status);
  Object.assign($("words-error"), { hidden: !wordsError, textContent: wordsError });
  $("add-words").hidden = words && covered >= images;
  $("add-words").firstChild.textContent = wordsError ? "Try again" : words ? "Do the rest" : "Download and turn on";
  $("rescan").disabled = $("add-words").disabled = Boolean(progress);
  $("problems").textContent = problems ? `${plural(problems, "file")} could not be read` : "Every file could be read";
}

$("rescan").addEventListener("click", () => post("rescan").then(followStatus));
$("add-words").addEventListener("click", () => post("words").then(followStatus));
onStatus(show);
onChange(listFolders);
listFolders();
