// The keyword's outline in the viewer: mend it and approve it. Each edit is stored at once, and drawn from the answer.

import { get, getQuietly, post, Refusal, written } from "../api.js";
import { announce, change, onChange } from "../changes.js";
import { $, readOnly } from "../dom.js";
import { pathsOf, PAUSE_MS, setSubject } from "../viewer/outlines.js";
import { useTool } from "../viewer/stage.js";
import { moveOn, shown, stayHere } from "../viewer/viewer.js";
import { plural } from "../wording.js";
import { putDown, tools } from "./tools.js";

const SLOW_MS = 2000;
const STATES = {
  guessed: "PicSOM’s guess",
  mended: "Mended, not approved",
  approved: "Approved",
  outdated: "The picture has been cropped or turned since. Look again",
};

/** The page's {keyword, method, background}, or null while it shows no outlines. */
let subject = null;
let outline = null;
let asked = 0;
let fetching = Promise.resolve();

const image = () => shown.item?.image;
const isOn = () => Boolean(subject && $("viewer").open && image());
const canMend = () => isOn() && subject.method === "refined" && !readOnly;

function draw(given, news = `Working out where “${subject?.keyword}” is…`) {
  outline = given;
  const { state, objects = [] } = outline ?? {};
  const source = subject?.method === "picsom" ? "The paper’s method, which takes no corrections" : STATES[state];
  $("objects").replaceChildren(...pathsOf(objects));
  $("mending").dataset.state = state ?? "";
  $("outline-state").textContent = outline ? `${source} · ${objects.length ? plural(objects.length, "object") : "nothing here"}` : news;
  $("approve").firstChild.textContent = state === "approved" ? "Next" : "Approve";
  $("approve").disabled = !outline;
  $("unapprove").hidden = state !== "approved";
  $("start-again").hidden = !outline || state === "guessed";
}

/** First as the grid has it, which is quick, and then in full detail. */
async function fetchOutline() {
  const [turn, about, wanted] = [(asked += 1), subject, image()];
  const isCurrent = () => turn === asked;
  await written();
  try {
    const coarse = await get("outlines", { ...about, image: wanted });
    if (!isCurrent() || (coarse.version === outline?.version && coarse.state === outline.state)) return;
    draw(coarse);
    if (coarse.state !== "guessed") return;
    const fine = await getQuietly("outlines", { ...about, image: wanted, full_size: true });
    if (isCurrent()) draw(fine);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (isCurrent()) draw(null, error.message);
  }
}

async function store(path, body) {
  const edited = image();
  asked += 1;
  stayHere();
  try {
    const answer = await post(`outlines/${path}`, { keyword: subject.keyword, ...body });
    if (image() === edited) draw(answer.outlines[0]);
    return answer;
  } catch (error) {
    if (image() === edited) {
      draw(outline);
      fetchOutline();
    }
    throw error;
  }
}

const mend = (path, body) => store(path, { image: image(), shown: outline?.version, ...body });

/** Edits that are on their way come first, so that the verdict is on their result. */
async function conclude(path, bodyOf) {
  const judged = image();
  await written();
  if (image() !== judged) return;
  announce(await store(path, bodyOf(judged)));
  if (image() === judged) await moveOn();
}

/** An outline that is approved already leads on, and the last one out of the viewer. */
async function approve() {
  if (outline.state !== "approved") return conclude("approve", (judged) => ({ shown: { [judged]: outline.version } }));
  const before = image();
  await moveOn();
  if (image() === before) $("viewer").close();
}

async function prepare(opened) {
  const slow = setTimeout(() => ($("preparing").hidden = false), SLOW_MS);
  await getQuietly("outlines/preparation", { image: opened }).finally(() => {
    clearTimeout(slow);
    $("preparing").hidden = true;
  });
}

const tool = tools(mend);

function show() {
  asked += 1;
  $("mending").hidden = !isOn();
  $("mending-controls").hidden = !canMend();
  useTool(canMend() ? tool : null);
  putDown();
  draw(null);
  if (!isOn()) return;
  $("mending-title").textContent = `Where is “${subject.keyword}”?`;
  fetching = fetchOutline();
  const opened = image();
  setTimeout(() => canMend() && image() === opened && prepare(opened), PAUSE_MS);
}

export function mendIn(given) {
  if (JSON.stringify(given) === JSON.stringify(subject)) return;
  subject = given;
  setSubject(subject?.keyword ?? null);
  show();
}

$("viewer").addEventListener("picture", show);
$("approve").addEventListener("click", approve);
$("rule-out").addEventListener("click", () => conclude("rule-out", (judged) => ({ image: judged })));
$("unapprove").addEventListener("click", () => store("approve", { shown: { [image()]: outline.version }, approved: false }));
$("start-again").addEventListener("click", () => change("POST", "outlines/clear", { keyword: subject.keyword, images: [image()] }));
// Shaping a mask may take seconds, which the page's other redraws need not wait for.
onChange(() => void (fetching = fetching.then(() => isOn() && fetchOutline())));
