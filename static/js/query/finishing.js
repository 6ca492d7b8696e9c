// What a query has found becomes a keyword or an export.

import { link } from "../address.js";
import { Refusal } from "../api.js";
import { ask } from "../asking.js";
import { announce } from "../changes.js";
import { $, element } from "../dom.js";
import { exportSelection } from "../exporting.js";
import { pictures } from "../wording.js";
import { firstPhrase } from "./phrases.js";

async function withFound(query) {
  await query.load();
  if (!query.state.found.length) throw new Refusal("Nothing has been found yet. Mark some pictures first.");
  return query.state;
}

/** The dialog opens at once, so that typing is not taken for keys, and names the set when the last marks are in. */
export async function saveFound(query) {
  const { options, saved_as: savedAs } = query.state;
  const form = $("saving").querySelector("form");
  form.reset();
  form.keyword.value = savedAs ?? options.keyword ?? firstPhrase(options) ?? "";
  $("taken-out").hidden = true;
  const named = withFound(query);
  const saving = ask($("saving"), "Save as a keyword", async () => {
    const { found, taken_out: takenOut } = await named;
    const takesOff = !$("taken-out").hidden && form.take_off.checked;
    return query.write("POST", "/save", { keyword: form.keyword.value, images: found, take_off: takesOff ? takenOut : [] });
  });
  form.keyword.select();
  const { found, taken_out: takenOut } = await named.catch((error) => {
    $("saving").close();
    throw error;
  });
  $("saving-title").textContent = `Save ${pictures(found.length)} as a keyword`;
  $("taken-out").lastChild.textContent = `Take it off the ${pictures(takenOut.length)} that you have taken out since`;
  form.keyword.oninput = () => ($("taken-out").hidden = !takenOut.length || form.keyword.value.trim() !== savedAs);
  form.keyword.oninput();
  const answer = await saving;
  if (answer) announce(answer, element("a", { href: link("keyword", { name: query.state.saved_as }) }, "Open"));
}

/** Outlines are of a keyword, so they are on offer once the set has been saved as one. */
export async function exportFound(query) {
  const { found, saved_as: savedAs } = await withFound(query);
  await exportSelection(`Export ${pictures(found.length)}`, { query: query.id }, savedAs ? [savedAs] : []);
}
