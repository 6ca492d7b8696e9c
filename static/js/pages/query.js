// One query: mark a round, take the next, and finish with a keyword or an export.

import { getInTurn, segmentUrl, send, written } from "../api.js";
import { askText } from "../asking.js";
import { announce, announceOnNextPage, onChange } from "../changes.js";
import { $, element, isPressed, locked } from "../dom.js";
import { showRefusal } from "../empty.js";
import { Grid } from "../grid/grid.js";
import { enableMarking } from "../grid/marking.js";
import { showFilter } from "../narrowing.js";
import { exportFound, saveFound } from "../query/finishing.js";
import { drawExamples, drawProgress, drawRecall, drawWeights, openPanel } from "../query/panel.js";
import { drawPhrases } from "../query/phrases.js";
import { cancelPreview, previewSoon } from "../query/preview.js";
import { Results } from "../query/results.js";
import { imagesOf, StoredQuery } from "../query/stored.js";
import { takeUploads } from "../starting.js";
import { openViewer } from "../viewer/viewer.js";
import { countView, currentView, onView, setView } from "../views.js";
import { click, number, pictures } from "../wording.js";

const INSTRUCTIONS = {
  best: `${click} the pictures that match.`,
  doubtful: `These could go either way. ${click} those that match.`,
  check: `A random sample of the rest. ${click} all that match.`,
  accepted: `These were accepted. ${click} any to take it out.`,
  found: `${click} a picture to take it out of the set.`,
  likely: `${click} any that do not match, then accept the others.`,
  locked: "This query is the owner’s. You can look at it, export it, or start your own.",
};
/** A submit this soon after a round has come, with nothing marked, was meant for the round before. */
const SLIP_MS = 400;

const grid = new Grid($("grid"));
const query = new StoredQuery(document.body.dataset.query, draw);
const results = new Results(grid, query);
let isAdvancing = false;
let arrival = -Infinity;
let preview;
const drawn = new Map();

/** Call `redraw` unless this part already shows these facts, so that nothing is replaced under the pointer. */
function drawIfChanged(part, facts, redraw) {
  if (drawn.get(part) === JSON.stringify(facts)) return;
  drawn.set(part, JSON.stringify(facts));
  redraw();
}

const unmarked = (items) => items.filter((item) => query.markOf(item) === null);
const showsRound = () => results.shown.view === "round" && results.shown.round === query.state.current.number;
/** A picture that was never on screen must not count as no. */
const passedOver = () => (showsRound() ? unmarked(results.shown.items).filter(({ image }) => grid.seen.has(image)) : []);
const rejectsRest = () => $("unmarked").value === "no";

function restOfRound() {
  const passed = new Set(passedOver());
  const unseen = unmarked(showsRound() ? results.shown.items : query.state.current.results).filter((item) => !passed.has(item));
  return { reject_rest: rejectsRest(), unseen: imagesOf(unseen) };
}

/** How many unmarked pictures of the round are yet to be scrolled to. The last are those that explore. */
function stillBelow() {
  return showsRound() && !grid.isAtEnd ? unmarked(results.shown.items).length - passedOver().length : 0;
}

function drawFoot() {
  const [{ view, items }, { kind }] = [results.shown, query.state.current];
  const [left, passed] = [unmarked(items).length, passedOver().length];
  const rest = passed > 0 && ["best", "doubtful"].includes(kind) && `${number(passed)} unmarked ${rejectsRest() ? "will count as no" : "will be skipped"}.`;
  const waiting = stillBelow();
  const asksForRest = kind === "check" && left > 0 && !waiting;
  const instruction = [INSTRUCTIONS[view === "round" ? kind : view] ?? "", " ", element("span", { class: "quiet" }, rest)];
  $("instruction").replaceChildren(...(locked ? [INSTRUCTIONS.locked] : instruction));
  $("mark-all").hidden = kind === "check";
  Object.assign($("reject-rest"), { hidden: !asksForRest, disabled: !passed });
  $("next-round").classList.toggle("primary", !asksForRest);
  $("next-round").firstChild.textContent = waiting ? `Show ${number(waiting)} more` : "Next round";
  // Until the list of the chosen view has come, the pictures on show belong to another.
  grid.node.ariaBusy = isAdvancing || view !== currentView() ? "true" : null;
  $("accept").disabled = view !== "likely" || !left;
  $("accept").firstChild.textContent = view === "likely" ? `Accept ${pictures(imagesOf(unmarked(items)).length)}` : "Accept";
  if (showsRound() && !locked && !isAdvancing && !document.hidden) previewSoon(query.path, restOfRound(), drawOutlook);
}

function drawOutlook(latest = preview) {
  const { options, current } = query.state;
  preview = latest?.number === current.number + 1 ? latest : undefined;
  drawProgress(query.state, preview);
  const { guesses = [] } = preview ?? current;
  drawIfChanged("phrases", [options, guesses.map(({ words }) => words)], () => drawPhrases(options, guesses, changeWords));
}

/** Everything on the page follows from the stored query, and is drawn here. */
async function draw() {
  const { name, options, examples, current, found, rejected } = query.state;
  document.title = `${name} · PicSOM`;
  $("name").textContent = name;
  countView("round", current.number);
  countView("found", number(found.length));
  for (const field of $("options").elements) field[field.type === "checkbox" ? "checked" : "value"] = options[field.name];
  drawIfChanged("filter", options.filter, () => showFilter(options.filter, !locked && ((filter) => changeOptions({ filter }))));
  drawIfChanged("examples", [examples, options.keyword], () => drawExamples(query.state));
  drawIfChanged("weights", current.weights, () => drawWeights(query.state));
  const isChecked = current.kind === "check" || !$("recall").hidden;
  drawIfChanged("recall", [current.number, isChecked && [found, rejected.length]], () =>
    getInTurn(`${query.path}/recall`).then(drawRecall, () => drawn.delete("recall")));
  drawOutlook();
  const { round } = results.shown;
  if (await results.draw()) grid.offerFocus();
  if (round && round !== results.shown.round) arrival = performance.now();
  drawFoot();
}

function mark(items, relevant, part) {
  arrival = -Infinity;
  return query.mark(part ? [items[0].image] : imagesOf(items), relevant, part);
}

/** One step to a new round, at a time. */
async function advance(below, body) {
  if (isAdvancing || performance.now() - arrival < SLIP_MS) return undefined;
  isAdvancing = true;
  cancelPreview();
  drawFoot();
  const answer = await query.write("POST", below, body).finally(() => {
    isAdvancing = false;
    grid.node.ariaBusy = null;
  });
  arrival = performance.now();
  setView("round");
  await draw();
  return answer;
}

const nextRound = (kind) => advance("/rounds", { after: query.state.current.number, ...restOfRound(), ...kind });

async function accept() {
  const answer = await advance("/accept", { images: imagesOf(unmarked(results.shown.items)) });
  if (answer) announce(answer);
}

async function showView() {
  drawFoot();
  await written();
  results.expire();
  await draw();
}

/** In a round that has been gone through, the pictures passed over are not among the likely rest. */
async function showLikely() {
  const rest = rejectsRest() && results.shown.items.some((item) => query.markOf(item)) ? passedOver() : [];
  if (rest.length) await mark(rest, false);
  setView("likely");
  await showView();
}

/** The options are replaced as a whole, so they are read anew first. */
async function storeOptions(changes) {
  await query.load();
  return query.write("PATCH", "", { options: { ...query.state.options, ...changes } });
}

async function changeOptions(changes) {
  announce(await storeOptions(changes).finally(draw), "It holds from the next round on.");
}

/** New words rank anew at once, and pass no judgement on the round on show. */
async function changeWords(changes) {
  await storeOptions(changes);
  openPanel(false);
  arrival = -Infinity;
  await nextRound({ reject_rest: true, unseen: imagesOf(unmarked(query.state.current.results)) });
}

function rename() {
  const use = async (name) => announce(await query.write("PATCH", "", { name }));
  return askText("Rename this query", "Name", { action: "Rename", value: query.state.name, use });
}

async function remove() {
  cancelPreview();
  announceOnNextPage(await send("DELETE", query.path));
  location.replace("queries");
}

async function load() {
  const showParts = (shown) => document.querySelectorAll("main .bar, main .side").forEach((part) => (part.hidden = !shown));
  try {
    await query.load();
    showParts(true);
  } catch (error) {
    showRefusal(error);
    showParts(false);
    results.expire();
  }
}

const verdict = {
  question: !locked && "Does it match?",
  partQuestion: "Is this part what you mean?",
  markOf: query.markOf,
  mark,
  overlay: (item) => isPressed($("show-matches")) && item.node != null && segmentUrl(item.image, item.node),
};

enableMarking(grid, {
  clickOpens: locked,
  get clickSays() {
    return locked || results.shown.view !== "likely";
  },
  markOf: query.markOf,
  mark: (items, relevant) => locked || mark(items, relevant),
  open: (index) => openViewer(grid, index, verdict),
});
if (!locked) takeUploads(async (examples) => announce(await query.write("POST", "/examples", { examples }), "It counts from the next round on."));
onView(showView);
onChange((cause) => {
  if (cause === "undo" && currentView() === "likely") results.expire();
  return load();
});

$("unmarked").value = localStorage.unmarked ?? "no";
$("unmarked").addEventListener("change", () => {
  localStorage.unmarked = $("unmarked").value;
  drawFoot();
});
for (const name of ["seen", "scrollend"]) $("grid").addEventListener(name, drawFoot);
$("next-round").addEventListener("click", () => (stillBelow() ? grid.pageDown() : nextRound()));
$("doubtful").addEventListener("click", () => nextRound({ doubtful: true }));
$("check").addEventListener("click", () => nextRound({ check: true }));
$("reject-rest").addEventListener("click", () => mark(passedOver(), false));
$("show-likely").addEventListener("click", showLikely);
$("mark-all").addEventListener("click", () => mark(results.shown.items, results.shown.items.every((item) => query.markOf(item)) ? null : true));
$("show-matches").addEventListener("click", () => ($("show-matches").ariaPressed = String($("grid").classList.toggle("matches"))));
$("chance").addEventListener("input", () => ($("chance-shown").textContent = `${$("chance").value}%`));
$("chance").addEventListener("change", draw);
$("accept").addEventListener("click", accept);
$("rename")?.addEventListener("click", rename);
$("delete")?.addEventListener("click", remove);
$("save").addEventListener("click", () => saveFound(query));
$("export-found").addEventListener("click", () => exportFound(query));
$("explain").addEventListener("toggle", () => drawWeights(query.state));
$("options").addEventListener("change", ({ target }) =>
  changeOptions({ [target.name]: target.type === "checkbox" ? target.checked : target.value }));

load();
