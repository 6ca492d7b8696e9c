// What each of the keyword page's grids lists, and what a mark in it means.

import { cutoutUrl, post, Refusal, segmentUrl } from "../api.js";
import { announce, Pending, redraw } from "../changes.js";
import { $ } from "../dom.js";
import { captionLayer } from "../grid/layers.js";
import { click } from "../wording.js";
import { nodesLayer } from "./tiles.js";

const CAPTIONS = { mended: "Mended", outdated: "Look again" };
const NO_PICTURES = ["No picture has this keyword", "Put it on some pictures in the library, or save a query as it."];
const PLAIN = { clickOpens: true, rowHeight: 190, markOf: () => null, mark() {} };

const ranked = (item, rank) => item.segments.slice(rank, rank + 1).map(({ node }) => node);

/** The verdict that all these segments share, if any. */
function verdictOn({ verdicts }, nodes) {
  const given = new Set(nodes.map((node) => verdicts.find((verdict) => verdict.node === node)?.accepted ?? null));
  return given.size === 1 ? [...given][0] : null;
}

/** A function from a tab's name and the page's {keyword, method, visible} to the options of its grid and viewer. */
export function viewsOn(grid, outlines) {
  const pending = new Pending(() => grid.refresh());

  /** The mark shows as not yet saved until the grid has been drawn from what is stored. */
  function store(items, mark, writes) {
    const storing = Promise.all(writes).finally(() => redraw("own"));
    return pending.during(items.map(({ image }) => image), mark, storing).then((answers) => answers.at(-1));
  }

  const judge = (keyword, items, accepted, nodesOf) =>
    items.map((item) => post("focus/verdicts", { keyword, image: item.image, nodes: nodesOf(item), accepted }));

  const marking = (markOf, mark) => ({
    mark,
    markOf: (item, part) => (pending.has(item.image) && !part ? pending.get(item.image) : markOf(item, part)),
    isPending: ({ image }) => pending.has(image),
  });

  /** Yes approves the outline as it is shown. No says that the lit segments are not the keyword. */
  function approving(keyword) {
    return marking(({ state }) => state === "approved" || null, async (items, mark) => {
      const shown = Object.fromEntries(items.map((item) => [item.image, outlines.versionOf(item)]));
      if (mark && Object.values(shown).includes(null)) throw new Refusal("An outline can be approved once it is on show.");
      const guessed = items.filter(({ state, leaves }) => state === "guessed" && leaves.length);
      const writes = mark === false
        ? judge(keyword, guessed, false, ({ leaves }) => leaves)
        : [post("outlines/approve", { keyword, shown, approved: mark === true })];
      const answer = await store(items, mark, writes);
      announce(answer ?? {});
      return answer;
    });
  }

  function pictures({ keyword, method, visible }) {
    const [lit, isRefined] = [visible ? $("overlay-kind").value : "none", method === "refined"];
    const layers = (item) => [
      lit === "mask" ? outlines.layer(item) : lit !== "none" && nodesLayer(item.image, ranked(item, Number(lit))),
      visible && CAPTIONS[item.state] && captionLayer(CAPTIONS[item.state]),
    ].filter(Boolean);
    const approves = lit === "mask" && isRefined;
    return {
      ...PLAIN, ...(approves && approving(keyword)), layers,
      path: "outlines/images",
      empty: NO_PICTURES,
      outlined: lit === "mask",
      mends: visible,
      instruction: approves && (click === "Tap" ? "Tap a picture to mend or approve it." : "Open a picture to mend its outline. Y approves it, and N says that it is wrong."),
    };
  }

  function segments({ keyword, method }) {
    const nodes = (item, part) => part?.nodes ?? ranked(item, 0);
    const judging = {
      ...marking(
        (item, part) => verdictOn(item, nodes(item, part)),
        (items, mark, part) => store(items, mark, judge(keyword, items, mark, (item) => nodes(item, part))),
      ),
      clickOpens: false,
      segmentsOnly: true,
      question: `Is the lit part “${keyword}”?`,
      partQuestion: `Is this part “${keyword}”?`,
      instruction: click === "Tap" ? "Tap a right one. Open a wrong one to say no." : "Click or Y for a right one, right-click or N for a wrong one. Each answer improves the rest.",
    };
    return {
      ...PLAIN, ...(method === "refined" && judging),
      path: "focus",
      empty: NO_PICTURES,
      rowHeight: 140,
      aspect: 1,
      source: ({ image, segments: [best] }) => cutoutUrl(image, best.node),
      overlay: ({ image, segments: [best] }) => segmentUrl(image, best.node),
    };
  }

  const check = (page) => ({
    ...pictures(page),
    parameters: { to_check: true },
    empty: ["Nothing is left to check", "Every outline here is approved. Export can take them alone."],
  });

  const rejected = ({ keyword }) => ({
    ...PLAIN,
    ...marking(() => null, async (items, mark) => {
      if (!mark) return undefined;
      const answer = await store(items, true, [post("keywords/rejections/clear", { keyword, images: items.map(({ image }) => image) })]);
      announce(answer);
      return answer;
    }),
    path: "keywords/rejections",
    question: `Let it be suggested as “${keyword}” again?`,
    empty: ["No picture is rejected", `A picture that you say is not “${keyword}” is listed here, and is not suggested again.`],
    instruction: "These are never suggested. Open one, or press Y, to take its rejection back.",
  });

  return (name, page) => ({ pictures, check, segments, rejected })[name](page);
}
