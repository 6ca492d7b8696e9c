// Narrowing a view by keyword, text, folder and date: a dialog to set the conditions, and chips that show them.

import { parameter, parameters, setParameters } from "./address.js";
import { everything, get } from "./api.js";
import { ask } from "./asking.js";
import { $, chip, element } from "./dom.js";
import { day } from "./wording.js";

const LISTS = { keywords: (name) => `with ${name}`, without: (name) => `without ${name}` };
const SINGLES = {
  text: (text) => `“${text}” in name or caption`,
  folder: (id, folders) => `in ${folders.find((folder) => folder.id === Number(id))?.root.split(/[\\/]/).at(-1) ?? "a folder that is gone"}`,
  under: (path) => `in ${path}`,
  taken_from: (date) => `from ${day(`${date}T00:00`)}`,
  taken_to: (date) => `to ${day(`${date}T00:00`)}`,
  untagged: () => "no keywords",
  unchecked: () => "unchecked keywords",
};

const entries = (fields, valueOf) => Object.keys(fields).map((name) => [name, valueOf(name)]);
/** A condition that is not set is left out. */
const filterOf = (listOf, valueOf) => Object.fromEntries([...entries(LISTS, listOf), ...entries(SINGLES, valueOf).filter(([, value]) => value)]);
let shown;

export const filterInAddress = () => filterOf(parameters, parameter);
/** The conditions of this page, which whatever starts from it keeps. */
export const filterOnShow = () => shown ?? filterInAddress();
export const isNarrowed = (filter) => Object.values(filter).flat().length > 0;

/** Put a filter in the address, unless the server refuses it. */
export async function narrowAddress(filter) {
  await get("images", { ...filter, limit: 0 });
  setParameters({ ...Object.fromEntries(entries(SINGLES, () => null)), ...filter, at: null });
}

async function suggestSubfolders(form) {
  const folders = [...form.folder.options].map(({ value }) => value).filter((id) => id && [id, ""].includes(form.folder.value));
  const under = form.under.value.replace(/[^/]*$/, "");
  const found = await Promise.all(folders.map((id) => everything(`folders/${id}/subfolders`, { under }).catch(() => [])));
  $("subfolders").replaceChildren(...found.flat().map(({ path }) => element("option", { value: `${path}/` })));
}

async function offerFolders(form) {
  const [folders, chosen] = [await everything("folders"), form.folder.value];
  form.folder.replaceChildren(new Option("Any", ""), ...folders.map(({ id, root }) => new Option(root, id, false, String(id) === chosen)));
  form.folder.closest("label").hidden = folders.length < 2;
  await suggestSubfolders(form);
}

async function askFilter(filter, use) {
  const form = $("narrowing").querySelector("form");
  form.reset();
  form.folder.replaceChildren(new Option("Any", filter.folder ?? ""));
  for (const [name, value] of entries(SINGLES, (single) => filter[single])) {
    if (value) form[name][form[name].type === "checkbox" ? "checked" : "value"] = value;
  }
  form.under.oninput = form.folder.onchange = () => suggestSubfolders(form);
  offerFolders(form);
  await ask($("narrowing"), null, (answer) => {
    const given = (name) => answer.get(name)?.trim();
    return use(filterOf((name) => [...new Set([...filter[name], given(name)])].filter(Boolean), given));
  });
}

/** Show a filter's conditions. onChange gets the new filter, and refuses it by throwing. Without it, they are fixed. */
export async function showFilter(given, onChange) {
  const filter = (shown = filterOf((name) => given[name], (name) => given[name]));
  const change = async (changed) => {
    await onChange(changed);
    if (shown === filter) await showFilter(changed, onChange);
  };
  $("narrow").onclick = () => askFilter(filter, change);
  const folders = filter.folder ? await everything("folders") : [];
  if (shown !== filter) return;
  const condition = (words, name, rest) =>
    chip(words, `Drop the condition “${words}”`, onChange && (() => change({ ...filter, [name]: rest })));
  $("conditions").replaceChildren(
    ...Object.entries(SINGLES).filter(([name]) => filter[name]).map(([name, words]) => condition(words(filter[name], folders), name)),
    ...Object.entries(LISTS).flatMap(([name, words]) => filter[name]
      .map((keyword) => condition(words(keyword), name, filter[name].filter((other) => other !== keyword)))),
  );
}
