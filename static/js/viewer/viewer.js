// The full-size viewer. It is a step in the history, so that Back closes it.

import { parameter, setParameters } from "../address.js";
import { get, thumbnailUrl, uploadUrl, url } from "../api.js";
import { $, chip, element, readOnly } from "../dom.js";
import { joinQuery, startQuery } from "../starting.js";
import { addKeyword, keywordLink, removeKeyword } from "../tagging.js";
import { day, number } from "../wording.js";
import { Segments } from "./segments.js";
import { choose, chosenSegments, region, showOverlay, showPicture, showSegments } from "./stage.js";

/** What is on show: an item ({image} or {upload}), and the grid and index that it comes from, if any. */
let shown = {};
/**
 * The page's question about each picture:
 *   question, partQuestion        the words; without the second, parts cannot be marked
 *   markOf(item, part), mark(items, true | false | null, part)
 *   overlay(item)                 a mask's address
 *   segmentsOnly                  a part is {nodes}: a box stands for the segments in it
 */
let verdict = null;

const isPart = () => Boolean(region.box) || region.node != null;

function markedPart() {
  if (!isPart() || !verdict.partQuestion) return undefined;
  return verdict.segmentsOnly ? { nodes: chosenSegments() } : region;
}

function drawActions() {
  const { item } = shown;
  const joining = item.upload && joinQuery;
  $("more-like-this").firstChild.textContent = joining ? "Add to this query" : `More like this${isPart() ? " part" : ""}`;
  $("region-hint").textContent = region.box
    ? "Arrows move the box; with Shift they size it."
    : `For one thing in the picture, drag a box around it${item.upload ? "" : " or click on it"}.`;
  $("verdict").hidden = !verdict?.question;
  if (!verdict?.question) return;
  $("question").textContent = markedPart() ? verdict.partQuestion : verdict.question;
  const mark = verdict.markOf(item, markedPart());
  $("say-yes").disabled = $("say-no").disabled = markedPart()?.nodes?.length === 0;
  $("say-yes").ariaPressed = String(mark === true);
  $("say-no").ariaPressed = String(mark === false);
}

async function drawFacts() {
  const { item } = shown;
  const info = await get(`images/${item.image}`);
  if (shown.item !== item) return;
  $("viewer-title").textContent = info.paths[0]?.split("/").at(-1) ?? "A picture that has left its folder";
  const facts = [
    ...info.paths, `${info.width} × ${info.height}`, info.taken && `Taken ${day(info.taken)}`,
    !info.online && "The original is offline, so this is its thumbnail.",
  ];
  $("facts").replaceChildren(...facts.filter(Boolean).map((fact) => element("p", {}, fact)));
  $("image-keywords").replaceChildren(...info.keywords.map((name) =>
    chip(keywordLink(name), `Remove ${name}`, !readOnly && (() => removeKeyword(name, [item.image], drawFacts)))));
}

function show(item, grid, index) {
  shown = { item, grid, index };
  $("stepping").hidden = !grid;
  $("position").textContent = grid ? `${number(index + 1)} / ${number(grid.listing.total)}` : "";
  for (const id of ["tags", "facts", "show-segments", "hierarchy"]) $(id).hidden = Boolean(item.upload);
  if (item.upload) showPicture(item, uploadUrl(item.upload), uploadUrl(item.upload));
  else showPicture(item, thumbnailUrl(item.image), url(`images/${item.image}/picture`), verdict?.segmentsOnly);
  showOverlay(verdict?.overlay?.(item));
  choose({});
  if (!$("viewer").open) {
    $("viewer-title").textContent = "Your picture";
    if (!parameter("image")) history.pushState({ viewer: true }, "");
    $("viewer").showModal();
  }
  if (item.upload) return;
  setParameters({ image: item.image });
  drawFacts();
  Segments.of(item.image).then((segments) => shown.item === item && showSegments(segments));
}

export async function openViewer(grid, index, question = verdict) {
  const item = await grid.listing.item(index);
  verdict = question;
  if (item) show(item, grid, index);
}

export async function openImage(image) {
  verdict = null;
  show({ ...(await get(`images/${image}`)), image });
}

export async function openUpload(id) {
  const picture = Object.assign(new Image(), { src: uploadUrl(id) });
  await picture.decode();
  verdict = null;
  show({ upload: id, width: picture.width, height: picture.height });
}

function step(by) {
  const index = shown.index + by;
  if (shown.grid && index >= 0 && index < shown.grid.listing.total) openViewer(shown.grid, index);
}

/** An answer on the whole picture moves on to the next. The same answer again takes it back. */
async function answer(mark) {
  const [{ item }, part] = [shown, markedPart()];
  const again = verdict.markOf(item, part) === mark;
  const stored = verdict.mark([item], again ? null : mark, part);
  drawActions();
  if (!part && !again) step(1);
  await stored;
  if (shown.item !== item) return;
  showOverlay(verdict.overlay?.(item));
  if (part && verdict.segmentsOnly) choose({});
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
$("close-viewer").addEventListener("click", () => $("viewer").close());

$("tag")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  await addKeyword($("tag").keyword.value.trim(), [shown.item.image], drawFacts);
  $("tag").reset();
  $("stage").focus();
});

$("viewer").addEventListener("close", () => {
  document.body.append($("toast"));
  shown.grid?.moveTo(shown.index);
  if (history.state?.viewer) history.back();
  else setParameters({ image: null });
});

addEventListener("popstate", () => {
  if (parameter("image")) openImage(parameter("image"));
  else $("viewer").close();
});
