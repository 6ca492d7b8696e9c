// One query: mark a round, take the next, and finish with a keyword or an export.

import { parameter } from "../address.js";
import { get, post, segmentUrl, send, written } from "../api.js";
import { askText, confirmed } from "../asking.js";
import { $, isPressed } from "../dom.js";
import { showEmpty } from "../empty.js";
import { exportSelection } from "../exporting.js";
import { Grid } from "../grid/grid.js";
import { enableMarking } from "../grid/marking.js";
import { showFilter } from "../narrowing.js";
import { Marks } from "../query/marks.js";
import { drawExamples, drawProgress, drawWeights } from "../query/panel.js";
import { cancelPreview, previewSoon } from "../query/preview.js";
import { showResults } from "../query/results.js";
import { takeUploads } from "../starting.js";
import { addKeyword } from "../tagging.js";
import { toast } from "../toast.js";
import { undo, undoable, undoOtherwise } from "../undo.js";
import { openViewer } from "../viewer/viewer.js";
import { countView, currentView, onView, setView } from "../views.js";
import { number, pictures } from "../wording.js";

const INSTRUCTIONS = {
  best: "Click the pictures that match.",
  doubtful: "These could go either way. Click those that match.",
  accepted: "These were accepted. Click any to take it out.",
};
/** A second submit this soon after a round has come, with nothing marked, is a slip of the finger. */
const SLIP_MS = 400;

const id = parameter("id");
const path = `queries/${encodeURIComponent(id)}`;
const grid = new Grid($("grid"));
const marks = new Marks(id);
const otherTabs = new BroadcastChannel(path);
let query;
let ranking = false;
let arrival = { time: -Infinity };
let preview;
let savedAs;
/** The marks that the list on show was made with. */
let listedWith;

const rejectsRest = () => $("unmarked").value === "no";
const imagesOf = (items) => items.flatMap(({ image, duplicates = [] }) => [image, ...duplicates]);
const inRound = (mark) => imagesOf(query.current.results).filter((image) => marks.markOf({ image }) === mark);

function drawPanel(latest = preview) {
  preview = latest;
  drawProgress(query, marks.found.length, inRound(true).length, preview);
}

function drawMarks() {
  grid.refresh();
  drawPanel();
  countView("round", query.current.number);
  countView("found", number(marks.found.length));
  $("unmarked-count").textContent = `${number(inRound(null).length)} unmarked`;
  $("instruction").textContent = INSTRUCTIONS[query.current.kind];
  $("accept").disabled = !grid.listing.total;
  $("accept").firstChild.textContent = listedWith === marks.revision ? `Accept ${pictures(grid.listing.total)}` : "Update the list";
  if (currentView() === "round" && !document.hidden) previewSoon(path, { reject_rest: rejectsRest() }, drawPanel);
}

async function show() {
  listedWith = marks.revision;
  await showResults(grid, query, marks);
  drawMarks();
  drawWeights(query);
  grid.offerFocus();
}

/** Take the server's word for everything, as another tab may have changed it. */
async function reload() {
  const { revision } = marks;
  await written();
  const [before, loaded] = [query, await get(path)];
  if (revision !== marks.revision) return reload();
  query = loaded;
  marks.load(query.marks);
  document.title = `${query.name} · PicSOM`;
  $("name").textContent = query.name;
  for (const field of $("options").elements) field[field.type === "checkbox" ? "checked" : "value"] = query.options[field.name];
  showFilter(query.options.filter, (filter) => changeOptions({ filter }));
  drawExamples(query);
  return JSON.stringify(before?.current.results) === JSON.stringify(query.current.results) ? drawMarks() : show();
}

async function changed(writing) {
  await writing;
  otherTabs.postMessage("changed");
  await reload();
}

async function mark(items, relevant, part) {
  const images = part ? [items[0].image] : imagesOf(items);
  const { stored, takeBack } = marks.set(images, relevant, part);
  undoable(() => changed(takeBack()).then(() => grid.redraw(images)));
  drawMarks();
  // A mark that the server did not take must not stay on show.
  await stored.catch((error) => {
    marks.load(query.marks);
    drawMarks();
    reload().catch(() => {});
    throw error;
  });
  otherTabs.postMessage("changed");
  if (part) await reload().then(() => grid.redraw(images));
}

function undoRound(round = query.current.number) {
  setView("round");
  return changed(send("DELETE", `${path}/rounds/${round}`)).then(show);
}

async function nextRound(doubtful) {
  if (ranking || (performance.now() - arrival.time < SLIP_MS && arrival.revision === marks.revision)) return;
  ranking = true;
  cancelPreview();
  const rejected = rejectsRest() ? inRound(null) : [];
  const body = { after: query.current.number, doubtful, reject_rest: rejectsRest() };
  const answer = await post(`${path}/rounds`, body).finally(() => (ranking = false));
  undoable(async () => {
    await undoRound(answer.number);
    if (rejected.length) await changed(marks.set(rejected, null).stored);
  });
  query.found_per_round[query.current.number - 1] = inRound(true).length;
  marks.assume(rejected, false);
  query.current = answer;
  arrival = { time: performance.now(), revision: marks.revision };
  setView("round");
  await show();
  otherTabs.postMessage("changed");
  // Another browser may have been ahead of this one, and then the guesses above are wrong.
  await grid.painted();
  await reload();
}

/** In a round that has been gone through, the unmarked pictures are not among the likely rest. */
async function showLikely() {
  const rest = query.current.results.filter((item) => marks.markOf(item) === null);
  if (currentView() === "round" && rejectsRest() && rest.length && inRound(true).length) await mark(rest, false);
  setView("likely");
  await written().then(show);
}

/** New marks change what is likely, and nothing is accepted that has not been on the list. */
async function accept() {
  if (listedWith !== marks.revision) return written().then(show);
  if (ranking) return;
  ranking = true;
  const { number: round, results } = await post(`${path}/accept`, { at_least: $("chance").value / 100 }).finally(() => (ranking = false));
  undoable(() => undoRound(round), `Accepted ${pictures(results.length)}.`);
  setView("round");
  await changed();
}

async function changeOptions(changes) {
  await changed(send("PATCH", path, { options: { ...query.options, ...changes } }));
  toast("This holds from the next round on.");
}

async function rename() {
  const name = await askText("Rename this query", "Name", { action: "Rename", value: query.name });
  if (name) await changed(send("PATCH", path, { name }));
}

async function remove() {
  if (!(await confirmed(`Delete “${query.name}”?`, "Its rounds and marks go. Keywords and pictures stay.", "Delete"))) return;
  cancelPreview();
  await send("DELETE", path);
  location.replace("queries");
}

async function save() {
  if (!marks.found.length) return toast("Mark some pictures first.");
  const value = savedAs ?? query.options.keyword ?? query.options.words ?? "";
  const keyword = await askText(`Save ${pictures(marks.found.length)} as a keyword`, "A new keyword, or one to add them to", { value, keywords: true });
  if (!keyword) return;
  await addKeyword(keyword, marks.found);
  savedAs = keyword;
  if (/^(Like .*|Browsing)$/.test(query.name)) await changed(send("PATCH", path, { name: keyword }));
}

/** Masks are of a keyword, so they are on offer once the set has been saved as one. */
function exportFound() {
  if (!marks.found.length) return toast("Mark some pictures first.");
  return exportSelection(`Export ${pictures(marks.found.length)}`, { query: id }, savedAs ? [savedAs] : []);
}

/** After a reload, undoing goes on from the server's record: the latest mark, or else the round. */
async function undoLatest() {
  await reload();
  const latest = query.marks.findLast(({ round, image }) => image && round === query.current.number);
  if (latest && query.current.kind !== "accepted") await changed(marks.set([latest.image], null).stored);
  else await undoRound();
}

const verdict = {
  question: "Does it match?",
  partQuestion: "Is this part what you mean?",
  markOf: marks.markOf,
  mark,
  overlay: (item) => isPressed($("show-matches")) && item.node != null && segmentUrl(item.image, item.node),
};

enableMarking(grid, { markOf: marks.markOf, mark, open: (index) => openViewer(grid, index, verdict) });
takeUploads(async (examples) => {
  await changed(post(`${path}/examples`, { examples }));
  toast("It counts from the next round on.");
});
undoOtherwise(undoLatest);
onView(() => written().then(show));

$("unmarked").value = localStorage.unmarked ?? "no";
$("unmarked").addEventListener("change", () => {
  localStorage.unmarked = $("unmarked").value;
  drawMarks();
});
$("next-round").addEventListener("click", () => nextRound(false));
$("doubtful").addEventListener("click", () => nextRound(true));
$("show-likely").addEventListener("click", showLikely);
$("mark-all").addEventListener("click", () => mark(query.current.results, inRound(true).length < imagesOf(query.current.results).length || null));
$("show-matches").addEventListener("click", () => ($("show-matches").ariaPressed = String($("grid").classList.toggle("matches"))));
$("chance").addEventListener("input", () => ($("chance-shown").textContent = `${$("chance").value}%`));
$("chance").addEventListener("change", show);
$("accept").addEventListener("click", accept);
$("undo").addEventListener("click", undo);
$("rename").addEventListener("click", rename);
$("delete").addEventListener("click", remove);
$("save")?.addEventListener("click", save);
$("export-found").addEventListener("click", exportFound);
$("explain").addEventListener("toggle", () => drawWeights(query));
$("options").addEventListener("change", ({ target }) =>
  changeOptions({ [target.name]: target.type === "checkbox" ? target.checked : target.value }));
otherTabs.addEventListener("message", reload);
addEventListener("pageshow", (event) => event.persisted && reload());

reload().catch((error) => {
  showEmpty("This query cannot be opened", error.message);
  document.querySelectorAll("main .bar, main .side").forEach((part) => (part.hidden = true));
});
