// What every page has: keys, the search field, uploads, the theme, and news of errors.

import { parameter } from "./address.js";
import { Refusal, upload } from "./api.js";
import { undoLatest } from "./changes.js";
import { complete } from "./completing.js";
import { $, element, mostExamples } from "./dom.js";
import { listenToKeys } from "./keys.js";
import { listenToSearch } from "./searching.js";
import { useUploads } from "./starting.js";
import { followStatus } from "./status.js";
import { keywordChoices } from "./tagging.js";
import { toast } from "./toast.js";
import { openImage, openUpload } from "./viewer/viewer.js";

const YEAR_SECONDS = 365 * 24 * 3600;

function switchTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
  document.cookie = `theme=${dataset.theme}; max-age=${YEAR_SECONDS}; samesite=strict`;
}

/** One file opens, so that a part of it can be chosen. Several are examples together. */
async function takeFiles(event, source) {
  const files = [...source.files].slice(0, mostExamples);
  if (!files.length) return;
  event.preventDefault();
  const uploads = await Promise.all(files.map(upload));
  await (uploads.length === 1 ? openUpload(uploads[0]) : useUploads(uploads.map((id) => ({ upload: id }))));
}

function listenForFiles() {
  $("upload").addEventListener("click", () => $("file").click());
  $("file").addEventListener("change", (event) => {
    takeFiles(event, $("file"));
    $("file").value = "";
  });
  addEventListener("paste", (event) => takeFiles(event, event.clipboardData));
  addEventListener("drop", (event) => takeFiles(event, event.dataTransfer));
  for (const name of ["dragover", "dragleave", "drop"]) {
    addEventListener(name, (event) => {
      const over = name === "dragover" && event.dataTransfer.types.includes("Files");
      if (document.body.classList.toggle("dropping", over)) event.preventDefault();
    });
  }
}

addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Refusal)) return;
  event.preventDefault();
  toast(element("span", { class: "error" }, event.reason.message));
});
addEventListener("visibilitychange", () => document.hidden || followStatus());
addEventListener("click", ({ target }) => target.closest(".menu button")?.closest(".menu").togglePopover(false));
$("undo-latest")?.addEventListener("click", undoLatest);
$("theme").addEventListener("click", switchTheme);
complete("[data-keyword]", keywordChoices);
listenToSearch();
listenToKeys();
listenForFiles();
followStatus();
if (parameter("image")) openImage(parameter("image"));
