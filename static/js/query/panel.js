// The panel beside a query: its examples, how far it has come, and what drives its ranking.

import { link } from "../address.js";
import { everything, thumbnailUrl, uploadUrl } from "../api.js";
import { $, element } from "../dom.js";
import { boxLayer } from "../grid/layers.js";
import { keywordLink } from "../tagging.js";
import { number, percent, roughly } from "../wording.js";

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
    options.words && element("li", {}, `The words “${options.words}”`),
    options.keyword && element("li", {}, "The pictures with ", keywordLink(options.keyword)),
  ].filter(Boolean));
  if (!$("examples").children.length) $("examples").append(element("li", { class: "quiet" }, "Mark whatever comes closest."));
}

function outlook(remaining, dry, when) {
  if (!remaining) return ["", ""];
  const { expected, low, high } = remaining;
  const range = low === high ? "" : `Probably between ${roughly(low)} and ${roughly(high)}${dry ? " are left" : ""}.`;
  if (dry) return ["The search has run dry", range];
  return [expected ? `About ${roughly(expected)} more${when}` : `Few more${when || ", if any"}`, range];
}

/** Once something has been found in the round on show, the estimate is that of the next round's preview. */
export function drawProgress(query, found, foundHere, preview) {
  const ahead = foundHere && preview?.number === query.current.number + 1;
  const { remaining } = ahead ? preview : query.current;
  const dry = Boolean(remaining?.dry) && !foundHere;
  const counts = [...query.found_per_round.slice(0, query.current.number - 1), foundHere];
  const first = Math.max(0, counts.length - MOST_BARS);
  $("found").textContent = number(found);
  [$("outlook").textContent, $("range").textContent] = outlook(remaining, dry, ahead ? " after this round" : "");
  $("save")?.classList.toggle("primary", dry || query.current.kind === "accepted");
  $("doubtful").disabled = $("show-likely").disabled = query.options.method !== "refined" || !(found || query.current.remaining);
  $("chart").ariaLabel = `Found in each round: ${counts.join(", ")}`;
  $("chart").replaceChildren(...Array.from({ length: Math.max(FEWEST_BARS, counts.length - first) }, (_, place) => {
    const count = counts[first + place];
    const bar = element("span", { title: count === undefined ? null : `Round ${first + place + 1}: ${count} found` });
    bar.style.setProperty("--share", percent(Math.min(1, (count ?? 0) / query.options.page_size)));
    return bar;
  }));
}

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
