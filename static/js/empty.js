// What a page says while it has no pictures to show.

import { Outage, Refusal } from "./api.js";
import { $, element } from "./dom.js";
import { drawBar, progressText } from "./status.js";

/** With no title, clears the message. */
export function showEmpty(title, ...advice) {
  $("empty").replaceChildren(...(title ? [element("h2", {}, title), element("p", {}, ...advice)] : []));
}

/** The server's reason for not giving what a page is about, in place of its pictures. Any other error goes on. */
export function showRefusal(error) {
  if (!(error instanceof Refusal) || error instanceof Outage) throw error;
  $("grid").hidden = true;
  showEmpty("This cannot be shown", error.message);
}

/** Why the library cannot be searched yet, as the arguments of showEmpty. */
export function whyNotReady({ progress, error, problems }) {
  if (error) return ["Indexing has stopped", error];
  if (progress) {
    const bar = drawBar(element("progress", { "aria-label": "Indexing" }), progress);
    return ["Getting your pictures ready", progressText(progress), bar, "The first ones appear here long before the end."];
  }
  if (problems) return ["No picture could be read", element("a", { href: "problems" }, "See the reason for each file")];
  return ["No pictures yet", "Point PicSOM at a folder: ", element("code", {}, "picsom index FOLDER"), ", with the same ", element("code", {}, "--library"), " if you gave one. This page fills by itself."];
}
