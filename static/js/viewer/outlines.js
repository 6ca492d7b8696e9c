// Where each of the picture's keywords is, in the keyword's colour.

import { getQuietly, Refusal } from "../api.js";
import { $, isPressed } from "../dom.js";

const COLOURS = 8;
/** Someone who steps through the pictures should not set the server to work on each. */
export const PAUSE_MS = 150;
const UNITS = 1000;

/** The picture on show: {image, keywords}. */
let shown = null;
/** The keyword that the page is about. It has the first colour, and the page draws it. */
let subject = null;

export function setSubject(keyword) {
  subject = keyword;
}

const others = () => shown.keywords.filter((keyword) => keyword !== subject);

/** The class that gives an element the keyword's colour. */
export const colourOf = (keyword) => `colour${keyword === subject ? 0 : (others().indexOf(keyword) + (subject ? 1 : 0)) % COLOURS}`;

/** An SVG path, for a picture that is drawn at this size. */
export const pathOf = (rings, size = [UNITS, UNITS]) =>
  rings.map((ring) => `M${ring.map((value, place) => (value * size[place % 2]).toFixed(2)).join(" ")}Z`).join("");

function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export const pathsOf = (objects) => objects.map(({ rings }) => svg("path", { d: pathOf(rings) }));
export const covers = (path, [x, y]) => path.isPointInFill(new DOMPoint(x * UNITS, y * UNITS));

const groupOf = (keyword) => [...$("keyword-outlines").children].find(({ dataset }) => dataset.keyword === keyword);

/** Make one keyword stand out, or none. */
export function stress(keyword) {
  for (const group of $("keyword-outlines").children) group.classList.toggle("stressed", group.dataset.keyword === keyword);
}

export function clearOutlines() {
  shown = null;
  $("keyword-outlines").replaceChildren();
}

/** One keyword after another, each as soon as it is ready. What is drawn stays until it is replaced. */
async function fetchOutlines(image, keywords) {
  const own = (shown = { image, keywords });
  const wanted = isPressed($("show-where")) ? others() : [];
  for (const group of [...$("keyword-outlines").children]) if (!wanted.includes(group.dataset.keyword)) group.remove();
  await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  for (const keyword of wanted) {
    if (shown !== own) return;
    // A picture that is still being indexed has no outlines, which is no news to the user.
    const answer = await getQuietly("outlines", { keyword, image }).catch((error) => {
      if (!(error instanceof Refusal)) throw error;
    });
    if (shown !== own || !answer) continue;
    groupOf(keyword)?.remove();
    $("keyword-outlines").append(svg("g", { class: colourOf(keyword), "data-keyword": keyword }, ...pathsOf(answer.objects)));
  }
}

export function showOutlines(image, keywords) {
  // While the subject is being mended, the server's time is for that.
  if (!subject || JSON.stringify(shown) !== JSON.stringify({ image, keywords })) fetchOutlines(image, keywords);
}

$("show-where").ariaPressed = localStorage.showWhere ?? "true";
$("show-where").addEventListener("click", () => {
  localStorage.showWhere = $("show-where").ariaPressed = String(!isPressed($("show-where")));
  if (shown) fetchOutlines(shown.image, shown.keywords);
});
