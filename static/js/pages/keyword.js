// One keyword: where it is in each picture, its best segments, and the pictures that may lack it.

import { link, parameter, setParameters } from "../address.js";
import { cutoutUrl, pagesOf, post, Refusal, segmentUrl, url, written } from "../api.js";
import { askText, confirmed } from "../asking.js";
import { $, readOnly } from "../dom.js";
import { showEmpty } from "../empty.js";
import { exportSelection } from "../exporting.js";
import { Grid } from "../grid/grid.js";
import { captionLayer, maskLayer, segmentLayer } from "../grid/layers.js";
import { Listing } from "../grid/listing.js";
import { enableMarking } from "../grid/marking.js";
import { showSurfaces } from "../keyword/surfaces.js";
import { SegmentVerdicts, SuggestionVerdicts } from "../keyword/verdicts.js";
import { filterInAddress, isNarrowed, narrowAddress, showFilter } from "../narrowing.js";
import { startQuery } from "../starting.js";
import { existingKeyword, removeKeyword } from "../tagging.js";
import { undo } from "../undo.js";
import { openViewer } from "../viewer/viewer.js";
import { countView, currentView, onView } from "../views.js";
import { number, percent, pictures } from "../wording.js";

const FEW_PICTURES = Number(document.body.dataset.fewImages);
const SLOW_MS = 300;

const keyword = parameter("name") ?? "";
const background = () => $("background").value.trim();
const isPapers = () => $("method").value === "picsom";
const subject = () => ({ keyword, method: $("method").value, background: isPapers() ? background() : null });
const grid = new Grid($("grid"));
const segments = new SegmentVerdicts(subject, ({ image }) => grid.redraw([image]));
const suggestions = new SuggestionVerdicts(keyword, () => grid.refresh());

const ranked = (item, rank) => item.segments.slice(rank, rank + 1).map(({ node }) => node);

function litNodes(item) {
  const kind = $("overlay-kind").value;
  if (kind === "none") return [];
  return kind === "mask" ? item.leaves : ranked(item, Number(kind));
}

/** A view whose marks are verdicts on some segments of each picture. */
function judging(nodesOf) {
  const nodes = (item, part) => part?.nodes ?? nodesOf(item);
  return {
    path: "focus",
    question: `Is the lit part “${keyword}”?`,
    partQuestion: `Is this part “${keyword}”?`,
    segmentsOnly: true,
    empty: ["No picture has this keyword", "Put it on some pictures in the library, or save a query as it."],
    markOf: (item, part) => segments.on(item, nodes(item, part)),
    mark: (items, mark, part) => Promise.all(items.map((item) => segments.give(item, nodes(item, part), mark))),
  };
}

const storedMask = (item) => url(`images/${item.image}/mask`, { nodes: litNodes(item) });
/** The viewer's mask follows the picture's edges, which is too slow for a grid. Its address changes with the verdicts. */
const shapedMask = (item) =>
  url("focus/mask", { ...subject(), image: item.image, after: item.verdicts.map(({ node, accepted }) => `${node}${accepted ? "y" : "n"}`).join("") });

const VIEWS = {
  pictures: {
    ...judging(litNodes),
    instruction: "Open a picture to correct the lit part, or press Y or N to say whether it is right.",
    clickOpens: true,
    rowHeight: 190,
    layers: (item) => (litNodes(item).length ? [maskLayer(storedMask(item))] : []),
    overlay: (item) => litNodes(item).length > 0 && ($("overlay-kind").value === "mask" ? shapedMask(item) : storedMask(item)),
  },
  segments: {
    ...judging((item) => ranked(item, 0)),
    instruction: "Click or Y for a right one, right-click or N for a wrong one. Each answer improves the rest.",
    rowHeight: 140,
    aspect: 1,
    source: ({ image, segments: [best] }) => cutoutUrl(image, best.node),
    overlay: ({ image, segments: [best] }) => segmentUrl(image, best.node),
  },
  suggestions: {
    path: "focus/suggestions",
    instruction: "Click or Y adds the keyword. Right-click or N rejects the picture for good.",
    forFingers: "Tap to add the keyword. Open to reject.",
    question: `Does it show “${keyword}”?`,
    empty: ["No suggestions", "No other picture looks enough like these. “Find more” searches further."],
    rowHeight: 190,
    markOf: suggestions.markOf,
    mark: (items, mark) => suggestions.mark(items, mark),
    layers: (item) => [segmentLayer(item, "match"), captionLayer(percent(item.probability))],
    overlay: ({ image, node }) => segmentUrl(image, node),
  },
};

async function showGrid(name, view) {
  const listing = new Listing(pagesOf(view.path, { ...filterInAddress(), ...(view.path === "focus" ? subject() : { keyword }) }));
  if (!(await grid.show(listing, view))) return;
  countView(name === "segments" ? "pictures" : name, number(listing.total));
  $("grid").classList.toggle("cutouts", name === "segments");
  const few = view.path === "focus" && listing.total < FEW_PICTURES && !isNarrowed(filterInAddress());
  $("few").hidden = !few || !listing.total;
  $("few").textContent = `With ${pictures(listing.total)}, this is only a guess. “Find more” will improve it.`;
  showEmpty(...(listing.total ? [] : view.empty));
  grid.offerFocus();
}

async function show() {
  const name = currentView();
  $("pictures").hidden = name === "maps";
  const forFingers = matchMedia("(hover: none)").matches && VIEWS[name]?.forFingers;
  $("instruction").textContent = readOnly ? "" : forFingers || (VIEWS[name]?.instruction ?? "");
  $("instruction").classList.toggle("hint", name !== "suggestions");
  $("against").hidden = name === "suggestions" || (name !== "maps" && !isPapers());
  if (name === "maps") return showSurfaces(keyword, background());
  const waiting = setTimeout(() => {
    $("grid").hidden = true;
    showEmpty(`Working out where “${keyword}” is`, "This takes a moment the first time.");
  }, SLOW_MS);
  await written();
  await showGrid(name, VIEWS[name]).catch((error) => {
    if (!(error instanceof Refusal)) throw error;
    $("grid").hidden = true;
    showEmpty("This cannot be shown", error.message);
  }).finally(() => clearTimeout(waiting));
}

async function rename() {
  const label = "A new name, or another keyword to merge it into";
  const name = await askText(`Rename “${keyword}”`, label, { action: "Rename", value: keyword, keywords: true });
  if (!name) return;
  const other = await existingKeyword(name);
  const merging = other && other !== (await existingKeyword(keyword));
  if (merging && !(await confirmed(`Merge “${keyword}” into “${other}”?`, "The two cannot be told apart again.", "Merge"))) return;
  await post("keywords/rename", { keyword, name });
  location.replace(link("keyword", { name }));
}

const view = () => VIEWS[currentView()];
enableMarking(grid, {
  get clickOpens() {
    return view().clickOpens || readOnly;
  },
  markOf: (item) => view().markOf(item),
  mark: (items, mark) => readOnly || view().mark(items, mark),
  open: (index) => openViewer(grid, index, { ...view(), question: readOnly ? null : view().question }),
});

document.title = `${keyword} · PicSOM`;
$("name").textContent = keyword;
$("method").value = parameter("method") ?? "refined";
$("method").addEventListener("change", () => {
  setParameters({ method: $("method").value });
  show();
});
$("background").addEventListener("change", show);
$("overlay-kind").addEventListener("change", () => grid.redraw());
$("find-more").addEventListener("click", () => startQuery({ keyword }));
$("export-keyword").addEventListener("click", () => exportSelection(`Export “${keyword}”`, { ...filterInAddress(), any_of: [keyword] }));
$("rename")?.addEventListener("click", rename);
$("delete")?.addEventListener("click", async () => {
  const consequence = "It comes off every picture. Your files are not changed.";
  if (await confirmed(`Delete “${keyword}”?`, consequence, "Delete")) await removeKeyword(keyword, null, show);
});
$("undo")?.addEventListener("click", undo);
showFilter(filterInAddress(), (filter) => narrowAddress(filter).then(show));
onView(show);
show();
