// What is laid over a thumbnail.

import { segmentUrl } from "../api.js";
import { element, placeBox } from "../dom.js";

/** A mask is fetched when it first shows, so one that waits for the pointer does not hold up the thumbnails. */
export const maskLayer = (address, classes = "") => element("img", { class: `mask ${classes}`, src: address, alt: "", loading: "lazy" });

export const segmentLayer = ({ image, node }, classes) => maskLayer(segmentUrl(image, node), classes);

export const captionLayer = (text, classes = "") => element("span", { class: `caption clipped ${classes}` }, text);

export function boxLayer(box) {
  const layer = element("span", { class: "box" });
  placeBox(layer, box);
  return layer;
}
