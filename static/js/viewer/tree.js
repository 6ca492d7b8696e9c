// The hierarchy of segments as nested buttons, which light their segment up.

import { element } from "../dom.js";
import { percent } from "../wording.js";

/** The parts of a smaller segment show only while it, or one of them, is chosen. */
const UNFOLDED_AREA = 0.3;

export function segmentTree(segments, colourOf, { onPoint, onPick }) {
  function branch(node) {
    const { area } = segments.nodes[node];
    const swatch = element("span", { class: "swatch" });
    swatch.style.background = colourOf(node);
    const button = element("button", {
      class: "plain", "data-node": node, "aria-pressed": "false", click: () => onPick(node),
      pointerenter: () => onPoint(node), focus: () => onPoint(node),
      pointerleave: () => onPoint(null), blur: () => onPoint(null),
    }, swatch, node === segments.root ? "Whole picture" : `Segment ${node}`,
    element("span", { class: "count" }, percent(area)));
    const children = segments.children(node);
    return element("li", {}, button, children.length > 0 && element("ul", { class: area < UNFOLDED_AREA && "folded" }, ...children.map(branch)));
  }
  return branch(segments.root);
}
