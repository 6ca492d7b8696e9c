// What the library is doing, asked again and again, and shown at the top of every page.

import { get, getQuietly } from "./api.js";
import { $ } from "./dom.js";
import { duration, megabytes, number, plural } from "./wording.js";

const BUSY_MS = 1000;
const IDLE_MS = 2000;
const listeners = [];
let latest;
let timer;

/** Call a function with the library's status now, and whenever it changes or, with `always`, is read. */
export function onStatus(listener, { always = false } = {}) {
  listeners.push({ listener, always });
  if (latest) listener(latest);
}

export const currentStatus = () => latest ?? get("status");

export function progressText({ stage, done, total, unit, seconds_left: seconds }) {
  const amount = unit === "bytes" ? megabytes : number;
  const parts = [stage, total ? `${amount(done)} of ${amount(total)}` : done && amount(done), seconds && `${duration(seconds)} left`];
  return parts.filter(Boolean).join(" · ");
}

function news({ progress, error, offline, problems, words_error: wordsError, read_only: readOnly }) {
  if (progress) return progressText(progress);
  if (error) return "Indexing has stopped";
  if (offline.length) return `${plural(offline.length, "folder")} offline`;
  if (wordsError) return "Search by words is missing";
  if (problems) return `${plural(problems, "file")} not read`;
  return readOnly ? "Read-only" : "";
}

export function drawBar(bar, progress) {
  return Object.assign(bar, { hidden: !progress?.total, max: progress?.total || 1, value: progress?.done ?? 0 });
}

function show(status) {
  if (document.body.dataset.thumbnails !== status.thumbnails) {
    document.body.dataset.thumbnails = status.thumbnails;
    dispatchEvent(new Event("retouched"));
  }
  const text = news(status);
  drawBar($("progress"), status.progress);
  Object.assign($("activity"), { hidden: !text, textContent: text, href: text.endsWith("not read") ? "problems" : "folders" });
  $("start").words.placeholder = status.words ? "Describe what you want" : "Find a keyword or a file";
}

export async function followStatus() {
  const status = await getQuietly("status").catch(() => null);
  clearTimeout(timer);
  if (!document.hidden) timer = setTimeout(followStatus, status?.progress || !status?.ready ? BUSY_MS : IDLE_MS);
  $("unreachable").hidden = Boolean(status);
  if (!status) return;
  const differs = JSON.stringify(status) !== JSON.stringify(latest);
  latest = status;
  if (differs) show(status);
  for (const { listener, always } of listeners) if (always || differs) listener(status);
}
