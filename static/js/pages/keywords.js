// The keywords as a tree, each with its count and how many more pictures are likely to have it.

import { link, parameter, setParameters } from "../address.js";
import { get, getQuietly, url } from "../api.js";
import { ask } from "../asking.js";
import { change, onChange } from "../changes.js";
import { $, clamp, element, icon, readOnly } from "../dom.js";
import { showEmpty } from "../empty.js";
import { exportSelection } from "../exporting.js";
import { askNewName, renameTo } from "../renaming.js";
import { askKeyword } from "../tagging.js";
import { number, percent, plural } from "../wording.js";

const PAGE = 240;
const MOST_EXPORTED = 200;
const MOST_MATCHES = 1000;
const ESTIMATES_MS = 1500;

/** By whole path: the branches that the user has opened or closed. */
const opened = new Map(JSON.parse(sessionStorage.opened ?? "[]"));
let terms = [];
let roots = [];
let namesakes = [];
/** The names that fit the text in the field, the best first; null without a text. */
let matching = null;
let estimates = new Map();
let estimating;
let limit = PAGE;
/** The term whose menu is open. */
let chosen;

/** Begins with a bar, so that the server takes it for nothing but a whole path. */
const pathOf = (levels) => `|${levels.join("|")}`;
const isOpen = (term) => Boolean(matching) || (opened.get(term.id) ?? terms.length <= PAGE);

function plant(items) {
  const byPath = new Map();
  roots = [];
  terms = items.map((item) => {
    const term = { ...item, id: pathOf(item.path), parent: byPath.get(pathOf(item.path.slice(0, -1))), children: [] };
    (term.parent?.children ?? roots).push(term);
    byPath.set(term.id, term);
    return term;
  });
}

function visible(siblings) {
  const ordered = $("order").value === "name" ? siblings : siblings.toSorted((one, other) => other.images - one.images);
  return ordered.flatMap((term) => {
    const below = isOpen(term) ? visible(term.children) : [];
    return !matching || below.length || matching.has(term.name) ? [term, ...below] : [];
  });
}

function toggle(term, open) {
  opened.set(term.id, open);
  sessionStorage.opened = JSON.stringify([...opened]);
  draw();
}

function likely({ name }) {
  const { likely, precision } = estimates.get(name) ?? {};
  return likely > 0 && element("a", { class: "likely", href: link("review", { keyword: name, view: "likely" }) },
    element("span", {}, `${number(likely)} more likely`), element("span", { class: "quiet" }, `${percent(precision)} sure`));
}

/** A plain cover shows at once. Focused ones take the server a moment each, so they follow one at a time. */
const onScreen = new Set();
let isFocusing = false;
const watcher = new IntersectionObserver(async (entries) => {
  for (const { target, isIntersecting } of entries) onScreen[isIntersecting ? "add" : "delete"](target);
  if (isFocusing) return;
  isFocusing = true;
  for (const cover of onScreen) {
    onScreen.delete(cover);
    watcher.unobserve(cover);
    const focused = element("img", { src: `${cover.src}&focused=true`, alt: "" });
    await focused.decode().then(() => cover.replaceWith(focused), () => {});
  }
  isFocusing = false;
});

function row(term) {
  const { name, path, images, synonyms, children } = term;
  const fold = children.length && !matching
    ? element("button", { class: "fold plain square", "aria-label": `Under ${name}`, "aria-expanded": String(isOpen(term)), click: () => toggle(term, !isOpen(term)) }, icon("right"))
    : element("span", { class: "fold" });
  const cover = images ? element("img", { src: url("keywords/cover", { keyword: term.id }), alt: "", loading: "lazy" }) : element("span", { class: "blank" });
  const item = element("li", { "aria-level": path.length, "data-path": term.id }, fold,
    element("a", { class: "name", href: link("keyword", { name }) }, cover,
      element("span", { class: "clipped" }, element("strong", {}, path.at(-1)), element("small", { class: "quiet" }, synonyms.join(", ")))),
    likely(term), element("span", { class: "count" }, number(images)),
    !readOnly && element("button", { class: "edit plain square", "aria-label": `Edit ${name}`, click: (event) => openMenu(term, event.currentTarget) }, icon("dots")));
  if (images) watcher.observe(cover);
  item.style.setProperty("--depth", path.length - 1);
  return item;
}

/** The rows that are on the page, by what they show. One that has not changed stays, with its cover and the focus. */
let rows = new Map();

function draw() {
  const shown = visible(roots);
  const [before, focused] = [rows, document.activeElement];
  rows = new Map(shown.slice(0, limit).map((term) => {
    const state = JSON.stringify([term.id, term.name, term.images, term.synonyms, term.children.length, isOpen(term), !matching, estimates.get(term.name)]);
    return [state, before.get(state) ?? row(term)];
  }));
  for (const [state, item] of before) if (!rows.has(state)) item.remove();
  [...rows.values()].forEach((item, place) => $("terms").children[place] === item || $("terms").insertBefore(item, $("terms").children[place] ?? null));
  if (!focused.isConnected) {
    [...rows.values()].find((item) => item.dataset.path === focused.closest("li")?.dataset.path)?.querySelector(`.${focused.classList[0]}`)?.focus();
  }
  $("terms").classList.toggle("flat", roots.length === terms.length);
  $("more").hidden = shown.length <= limit;
  $("total").textContent = plural(matching?.size ?? terms.length, "keyword");
  $("export-listed").hidden = !listed().length || listed().length > MOST_EXPORTED;
  $("export-vocabulary").hidden = !terms.length;
  $("merge-namesakes").hidden = !namesakes.length;
  if (shown.length) showEmpty();
  else if (terms.length) showEmpty("No keyword is like that", "Try fewer letters.");
  else showEmpty("No keywords yet", "Save a set of pictures as a keyword, or import a vocabulary such as Lightroom’s keyword list. Keywords in your files appear here by themselves.",
    element("br"), element("br"), element("button", { class: "edits", click: () => $("vocabulary").click() }, "Import a vocabulary"));
}

const listed = () => terms.filter(({ name, images }) => images && (!matching || matching.has(name))).map(({ name }) => name);

async function narrow() {
  const text = $("containing").value.trim();
  const found = text ? new Set((await get("keywords/similar", { text, limit: MOST_MATCHES })).items.map(({ name }) => name)) : null;
  if (text === $("containing").value.trim()) matching = found;
}

/** They come a few at a time, and the tree does not wait for them. */
async function estimate() {
  clearTimeout(estimating);
  const { pending, items } = await getQuietly("review/keywords").catch(() => ({ items: [] }));
  estimates = new Map(items.map((item) => [item.keyword, item]));
  draw();
  clearTimeout(estimating);
  if (pending) estimating = setTimeout(estimate, ESTIMATES_MS);
}

async function show() {
  const [tree, flat] = await Promise.all([get("keywords/tree"), get("keywords/namesakes"), narrow()]);
  plant(tree.items);
  namesakes = flat.items;
  draw();
  if (terms.length) estimate();
}

function openMenu({ id }, button) {
  chosen = terms.find((term) => term.id === id);
  $("lift").hidden = !chosen.parent;
  $("delete").textContent = chosen.children.length ? "Delete with all under it" : "Delete";
  $("term-menu").showPopover({ source: button });
  const [{ right, bottom }, { width, height }] = [button.getBoundingClientRect(), $("term-menu").getBoundingClientRect()];
  Object.assign($("term-menu").style, { left: `${Math.max(8, right - width)}px`, top: `${clamp(bottom, 8, innerHeight - height - 8)}px` });
  $("rename").focus();
}

const create = (title, parent = "") =>
  askKeyword(title, { action: "Make", use: (name) => change("POST", "keywords/create", { keyword: parent + name }) });

function editSynonyms({ id, name, synonyms }) {
  $("synonyms").querySelector("textarea").value = synonyms.join("\n");
  ask($("synonyms"), `Synonyms of “${name}”`, (values) =>
    change("POST", "keywords/synonyms", { keyword: id, synonyms: values.get("synonyms").split("\n").filter((line) => line.trim()) }));
}

function mergeNamesakes() {
  $("namesake-list").replaceChildren(...namesakes.map(({ keyword, into }) =>
    element("label", {}, element("input", { type: "checkbox", name: "keywords", value: keyword, checked: true }), `${keyword} → ${into}`)));
  ask($("namesakes"), null, (values) => change("POST", "keywords/namesakes", { keywords: values.getAll("keywords") }));
}

async function importVocabulary() {
  const form = new FormData();
  form.append("file", $("vocabulary").files[0]);
  $("vocabulary").value = "";
  if ((await change("POST", "keywords/vocabulary", form)).changed && namesakes.length) mergeNamesakes();
}

const ACTIONS = {
  rename: () => askNewName(chosen.name),
  move: ({ name, path } = chosen) => askKeyword(`Move “${name}”`, { label: "Under the keyword", action: "Move", use: (parent) => renameTo(name, `${parent}|${path.at(-1)}`) }),
  lift: () => renameTo(chosen.name, pathOf(chosen.path.slice(-1))),
  "new-child": () => {
    toggle(chosen, true);
    return create(`New keyword under “${chosen.name}”`, `${chosen.id}|`);
  },
  "edit-synonyms": () => editSynonyms(chosen),
  delete: () => change("POST", "keywords/delete", { keyword: chosen.id }),
  "new-keyword": () => create("New keyword"),
  "import-vocabulary": () => $("vocabulary").click(),
  "export-vocabulary": () => element("a", { href: url("keywords/vocabulary"), download: true }).click(),
  "merge-namesakes": mergeNamesakes,
  "export-listed": () => exportSelection(`Export ${plural(listed().length, "keyword")}`, { any_of: listed() }),
  more: () => {
    limit += PAGE;
    draw();
  },
};

for (const [id, action] of Object.entries(ACTIONS)) {
  $(id).addEventListener("click", () => {
    $(id).closest("[popover]")?.togglePopover(false);
    action();
  });
}
$("vocabulary").addEventListener("change", importVocabulary);
$("order").value = parameter("order") === "name" ? "name" : "count";
$("order").addEventListener("change", () => {
  setParameters({ order: $("order").value });
  draw();
});
$("containing").value = parameter("containing") ?? "";
$("containing").addEventListener("input", () => {
  setParameters({ containing: $("containing").value });
  narrow().then(draw);
});
$("containing").addEventListener("keydown", async ({ key }) => {
  if (key !== "Enter") return;
  await narrow();
  if (matching?.size) location.assign(link("keyword", { name: [...matching][0] }));
});
onChange(show);
show();
