// The list of keywords, with their counts and covers.

import { link, parameter, setParameters } from "../address.js";
import { everything, thumbnailUrl } from "../api.js";
import { card } from "../cards.js";
import { $ } from "../dom.js";
import { showEmpty } from "../empty.js";
import { exportSelection } from "../exporting.js";
import { number, plural } from "../wording.js";

const PAGE = 240;
const MOST_EXPORTED = 200;
const keywords = await everything("keywords");
let matching;

function showMore() {
  const next = matching.slice($("cards").children.length).slice(0, PAGE);
  $("cards").append(...next.map(({ name, images, cover }) => card(link("keyword", { name }), thumbnailUrl(cover), name, number(images))));
  $("more").hidden = $("cards").children.length >= matching.length;
}

function show() {
  const text = $("containing").value.trim().toLowerCase();
  matching = keywords.filter(({ name }) => name.toLowerCase().includes(text));
  if ($("order").value === "name") matching.sort((one, other) => one.name.localeCompare(other.name));
  $("total").textContent = plural(matching.length, "keyword");
  $("export-listed").hidden = !matching.length || matching.length > MOST_EXPORTED;
  $("cards").replaceChildren();
  showMore();
  if (matching.length) showEmpty();
  else if (keywords.length) showEmpty("No keyword has these letters", "Try fewer of them.");
  else showEmpty("No keywords yet", "Find a set of pictures with “More like this”, and save it as a keyword. Keywords in your files appear here by themselves.");
}

$("containing").value = parameter("containing") ?? "";
$("containing").addEventListener("input", () => {
  setParameters({ containing: $("containing").value });
  show();
});
$("containing").addEventListener("keydown", ({ key }) => key === "Enter" && $("cards").querySelector("a")?.click());
$("order").addEventListener("change", show);
$("more").addEventListener("click", showMore);
$("export-listed").addEventListener("click", () =>
  exportSelection(`Export ${plural(matching.length, "keyword")}`, { any_of: matching.map(({ name }) => name) }));
show();
