// The full-size viewer. It is a step in the history, so that Back closes it.

import { parameter, setParameters } from "../address.js";
import { get, thumbnailUrl, uploadUrl, url } from "../api.js";
import { onChange, undoLatest } from "../changes.js";
import { $ } from "../dom.js";
import { BLOCK } from "../grid/listing.js";
import { joinQuery, startQuery } from "../starting.js";
import { number } from "../wording.js";
import { drawFacts, showFacts } from "./facts.js";
import { Segments } from "./segments.js";
import { choose, chosenSegments, region, showOverlay, showPicture, showSegments } from "./stage.js";

/** What is on show: an item ({image} or {upload}), and the grid and index that it comes from, if any. */
export let shown = {};
/**
 * The page's question about each picture:
 *   question, partQuestion        the words, or a function from the item to them; without the second, parts cannot be marked
 *   markOf(item, part), mark(items, true | false | null, part)
 *   overlay(item)                 a mask's address
 *   segmentsOnly                  a part is {nodes}: a box stands for the segments in it
 */
let verdict = null;
/** Where the latest answer was given, if it moved the viewer on. Undoing it leads back there. */
let answered = null;
let hasBeenClicked = false;

const isPart = () => Boolean(region.box) || region.node != null;

function markedPart() {
  if (!isPart() || !verdict.partQuestion) return undefined;
  return verdict.segmentsOnly ? { nodes: chosenSegments() } : region;
}

/** The index of an image in the grid's list, which may have been fetched anew since it stood at `index`. */
function placeOf({ grid, index, item }) {
  const block = Math.floor(index / BLOCK);
  const offset = grid.listing.block(block)?.findIndex(({ image }) => image === item.image) ?? -1;
  return offset < 0 ? null : block * BLOCK + offset;
}

function drawActions() {
  const { item, grid, index } = shown;
  const joining = item.upload && joinQuery;
  $("stepping").hidden = !grid;
  $("position").textContent = grid && placeOf(shown) != null ? `${number(index + 1)} / ${number(grid.listing.total)}` : "";
  $("more-like-this").firstChild.textContent = joining ? "Add to this query" : `More like this${isPart() ? " part" : ""}`;
  $("region-hint").textContent = region.box
    ? "Arrows move the box; with Shift they size it."
    : `For one thing in the picture, drag a box around it${item.upload ? "" : " or click on it"}.`;
  $("verdict").hidden = !verdict?.question;
  if (!verdict?.question) return;
  const words = markedPart() ? verdict.partQuestion : verdict.question;
  $("question").textContent = typeof words === "function" ? words(item) : words;
  const mark = verdict.markOf(item, markedPart());
  $("say-yes").disabled = $("say-no").disabled = markedPart()?.nodes?.length === 0;
  $("say-yes").ariaPressed = String(mark === true);
  $("say-no").ariaPressed = String(mark === false);
}

/** The grid may hold a newer state of the item than the viewer does. */
function redraw() {
  const index = shown.grid && placeOf(shown);
  if (index != null) shown = { ...shown, index, item: shown.grid.listing.block(Math.floor(index / BLOCK))[index % BLOCK] };
  showOverlay(verdict?.overlay?.(shown.item));
  drawActions();
}

function show(item, grid, index) {
  shown = { item, grid, index };
  answered = null;
  $("show-segments").hidden = $("hierarchy").hidden = Boolean(item.upload);
  if (item.upload) showPicture(item, uploadUrl(item.upload), uploadUrl(item.upload));
  else showPicture(item, thumbnailUrl(item.image), url(`images/${item.image}/picture`, { v: document.body.dataset.thumbnails }), verdict?.segmentsOnly);
  showOverlay(verdict?.overlay?.(item));
  choose({});
  if (!$("viewer").open) {
    $("viewer-title").textContent = item.upload ? "Your picture" : "";
    if (!parameter("image")) history.pushState({ viewer: true }, "");
    hasBeenClicked = false;
    $("viewer").showModal();
  }
  setParameters({ image: item.image });
  if (grid) history.replaceState({ ...history.state, index }, "");
  $("viewer").dispatchEvent(new Event("picture"));
  showFacts(item.image ?? null);
  if (item.image) Segments.of(item.image).then((segments) => shown.item.image === item.image && showSegments(segments));
}

export async function openViewer(grid, index, question = verdict) {
  const item = await grid.listing.item(index);
  verdict = question;
  if (item) show(item, grid, index);
}

/** A picture alone, unless a grid has opened it meanwhile. */
export async function openImage(image) {
  const info = await get(`images/${image}`);
  if ($("viewer").open && shown.item.image === image) return;
  verdict = null;
  show({ ...info, image });
}

export async function openUpload(id) {
  const picture = Object.assign(new Image(), { src: uploadUrl(id) });
  await picture.decode();
  verdict = null;
  show({ upload: id, width: picture.width, height: picture.height });
}

/** If the picture has left the list, the next one has moved into its place. */
async function step(by) {
  if (!shown.grid) return;
  const place = placeOf(shown);
  const index = place == null ? shown.index + Math.min(by, 0) : place + by;
  if (index >= 0 && index < shown.grid.listing.total) await openViewer(shown.grid, index);
}

/** Go to the next picture, after an answer on this one. */
export async function moveOn() {
  const from = shown;
  await step(1);
  answered = shown.item === from.item ? null : from;
}

/** Undoing no longer leads back, since something newer has been done here. */
export function stayHere() {
  answered = null;
}

/** An answer on the whole picture moves on to the next. The same answer again takes it back. */
async function answer(mark) {
  const [{ item }, part] = [shown, markedPart()];
  const again = verdict.markOf(item, part) === mark;
  const stored = verdict.mark([item], again ? null : mark, part);
  drawActions();
  stayHere();
  const moving = !part && !again && moveOn();
  try {
    await stored;
  } catch (error) {
    await moving;
    goBack();
    throw error;
  } finally {
    redraw();
  }
  if (shown.item.image === item.image && part && verdict.segmentsOnly) choose({});
}

function goBack() {
  const index = answered && placeOf(answered);
  if (index != null) openViewer(answered.grid, index);
}

async function useAsExample() {
  const example = { image: shown.item.image, upload: shown.item.upload, ...region };
  if (!(example.upload && joinQuery)) return startQuery({ examples: [example] });
  await joinQuery([example]);
  $("viewer").close();
}

$("stage").addEventListener("change", drawActions);
$("previous").addEventListener("click", () => step(-1));
$("following").addEventListener("click", () => step(1));
$("say-yes").addEventListener("click", () => answer(true));
$("say-no").addEventListener("click", () => answer(false));
$("more-like-this").addEventListener("click", useAsExample);
$("undo-in-viewer").addEventListener("click", undoLatest);
$("close-viewer").addEventListener("click", () => $("viewer").close());

// Where one click opens a picture, the second half of a double click lands in the viewer.
$("viewer").addEventListener("click", (event) => {
  if (event.detail > 1 && !hasBeenClicked) {
    event.preventDefault();
    event.stopPropagation();
  } else hasBeenClicked = true;
}, { capture: true });

$("viewer").addEventListener("close", () => {
  document.body.append($("toast"));
  showFacts(null);
  shown.grid?.moveTo(shown.index);
  if (history.state?.viewer) history.back();
  else setParameters({ image: null });
});

addEventListener("popstate", () => {
  const image = parameter("image");
  if (!image) $("viewer").close();
  else if (shown.grid && shown.item.image === image) show(shown.item, shown.grid, shown.index);
  else openImage(image);
});

/** A thumbnail's address changes when a picture has been edited. It may have been this one. */
async function followEdit() {
  const { image } = shown.item;
  if (!image || $("small").getAttribute("src") === thumbnailUrl(image)) return;
  const { width, height } = await get(`images/${image}`);
  if ($("viewer").open && shown.item.image === image) show({ ...shown.item, width, height }, shown.grid, shown.index);
}

onChange(async (cause) => {
  if (cause === "own") stayHere();
  if ($("viewer").open) await Promise.all([drawFacts(), followEdit()]);
});

addEventListener("redrawn", ({ detail: cause }) => {
  if (!$("viewer").open) return;
  redraw();
  if (cause === "undo") goBack();
});
