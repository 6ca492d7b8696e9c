// The library's folders, the files that could not be read, and search by words.

import { link } from "../address.js";
import { everything, get, post } from "../api.js";
import { confirmed } from "../asking.js";
import { $, element } from "../dom.js";
import { followStatus, onStatus, progressText } from "../status.js";
import { number, pictures } from "../wording.js";

const PAGE = 200;
let listed;

const row = (...cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));

function folderRow({ id, root, online, pictures: count }) {
  const state = online ? "Online" : element("span", { class: "error" }, "Offline");
  return row(element("a", { href: link("./", { folder: id }) }, root), number(count), state);
}

async function showProblems(offset) {
  const { total, items } = await get("problems", { limit: PAGE, offset });
  if (!offset) $("problems").replaceChildren();
  $("problems").append(...items.map(({ path, folder, reason }) =>
    row(element("span", { title: folder }, path || folder), reason)));
  $("problems").closest("table").hidden = !total;
  $("no-problems").hidden = total > 0;
  $("more").hidden = $("problems").children.length >= total;
}

async function show({ images, profile, progress, error, offline, problems, words }) {
  $("summary").textContent = `${pictures(images)} with the ${profile} profile. ${progress ? `${progressText(progress)}.` : "Nothing is being indexed."}`;
  Object.assign($("error"), { hidden: !error, textContent: error });
  $("offline").hidden = !offline.length;
  $("words-off").hidden = words;
  $("words-on").hidden = !words;
  for (const button of [$("rescan"), $("add-words")]) if (button) button.disabled = Boolean(progress);
  const state = String([images, offline, problems]);
  if (state === listed) return;
  listed = state;
  showProblems(0);
  $("folders").replaceChildren(...(await everything("folders")).map(folderRow));
}

async function addWords() {
  const cost = "This downloads a model of about 800 MB once, and reads every picture again in the background. You can go on working.";
  if (await confirmed("Turn on search by words?", cost, "Download")) await post("words").then(followStatus);
}

$("rescan")?.addEventListener("click", () => post("rescan").then(followStatus));
$("add-words")?.addEventListener("click", addWords);
$("more").addEventListener("click", () => showProblems($("problems").children.length));
onStatus(show);
