// A query or a keyword in a list.

import { element } from "./dom.js";

export function card(address, cover, name, count, note) {
  return element("li", {}, element("a", { href: address },
    cover ? element("img", { src: cover, alt: "", loading: "lazy" }) : element("span", { class: "blank" }),
    element("span", { class: "label" }, element("span", { class: "clipped" }, name), element("span", { class: "count" }, count)),
    note && element("span", { class: "quiet small" }, note)));
}
