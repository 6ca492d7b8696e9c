// The panel beside a query: its examples, how far it has come, and what drives its ranking.

import { link } from "../address.js";
import { everything, thumbnailUrl, uploadUrl } from "../api.js";
import { $, element } from "../dom.js";
import { boxLayer } from "../grid/layers.js";
import { keywordLink } from "../tagging.js";
import { number, percent, roughly } from "../wording.js";
import { hasChances } from "./stored.js";

const SHOWN_EXAMPLES = 6;
const FEWEST_BARS = 10;
const MOST_BARS = 40;

export function drawExamples({ examples, options }) {
  const picture = ({ image, upload, box }) => element("li", {},
    element("img", { src: upload ? uploadUrl(upload) : thumbnailUrl(image), alt: "An example" }), box && boxLayer(box));
  const others = examples.length - SHOWN_EXAMPLES;
  $("examples").replaceChildren(...[
    ...examples.slice(0, SHOWN_EXAMPLES).map(picture),
    others > 0 && element("li", { class: "quiet" }, `and ${others} more`),
    options.keyword && element("li", {}, "Like the pictures with ", keywordLink(options.keyword)),
  ].filter(Boolean));
}

const between = (low, high, write) => (write(low) === write(high) ? write(low) : `${write(low)} to ${write(high)}`);

/** It is a model's estimate, and says so. Only a check measures what was missed. */
function outlook(remaining, dry, when) {
  if (!remaining) return ["", ""];
  const { expected, low, high } = remaining;
  const range = `Estimated from your marks: ${between(low, high, roughly)}${dry ? " left. A check for misses tests that" : ""}.`;
  if (dry) return ["The search seems to have run dry", range];
  return [expected >= 1 ? `About ${roughly(Math.round(expected))} more${when}` : `Few more${when || ", if any"}`, range];
}

/** Once something has been found in the round on show, the estimate is that of the next round's preview. */
export function drawProgress({ current, options, found, found_per_round: counts }, preview) {
  const foundHere = counts.at(-1);
  const ahead = foundHere && preview;
  const { remaining } = ahead || current;
  const dry = Boolean(remaining?.dry) && !foundHere;
  const first = Math.max(0, counts.length - MOST_BARS);
  $("found").textContent = number(found.length);
  [$("outlook").textContent, $("range").textContent] = outlook(remaining, dry, ahead ? " after this round" : "");
  $("gist").textContent = [`${number(found.length)} found`, dry ? "Seems to have run dry" : outlook(remaining, dry, "")[0]].filter(Boolean).join(" · ");
  $("save").classList.toggle("primary", dry || current.kind === "accepted");
  $("doubtful").disabled = $("show-likely").disabled = !hasChances({ options, found, current });
  $("check").disabled = !found.length;
  $("chart").ariaLabel = `Found in each round: ${counts.join(", ")}`;
  $("chart").replaceChildren(...Array.from({ length: Math.max(FEWEST_BARS, counts.length - first) }, (_, place) => {
    const count = counts[first + place];
    const bar = element("span", { title: count === undefined ? null : `Round ${first + place + 1}: ${count} found` });
    bar.style.setProperty("--share", percent(Math.min(1, (count ?? 0) / options.page_size)));
    return bar;
  }));
}

/** Rounded outwards, so that the interval still holds. */
function recallText({ sampled, unjudged, missed_low: fewest, missed_high: most, recall_low: low, recall_high: high, confidence }) {
  if (unjudged) return `The check is not done: ${number(unjudged)} of its ${number(sampled)} pictures still need a yes or a no.`;
  const share = between(Math.floor(100 * low), Math.ceil(100 * high), String);
  return `Checked on ${number(sampled)} random pictures: you have found ${share}% and missed ${between(fewest, most, number)}, with ${percent(confidence)} confidence.${fewest < most ? " Checking more narrows this." : ""}`;
}

export function drawRecall(recall) {
  const hasEnded = recall && !recall.unjudged && $("recall").dataset.unjudged > 0;
  if (hasEnded) openPanel(true);
  $("recall").dataset.unjudged = recall?.unjudged ?? 0;
  Object.assign($("recall"), { hidden: !recall, textContent: recall && recallText(recall) });
  $("check").firstChild.textContent = recall ? "Check more for misses" : "Check for misses";
}

/** On a phone the panel is a drawer, which closes before the pictures change. */
export const openPanel = (open) => ($("handle").ariaExpanded = String(open));

$("handle").addEventListener("click", () => openPanel($("handle").ariaExpanded === "false"));
$("finish").addEventListener("click", ({ target }) => target.closest("button") && openPanel(false));

let maps;

export async function drawWeights({ id, current }) {
  if (!$("explain").open) return;
  maps ??= await everything("maps");
  const weighted = maps.filter(({ space }) => space in current.weights).sort((a, b) => current.weights[b.space] - current.weights[a.space]);
  $("weights").replaceChildren(...weighted.map(({ space, title, kind }) => element("li", {},
    element("a", { href: link("map", { space, query: id }) }, `${title}, ${kind}`),
    element("span", { class: "count" }, percent(current.weights[space])),
    element("progress", { value: current.weights[space], "aria-label": `Share of ${title}, ${kind}` }))));
}
