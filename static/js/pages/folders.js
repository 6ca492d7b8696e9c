// The library's folders, how indexing goes, and search by words.

import { link } from "../address.js";
import { everything, post } from "../api.js";
import { confirmed } from "../asking.js";
import { $, element, tableRow } from "../dom.js";
import { drawBar, followStatus, onStatus, progressText } from "../status.js";
import { number, pictures, plural } from "../wording.js";

let listed;

function folderRow({ id, root, online, pictures: count }) {
  const state = online ? "Online" : element("span", { class: "error" }, "Offline");
  return tableRow(element("a", { href: link("./", { folder: id }) }, root), number(count), state);
}

async function show({ images, profile, progress, error, offline, problems, words }) {
  $("summary").textContent = `${pictures(images)} with the ${profile} profile. ${progress ? `${progressText(progress)}.` : "Nothing is being indexed."}`;
  Object.assign($("error"), { hidden: !error, textContent: error });
  drawBar($("indexing"), progress);
  $("offline").hidden = !offline.length;
  $("words-off").hidden = words;
  $("words-on").hidden = !words;
  for (const button of [$("rescan"), $("add-words")]) if (button) button.disabled = Boolean(progress);
  const state = String([images, offline, problems]);
  if (state === listed) return;
  listed = state;
  $("problems").textContent = problems ? `${plural(problems, "file")} could not be read` : "Every file could be read";
  $("folders").replaceChildren(...(await everything("folders")).map(folderRow));
}

async function addWords() {
  const cost = "This downloads a model of about 800 MB once, and reads every picture again in the background. You can go on working.";
  if (await confirmed("Turn on search by words?", cost, "Download")) await post("words").then(followStatus);
}

$("rescan")?.addEventListener("click", () => post("rescan").then(followStatus));
$("add-words")?.addEventListener("click", addWords);
onStatus(show);
