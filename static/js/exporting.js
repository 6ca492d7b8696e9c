// Ask for a format, and download.

import { get, url, written } from "./api.js";
import { ask } from "./asking.js";
import { $, element } from "./dom.js";
import { toast } from "./toast.js";

/** Masks, cut-outs and COCO show keywords, and are on offer when some are given. */
export async function exportSelection(title, chosen, keywords = chosen.any_of) {
  const hasKeyword = keywords.length > 0;
  for (const choice of $("export").querySelectorAll(".needs-keyword input")) choice.disabled = !hasKeyword;
  $("export-hint").hidden = hasKeyword;
  const format = (await ask($("export"), title))?.get("format");
  if (!format) return;
  const hasMasks = $("export").querySelector(".needs-keyword :checked");
  const selection = hasMasks ? { ...chosen, any_of: keywords } : chosen;
  await written();
  // A refused download would be saved as a file of its own, with nothing said.
  const { name } = await get(`exports/${format}/name`, selection);
  element("a", { href: url(`exports/${format}`, selection), download: name }).click();
  toast(`Downloading ${name}.${hasMasks ? " Each mask is traced as it goes, which takes a while." : ""}`);
}
