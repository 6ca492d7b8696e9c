// What the viewer says about a picture: its keywords, its files and their metadata.

import { link } from "../address.js";
import { get } from "../api.js";
import { change } from "../changes.js";
import { $, chip, element, readOnly } from "../dom.js";
import { addKeyword, removeKeyword } from "../tagging.js";
import { clearOutlines, colourOf, showOutlines, stress } from "./outlines.js";

let image = null;

const time = (taken) => new Date(taken).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
const degrees = (value, sides) => `${Math.abs(value).toFixed(5)}° ${sides[Number(value < 0)]}`;

function positionLink([latitude, longitude]) {
  const href = link("https://www.openstreetmap.org/", { mlat: latitude, mlon: longitude });
  return element("a", { href, target: "_blank", rel: "noreferrer", title: "Show on OpenStreetMap" },
    `${degrees(latitude, "NS")}, ${degrees(longitude, "EW")}`);
}

function keywordChip(name) {
  const label = element("a", {
    href: link("keyword", { name, image }), class: `keyed ${colourOf(name)}`,
    pointerenter: () => stress(name), focus: () => stress(name), pointerleave: () => stress(null), blur: () => stress(null),
  }, name);
  return chip(label, `Remove ${name}`, !readOnly && (() => removeKeyword(name, [image]).then(() => $("stage").focus())));
}

/** Copies of a picture may differ in their metadata, so each different value is given. */
function drawTable(info, files) {
  const stated = (field, show = (value) => value) =>
    [...new Map(files.filter((file) => file[field]).map((file) => [String(file[field]), file[field]])).values()].map(show);
  const rows = {
    Taken: info.taken ? [time(info.taken)] : [],
    Position: stated("position", positionLink),
    Creator: stated("creator"),
    Rights: stated("rights"),
    Camera: stated("camera"),
    Size: [`${info.width} × ${info.height}`],
    [files.length > 1 ? "Files" : "File"]: files.map(({ path, online }) => (online ? path : `${path} (offline)`)),
  };
  $("caption").replaceChildren(...stated("caption", (text) => element("p", {}, text)));
  $("facts").replaceChildren(...Object.entries(rows).filter(([, values]) => values.length)
    .flatMap(([name, values]) => [element("dt", {}, name), ...values.map((value) => element("dd", {}, value))]));
  $("offline").hidden = info.online;
}

function drawNotices({ offered, regions_lost: regionsLost }) {
  $("notices").hidden = !offered.length && !regionsLost;
  $("offered").hidden = $("take-over").hidden = !offered.length;
  $("offered").textContent = `This file once held another picture, with the keywords ${offered.map((name) => `“${name}”`).join(", ")}.`;
  $("regions-lost").hidden = !regionsLost;
}

/** Fetch and draw what is stored about the picture on show. */
export async function drawFacts() {
  const asked = image;
  if (!asked) return;
  const [info, details] = await Promise.all([get(`images/${asked}`), get(`images/${asked}/details`)]);
  if (image !== asked) return;
  $("viewer-title").textContent = info.paths[0]?.split("/").at(-1) ?? "A picture that has left its folder";
  $("about").inert = false;
  showOutlines(image, info.keywords);
  const names = JSON.stringify([image, info.keywords]);
  // Drawing them anew would take the keyboard's focus from them.
  if ($("image-keywords").dataset.names !== names) $("image-keywords").replaceChildren(...info.keywords.map(keywordChip));
  $("image-keywords").dataset.names = names;
  $("show-where").hidden = !info.keywords.length;
  drawTable(info, details.files);
  drawNotices(details);
}

/** With null, as for an upload, there is nothing to say. */
export function showFacts(given) {
  if (given !== image) clearOutlines();
  // Until the new facts have come, the buttons would name one picture's keywords and act on another.
  $("about").inert ||= given !== image;
  $("about").hidden = !given;
  image = given;
  return drawFacts();
}

$("take-over").addEventListener("click", () => change("POST", `images/${image}/take-over`));
$("dismiss").addEventListener("click", () => change("DELETE", `images/${image}/notices`));
$("tag").addEventListener("submit", async (event) => {
  event.preventDefault();
  await addKeyword($("tag").keyword.value.trim(), [image]);
  $("tag").reset();
  $("stage").focus();
});
