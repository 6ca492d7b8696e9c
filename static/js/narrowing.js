// Narrowing a view by folder, keyword and date: a dialog to set the conditions, and chips that show them.

import { parameter, parameters, setParameters } from "./address.js";
import { everything, get } from "./api.js";
import { ask } from "./asking.js";
import { $, chip, element } from "./dom.js";
import { day } from "./wording.js";

const LISTS = { keywords: (name) => `with ${name}`, without: (name) => `without ${name}` };
const SINGLES = {
  folder: () => "in one folder",
  under: (path) => `in ${path}`,
  taken_from: (date) => `from ${day(`${date}T00:00`)}`,
  taken_to: (date) => `to ${day(`${date}T00:00`)}`,
};

const entries = (fields, valueOf) => Object.keys(fields).map((name) => [name, valueOf(name)]);

export const filterInAddress = () => Object.fromEntries([...entries(LISTS, parameters), ...entries(SINGLES, parameter)]);
export const isNarrowed = (filter) => Object.values(filter).flat().some((value) => value != null);

/** Put a filter in the address, unless the server refuses it. */
export async function narrowAddress(filter) {
  await get("images", { ...filter, limit: 0 });
  setParameters(filter);
}

async function suggestSubfolders(form) {
  const folders = [...form.folder.options].map(({ value }) => value).filter((id) => id && [id, ""].includes(form.folder.value));
  const under = form.under.value.replace(/[^/]*$/, "");
  const found = await Promise.all(folders.map((id) => everything(`folders/${id}/subfolders`, { under })));
  $("subfolders").replaceChildren(...found.flat().map(({ path }) => element("option", { value: `${path}/` })));
}

async function askFilter(filter) {
  const form = $("narrowing").querySelector("form");
  const folders = await everything("folders");
  form.folder.replaceChildren(new Option("Any", ""), ...folders.map(({ id, root }) => new Option(root, id)));
  form.folder.closest("label").hidden = folders.length < 2;
  for (const name of Object.keys({ ...LISTS, ...SINGLES })) form[name].value = name in LISTS ? "" : (filter[name] ?? "");
  form.under.oninput = form.folder.onchange = () => suggestSubfolders(form);
  suggestSubfolders(form);
  const answer = await ask($("narrowing"));
  const given = (name) => answer.get(name).trim() || null;
  return answer && Object.fromEntries([
    ...entries(LISTS, (name) => [...new Set([...filter[name], given(name)])].filter(Boolean)),
    ...entries(SINGLES, given),
  ]);
}

/** Show a filter's conditions. onChange gets the new filter, and refuses it by throwing. */
export function showFilter(filter, onChange) {
  const change = async (changed) => {
    if (!changed) return;
    await onChange(changed);
    showFilter(changed, onChange);
  };
  const condition = (words, without) => chip(words, `Drop the condition “${words}”`, () => change({ ...filter, ...without }));
  $("conditions").replaceChildren(
    ...Object.entries(SINGLES).filter(([name]) => filter[name] != null)
      .map(([name, words]) => condition(words(filter[name]), { [name]: null })),
    ...Object.entries(LISTS).flatMap(([name, words]) => filter[name]
      .map((keyword) => condition(words(keyword), { [name]: filter[name].filter((other) => other !== keyword) }))),
  );
  $("narrow").onclick = async () => change(await askFilter(filter));
}
