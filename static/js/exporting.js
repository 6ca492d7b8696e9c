// Ask for a format, download, and follow the download.

import { getQuietly, post, url } from "./api.js";
import { ask } from "./asking.js";
import { $, element } from "./dom.js";
import { toast } from "./toast.js";
import { number, pictures, plural } from "./wording.js";

const FOLLOW_MS = 500;
/** The page is not told when a download is called off. */
const PATIENCE_MS = 120_000;

/** The progress shows until another message takes its place. */
async function follow({ name, token }) {
  const line = element("span", {}, `Downloading ${name}`);
  toast(line);
  for (let [reached, since] = [0, Date.now()]; Date.now() - since < PATIENCE_MS; ) {
    await new Promise((resolve) => setTimeout(resolve, FOLLOW_MS));
    const { done, total, left_out: leftOut } = await getQuietly(`exports/progress/${token}`);
    if (done > reached) [reached, since] = [done, Date.now()];
    line.textContent = done < total ? `Downloading ${name}: ${number(done)} of ${pictures(total)}` : `Exported to ${name}.`;
    if (done >= total && leftOut) line.append(element("span", { class: "error" }, ` Left out: ${plural(leftOut, "file")}${name.endsWith(".zip") ? ", named in left-out.txt" : ""}.`));
    if (line.isConnected || (done >= total && leftOut)) toast(line);
    if (done >= total) return;
  }
}

/**
 * What is chosen is {images}, {query} or a filter's conditions, with any of `any_of` and `method`.
 * The formats with outlines show keywords, and are on offer when some are given.
 */
export async function exportSelection(title, { images, query, any_of: anyOf, method, ...filter }, keywords = anyOf ?? []) {
  const form = $("export").querySelector("form");
  $("outline-formats").disabled = !keywords.length;
  $("export-hint").hidden = keywords.length > 0;
  if (form.querySelector("[name=format]:checked:disabled")) form.reset();
  const download = await ask($("export"), title, (answer) => {
    const format = answer.get("format");
    const outlined = $("outline-formats").querySelector("[name=format]:checked") && { any_of: keywords, method, approved: answer.has("approved") };
    const columns = format === "csv" ? answer.getAll("columns").flatMap((names) => names.split(" ")) : [];
    return post(`exports/${format}`, { images, query, filter, any_of: anyOf, columns, ...outlined });
  });
  if (!download) return;
  element("a", { href: url(`exports/prepared/${download.token}`), download: download.name }).click();
  await follow(download);
}
