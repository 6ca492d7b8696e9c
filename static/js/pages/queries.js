// The list of queries, the most recently used first.

import { link } from "../address.js";
import { get, send, uploadUrl, thumbnailUrl } from "../api.js";
import { confirmed } from "../asking.js";
import { card } from "../cards.js";
import { $, element, icon, readOnly } from "../dom.js";
import { showEmpty } from "../empty.js";
import { startQuery } from "../starting.js";
import { day, number, plural } from "../wording.js";

const PAGE = 48;

function queryCard({ id, name, updated, examples, found, current }) {
  const { image, upload } = examples[0] ?? { image: found[0] ?? current.results[0]?.image };
  const cover = upload ? uploadUrl(upload) : image && thumbnailUrl(image);
  const note = `${plural(current.number, "round")} · ${day(`${updated}Z`)}`;
  const item = card(link("query", { id }), cover, name, `${number(found.length)} found`, note);
  async function remove() {
    if (!(await confirmed(`Delete “${name}”?`, "Its rounds and marks go. Keywords and pictures stay.", "Delete"))) return;
    await send("DELETE", `queries/${id}`);
    item.remove();
    await showMore(0);
  }
  if (!readOnly) item.append(element("button", { class: "square", "aria-label": `Delete ${name}`, click: remove }, icon("cross")));
  return item;
}

async function showMore(limit) {
  const { total, items } = await get("queries", { limit, offset: $("cards").children.length });
  $("cards").append(...items.map(queryCard));
  $("total").textContent = plural(total, "query", "queries");
  $("more").hidden = $("cards").children.length >= total;
  if (!total) showEmpty("No queries yet", "Pick a picture in the ", element("a", { href: "./" }, "library"), " and press “More like this”, or drop a picture file here.");
}

$("more").addEventListener("click", () => showMore(PAGE));
$("browse").addEventListener("click", () => startQuery({}));
showMore(PAGE);
