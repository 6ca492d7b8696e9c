// The list of queries, the most recently used first.

import { link } from "../address.js";
import { get, uploadUrl, thumbnailUrl } from "../api.js";
import { change, onChange } from "../changes.js";
import { $, element, icon } from "../dom.js";
import { showEmpty } from "../empty.js";
import { startQuery } from "../starting.js";
import { day, number, plural } from "../wording.js";

const PAGE = 48;
let wanted = PAGE;
let listed;

function summaryOf({ id, name, updated, examples, found, current }) {
  const { image, upload } = examples[0] ?? { image: found[0] ?? current.results[0]?.image };
  const cover = upload ? uploadUrl(upload) : image && thumbnailUrl(image);
  return { id, name, cover, count: `${number(found.length)} found`, note: `${plural(current.number, "round")} · ${day(`${updated}Z`)}` };
}

function queryCard({ id, name, cover, count, note }) {
  const remove = () => change("DELETE", `queries/${id}`);
  return element("li", {},
    element("a", { href: link("query", { id }) },
      cover ? element("img", { src: cover, alt: "", loading: "lazy" }) : element("span", { class: "blank" }),
      element("span", { class: "label" }, element("span", { class: "clipped" }, name), element("span", { class: "count" }, count)),
      element("span", { class: "quiet small" }, note)),
    element("button", { class: "square edits", "aria-label": `Delete ${name}`, click: remove }, icon("cross")));
}

async function show() {
  const pages = await Promise.all(Array.from({ length: wanted / PAGE }, (_, page) => get("queries", { limit: PAGE, offset: page * PAGE })));
  const [{ total }, summaries] = [pages[0], pages.flatMap(({ items }) => items.map(summaryOf))];
  if (listed !== JSON.stringify(summaries)) $("cards").replaceChildren(...summaries.map(queryCard));
  listed = JSON.stringify(summaries);
  $("total").textContent = plural(total, "query", "queries");
  $("more").hidden = summaries.length >= total;
  if (total) showEmpty();
  else showEmpty("No queries yet", "Describe something in the field above, or pick a picture in the ", element("a", { href: "./" }, "library"), " and press “More like this”.");
}

$("more").addEventListener("click", () => {
  wanted += PAGE;
  show();
});
$("browse").addEventListener("click", () => startQuery({}));
onChange(show);
show();
