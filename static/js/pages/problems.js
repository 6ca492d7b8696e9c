// The files that could not be read, each with the reason.

import { get, post } from "../api.js";
import { $, element, tableRow } from "../dom.js";
import { followStatus, onStatus } from "../status.js";
import { plural } from "../wording.js";

const PAGE = 200;
let listed;

async function showFrom(offset) {
  const { total, items } = await get("problems", { limit: PAGE, offset });
  if (!offset) $("problems").replaceChildren();
  $("problems").append(...items.map(({ path, folder, reason }) =>
    tableRow(element("div", {}, path, element("p", { class: "quiet small" }, folder)), reason)));
  $("problems").closest("table").hidden = !total;
  $("total").textContent = total ? `${plural(total, "file")} could not be read` : "Every file could be read";
  $("summary").textContent = total
    ? "They are left as they are, and hold up nothing else. A file that changes is read again by itself."
    : "A file that cannot be read is listed here with the reason.";
  $("more").hidden = $("problems").children.length >= total;
}

$("rescan").addEventListener("click", () => post("rescan").then(followStatus));
$("more").addEventListener("click", () => showFrom($("problems").children.length));
onStatus(({ problems, progress }) => {
  Object.assign($("rescan"), { hidden: !problems, disabled: Boolean(progress) });
  const state = String([problems, !progress]);
  if (state !== listed) showFrom(0);
  listed = state;
});
