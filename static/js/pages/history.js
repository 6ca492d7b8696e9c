// Every change, the newest first, each with a button that undoes or redoes it.

import { link, parameter, setParameters } from "../address.js";
import { get, post, Refusal } from "../api.js";
import { onChange, redraw } from "../changes.js";
import { $, element } from "../dom.js";
import { day, number, plural } from "../wording.js";

const PAGE = 100;
let limit = PAGE;
/** What the latest press of a button has to say beyond the list itself: {id, text, refused}. */
let outcome = {};

async function reverse({ id, undone }) {
  try {
    const { kept } = await post(link(`history/${undone ? "redo" : "undo"}`, { change: id }));
    outcome = { id, text: kept && `${number(kept)} had been changed since, and stayed so.` };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    outcome = { id, text: error.message, refused: true };
  }
  await redraw("undo");
}

function row(change) {
  const { id, summary, made, query, undone } = change;
  const time = new Date(`${made}Z`).toLocaleTimeString("en-GB", { timeStyle: "short" });
  const verb = undone ? "Redo" : "Undo";
  return element("li", {}, element("time", { class: "count", datetime: `${made}Z` }, time),
    element("span", { class: undone && "undone" }, query ? element("a", { href: link("query", { id: query }) }, summary) : summary),
    element("button", { id: `change-${id}`, class: "edits", "aria-label": `${verb}: ${summary}`, click: () => reverse(change) }, verb),
    outcome.id === id && outcome.text ? element("p", { class: `small ${outcome.refused ? "error" : "quiet"}`, role: "alert" }, outcome.text) : null);
}

async function show() {
  const inQueries = $("in-queries").checked;
  const offsets = Array.from({ length: limit / PAGE }, (_, page) => page * PAGE);
  const pages = await Promise.all(offsets.map((offset) => get("history", { limit: PAGE, offset, in_queries: inQueries })));
  if (inQueries !== $("in-queries").checked) return;
  const [{ total }, focused] = [pages[0], document.activeElement.id];
  const days = Map.groupBy(pages.flatMap(({ items }) => items), ({ made }) => day(`${made}Z`));
  $("changes").replaceChildren(...[...days].flatMap(([date, changes]) => [element("li", {}, element("h2", {}, date)), ...changes.map(row)]));
  if (focused) $(focused)?.focus({ preventScroll: true });
  $("summary").textContent = total
    ? `${plural(total, "change")}. Undoing one never erases what was done after it.`
    : "Nothing has been changed yet. Each tag, mark, renaming and deletion will be listed here, and can be undone.";
  $("more").hidden = total <= limit;
}

$("in-queries").checked = parameter("in_queries") !== "false";
$("in-queries").addEventListener("change", () => {
  setParameters({ in_queries: $("in-queries").checked ? null : false });
  show();
});
$("more").addEventListener("click", () => {
  limit += PAGE;
  show();
});
onChange(show);
show();
