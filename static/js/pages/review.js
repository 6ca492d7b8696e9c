// The review queue: the questions that gain most, over all keywords, and the likely rest.

import { parameter, setParameters } from "../address.js";
import { get, getInTurn, post, Refusal, segmentUrl, written } from "../api.js";
import { change, onChange, Pending, redraw } from "../changes.js";
import { $, chip, element, readOnly } from "../dom.js";
import { showEmpty, whyNotReady } from "../empty.js";
import { Grid } from "../grid/grid.js";
import { captionLayer, segmentLayer } from "../grid/layers.js";
import { Listing } from "../grid/listing.js";
import { enableMarking } from "../grid/marking.js";
import { currentStatus } from "../status.js";
import { openViewer } from "../viewer/viewer.js";
import { countView, currentView, onView } from "../views.js";
import { number, percent, pictures, plural } from "../wording.js";

const SCREEN = 20;
const SLOW_MS = 400;

const grid = new Grid($("grid"));
const pending = new Pending(drawAnswers);
const scope = () => ({ keyword: parameter("keyword"), new: parameter("new") ? true : null });
const isAsking = () => currentView() === "questions";
const pairOf = ({ image, keyword }) => ({ image, keyword });
const keyOf = ({ image, keyword }) => `${image} ${keyword}`;

let questions = [];
/** What the server has stored for each of the questions. */
let answers = new Map();
/** Names the likely set that is on show, so that no other can be accepted in its place. */
let likely = null;

const answerTo = (item) => (pending.has(keyOf(item)) ? pending.get(keyOf(item)) : answers.get(keyOf(item)));
/** The grid knows which pictures were on screen. Where one is asked about twice, that may be only its first tile. */
const wasSeen = (item) => grid.seen.has(item.image) && questions.find(({ image }) => image === item.image) === item;
const unanswered = () => questions.filter((item) => answerTo(item) == null && wasSeen(item));

const TILES = {
  markOf: answerTo,
  isPending: (item) => pending.has(keyOf(item)),
  headingOf: ({ keyword }) => `${keyword}?`,
  layers: (item) => [segmentLayer(item, "pointed"), captionLayer(percent(item.probability))],
};

function drawAnswers() {
  grid.refresh();
  const rest = unanswered().length;
  $("next").firstChild.textContent = rest ? `No to the other ${number(rest)}, and next` : "Next";
  $("next").disabled = !questions.length;
}

async function readAnswers() {
  const asked = questions;
  const stored = await getInTurn("review/answers", { image: asked.map(({ image }) => image), keyword: asked.map(({ keyword }) => keyword) });
  answers = new Map(asked.map((item, place) => [keyOf(item), stored[place]]));
  drawAnswers();
}

async function store(items, mark) {
  const list = mark === null ? "withdrawn" : mark ? "accepted" : "rejected";
  const answer = await post("review", { [list]: items.map(pairOf) });
  items.forEach((item, place) => answers.set(keyOf(item), answer.answers[place]));
  return answer;
}

async function answer(items, mark) {
  if (readOnly) return null;
  const stored = await pending.during(items.map(keyOf), mark, store(items, mark));
  if (!isAsking()) await redraw("own");
  return stored;
}

async function drawArrivals() {
  const { images } = await get("review/arrivals");
  $("arrivals").hidden = !images;
  $("arrived").textContent = `${pictures(images)} arrived since the last review.`;
  $("only-new").hidden = Boolean(scope().new);
}

async function whyNothing() {
  const status = await currentStatus();
  if (!status.ready) return whyNotReady(status);
  if (!isAsking()) return ["Nothing is that likely", "Lower the bar, or answer some questions first."];
  if (scope().keyword || scope().new) return ["Nothing is left to ask here", "Drop the condition to review the rest."];
  const advice = status.words ? "Add keywords or import a vocabulary on " : "Put a keyword on a few pictures. Your keywords are on ";
  return ["Nothing to ask", advice, element("a", { href: "keywords" }, "Keywords"), "."];
}

async function showQuestions() {
  const { items } = await get("review", { ...scope(), limit: SCREEN });
  if (!isAsking()) return;
  [questions, answers] = [items, new Map()];
  await grid.show(Listing.of(items), { ...TILES, rowHeight: 170 });
  drawAnswers();
}

async function showLikely(inPlace) {
  const asked = { ...scope(), at_least: $("chance").valueAsNumber };
  let set;
  const listing = new Listing(async (offset, limit) => {
    const page = await get("review/likely", { ...asked, offset, limit });
    set ??= { ...asked, digest: page.digest };
    return page;
  });
  $("chance-shown").textContent = percent(asked.at_least);
  $("accept").disabled = true;
  [questions, answers] = [[], new Map()];
  if (!(await grid[inPlace ? "update" : "show"](listing, { ...TILES, rowHeight: 140 }))) return;
  likely = set;
  countView("likely", number(listing.total));
  $("accept").firstChild.textContent = `Accept ${plural(listing.total, "tag")}`;
  $("accept").disabled = !listing.total;
}

async function show(inPlace = false) {
  const drop = (name) => () => narrow({ [name]: null });
  $("scope").replaceChildren(...[
    scope().keyword && chip(scope().keyword, "Review all keywords", drop("keyword")),
    scope().new && chip("New pictures", "Review all pictures", drop("new")),
  ].filter(Boolean));
  const yes = matchMedia("(hover: none)").matches ? "Tap the right ones." : "Y or a click for yes, N for no.";
  $("instruction").textContent = readOnly ? "" : isAsking() ? yes : "Accepted tags stay marked as the model’s.";
  if (isAsking()) countView("likely", "");
  const waiting = setTimeout(() => grid.node.hidden && showEmpty("Looking through the pictures", "Each keyword takes a moment the first time."), SLOW_MS);
  try {
    await written();
    await Promise.all([isAsking() ? showQuestions() : showLikely(inPlace), drawArrivals()]);
    showEmpty(...(grid.listing.total ? [] : await whyNothing()));
    grid.offerFocus();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    await grid.show(Listing.of((questions = [])), TILES);
    drawAnswers();
    showEmpty(...((await currentStatus()).ready ? ["This cannot be shown", error.message] : await whyNothing()));
  } finally {
    clearTimeout(waiting);
  }
}

function narrow(conditions) {
  setParameters(conditions);
  return show();
}

async function next() {
  if ($("next").ariaBusy) return;
  $("next").ariaBusy = "true";
  try {
    if (unanswered().length) await answer(unanswered(), false);
    await show();
  } finally {
    $("next").ariaBusy = null;
  }
}

enableMarking(grid, {
  clickOpens: readOnly,
  markOf: answerTo,
  mark: answer,
  open: (index) => openViewer(grid, index, {
    question: readOnly ? null : ({ keyword }) => `Does it show “${keyword}”?`,
    markOf: answerTo,
    mark: answer,
    overlay: ({ image, node }) => segmentUrl(image, node),
  }),
});

// The questions stay where they are while others work: only their answers are read again.
onChange(() => (isAsking() && questions.length ? Promise.all([readAnswers(), drawArrivals()]).catch(() => show()) : show(true)));
onView(show);
$("grid").addEventListener("seen", drawAnswers);
$("next").addEventListener("click", next);
$("chance").addEventListener("change", () => show());
$("accept").addEventListener("click", () => change("POST", "review/accept", likely));
$("only-new").addEventListener("click", () => narrow({ new: 1 }));
$("done-with-new").addEventListener("click", () => change("DELETE", "review/arrivals").then(() => narrow({ new: null })));
show();
