// One keyword: where it is in each picture, the outlines to check, its best segments, and its rejections.

import { link, parameter, setParameters } from "../address.js";
import { get, pagesOf, written } from "../api.js";
import { change, onChange } from "../changes.js";
import { $, readOnly } from "../dom.js";
import { showEmpty, showRefusal } from "../empty.js";
import { exportSelection } from "../exporting.js";
import { Grid } from "../grid/grid.js";
import { Listing } from "../grid/listing.js";
import { enableMarking } from "../grid/marking.js";
import { mendIn } from "../keyword/mending.js";
import { showSurfaces } from "../keyword/surfaces.js";
import { TileOutlines } from "../keyword/tiles.js";
import { viewsOn } from "../keyword/views.js";
import { filterInAddress, isNarrowed, narrowAddress, showFilter } from "../narrowing.js";
import { askNewName } from "../renaming.js";
import { startQuery } from "../starting.js";
import { openViewer } from "../viewer/viewer.js";
import { countView, currentView, onView, setView } from "../views.js";
import { number, pictures } from "../wording.js";

const FEW_PICTURES = Number(document.body.dataset.fewImages);
const SLOW_MS = 300;

/** The server knows a keyword by its former names too, so this finds it through a renaming and its undoing. */
const asked = parameter("name") ?? "";
let keyword = asked;
let summary = null;
let view = null;
let turn = 0;

const grid = new Grid($("grid"));
const outlines = new TileOutlines(grid);
const viewNamed = viewsOn(grid, outlines);
const method = () => $("method").value;
const background = () => $("background").value.trim();
const subject = () => ({ keyword, method: method(), background: method() === "picsom" ? background() : null });
const tab = (name) => $("views").querySelector(`[value=${name}]`);

function drawName(name) {
  keyword = name;
  document.title = `${name} · PicSOM`;
  $("name").textContent = name;
  $("review").href = link("review", { keyword });
  setParameters({ name });
}

function drawFrame(rejections) {
  const { images, approved, corrected, visibility: { visible, reason, overruled } } = summary;
  document.body.classList.toggle("unseen-keyword", !visible);
  tab("segments").hidden = tab("maps").hidden = !visible;
  tab("check").hidden = !visible || method() !== "refined" || readOnly;
  tab("rejected").hidden = !rejections && currentView() !== "rejected";
  setView(tab(currentView()).hidden ? "pictures" : currentView());
  countView("pictures", number(images));
  countView("check", number(images - approved));
  countView("rejected", number(rejections));
  $("nothing-to-see").hidden = visible;
  $("reason").textContent = reason;
  $("few").hidden = !visible || !images || images >= FEW_PICTURES || isNarrowed(filterInAddress());
  $("few").textContent = `With ${pictures(images)}, this is only a guess. “Find more” will improve it.`;
  $("clear-corrections").hidden = !corrected;
  $("say-unseen").hidden = !visible;
  $("let-judge").hidden = !overruled;
  $("pictures").hidden = currentView() === "maps";
  $("against").hidden = !visible || currentView() === "rejected" || (currentView() !== "maps" && method() !== "picsom");
}

async function fetchAndDraw(anew, isLatest) {
  const { name } = await get("keywords/named", { keyword: asked });
  const [summed, rejections] = await Promise.all([
    get("outlines/summary", { keyword: name, ...filterInAddress() }), get("keywords/rejections", { keyword: name, limit: 0 }),
  ]);
  if (!isLatest()) return;
  const before = currentView();
  summary = summed;
  drawName(name);
  drawFrame(rejections.total);
  view = currentView() === "maps" ? null : viewNamed(currentView(), { ...subject(), visible: summary.visibility.visible });
  $("instruction").textContent = (!readOnly && view?.instruction) || "";
  mendIn(view?.mends ? subject() : null);
  outlines.renew(view?.outlined ? subject() : null);
  if (!view) return showSurfaces(keyword, background());

  const about = currentView() === "rejected" ? { keyword } : { ...subject(), ...filterInAddress(), ...view.parameters };
  const isNew = anew || before !== currentView() || $("grid").hidden;
  if (!(await grid[isNew ? "show" : "update"](new Listing(pagesOf(view.path, about)), view))) return;
  if (!isNew) grid.redraw();
  $("grid").classList.toggle("cutouts", currentView() === "segments");
  showEmpty(...(grid.listing.total ? [] : view.empty));
  if (isNew) grid.offerFocus();
}

/** Unless it is drawn `anew`, the grid keeps its place. */
async function draw(anew) {
  const own = (turn += 1);
  const waiting = anew && setTimeout(() => {
    $("grid").hidden = true;
    showEmpty(`Working out where “${keyword}” is`, "This takes a moment the first time.");
  }, SLOW_MS);
  await written();
  await fetchAndDraw(anew, () => turn === own).catch(showRefusal).finally(() => clearTimeout(waiting));
}

const show = () => draw(true);

const overrule = (visible) => change("POST", "outlines/visibility", { keyword, visible });

enableMarking(grid, {
  get clickOpens() {
    return view.clickOpens || readOnly;
  },
  markOf: (item) => view.markOf(item),
  mark: (items, mark) => readOnly || view.mark(items, mark),
  open: (index) => openViewer(grid, index, { ...view, question: readOnly ? null : view.question }),
});

$("method").value = parameter("method") ?? "refined";
$("method").addEventListener("change", () => {
  setParameters({ method: method() });
  show();
});
$("background").addEventListener("change", show);
$("overlay-kind").addEventListener("change", () => draw(false));
$("find-more").addEventListener("click", () => startQuery({ keyword }));
$("export-keyword").addEventListener("click", () =>
  exportSelection(`Export “${keyword}”`, { ...filterInAddress(), any_of: [keyword], method: method() }));
$("rename").addEventListener("click", () => askNewName(keyword));
$("delete").addEventListener("click", () => change("POST", "keywords/delete", { keyword }));
$("clear-corrections").addEventListener("click", () => change("POST", "outlines/clear", { keyword }));
$("clear-rejections").addEventListener("click", () => change("POST", "keywords/rejections/clear", { keyword, images: null }));
$("say-seen").addEventListener("click", () => overrule(true));
$("say-unseen").addEventListener("click", () => overrule(false));
$("let-judge").addEventListener("click", () => overrule(null));

// Each approval changes the order. While outlines are being mended, the list that the viewer steps through stays put.
onChange(() => ($("viewer").open && view?.mends ? undefined : draw(false)));
$("viewer").addEventListener("close", () => draw(false));

drawName(asked);
showFilter(filterInAddress(), (filter) => narrowAddress(filter).then(show));
onView(show);
show();
