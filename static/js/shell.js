// What every page has: keys, the search field, uploads, the theme, and news of errors.

import { link, parameter } from "./address.js";
import { Refusal } from "./api.js";
import { $, element } from "./dom.js";
import { listenToKeys } from "./keys.js";
import { startQuery } from "./starting.js";
import { currentStatus, followStatus } from "./status.js";
import { existingKeyword, keywordNames } from "./tagging.js";
import { toast } from "./toast.js";
import { openImage, openUpload } from "./viewer/viewer.js";

const YEAR_SECONDS = 365 * 24 * 3600;

async function search(event) {
  event.preventDefault();
  const words = $("start").words.value.trim();
  const name = await existingKeyword(words);
  if (name) return location.assign(link("keyword", { name }));
  if ((await currentStatus()).words) return startQuery({ words });
  toast(element("span", {}, `No keyword is called “${words}”. `, element("a", { href: "folders" }, "Turn on search by words"), " to look for anything."));
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
  document.cookie = `theme=${dataset.theme}; max-age=${YEAR_SECONDS}; samesite=strict`;
}

function takeFile(event, { files }) {
  if (!files.length) return;
  event.preventDefault();
  openUpload(files[0]);
}

function listenForFiles() {
  $("upload").addEventListener("click", () => $("file").click());
  $("file").addEventListener("change", (event) => {
    takeFile(event, $("file"));
    $("file").value = "";
  });
  addEventListener("paste", (event) => takeFile(event, event.clipboardData));
  addEventListener("drop", (event) => takeFile(event, event.dataTransfer));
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
addEventListener("focusin", ({ target }) => target.list === $("keyword-names") && keywordNames());
$("start").addEventListener("submit", search);
$("start").addEventListener("keydown", (event) => event.key === "Escape" && ($("grid") ?? $("main")).focus());
$("theme").addEventListener("click", switchTheme);
listenToKeys();
listenForFiles();
followStatus();
if (parameter("image")) openImage(parameter("image"));
