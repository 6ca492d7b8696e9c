// Pages show what is stored. The server keeps the history, and a page draws anew whenever the library has changed.

import { link } from "./address.js";
import { Outage, post, send, written } from "./api.js";
import { element } from "./dom.js";
import { followStatus, onStatus } from "./status.js";
import { toast } from "./toast.js";
import { number } from "./wording.js";

const redraws = [];
let drawing = Promise.resolve();
/** The cause of the redraw that is waiting for its turn. */
let due = null;
/** The library's revision when the page was sent, or was last drawn anew. */
let { revision } = document.body.dataset;
let askingFor = null;

/** `redraw(cause)` fetches and draws what is stored. The cause is "own", "undo" or "elsewhere". */
export function onChange(redraw) {
  redraws.push(redraw);
}

/** One at a time. Those that are asked for meanwhile become one. */
function queueRedraw(cause) {
  const isQueued = Boolean(due);
  if (!isQueued || due === "elsewhere" || cause === "undo") due = cause;
  if (isQueued) return drawing;
  return (drawing = drawing.catch(() => {}).then(written).then(async () => {
    const reason = due;
    due = null;
    await Promise.all(redraws.map((redraw) => redraw(reason)));
    dispatchEvent(new CustomEvent("redrawn", { detail: reason }));
  }));
}

/** Resolves when the page has drawn all the changes that it knows of. */
export const redrawn = () => drawing;

/** Draw anew now. The revision is read first, so that this change is not then taken for somebody else's. */
export async function redraw(cause) {
  askingFor = cause;
  await followStatus().finally(() => (askingFor = null));
  await queueRedraw(cause);
}

async function undo({ id, query }) {
  const answer = await post(link("history/undo", { change: id, query }));
  await redraw("undo");
  return answer;
}

function sayUndone({ change, kept }) {
  const redo = () => post(link("history/redo", { change: change.id })).then(announce).then(() => redraw("undo"));
  const rest = kept ? ` ${number(kept)} stay, having been changed since.` : "";
  toast(element("span", {}, `Undone: ${change.summary}.${rest}`), element("button", { class: "edits", click: redo }, "Redo"));
}

/** This tab's latest change; on a query's page, its latest to that query. */
export const undoLatest = () => undo({ query: document.body.dataset.query }).then(sayUndone);
export const undoQuietly = (answer) => answer?.change && undo(answer.change);

/** Say what a write did, with a button that undoes just that. */
export function announce({ change }, ...extra) {
  if (!change) return toast("That changed nothing.");
  toast(element("span", {}, `${change.summary}. `, ...extra), element("button", { click: () => undo(change).then(sayUndone) }, "Undo"));
}

/** For a write after which the page is left. */
export const announceOnNextPage = ({ change }) => (sessionStorage.announced = JSON.stringify({ change }));

/** Write, say what was done, and draw anew. Resolves to the answer. */
export async function change(method, path, body, ...extra) {
  const answer = await send(method, path, body);
  announce(answer, ...extra);
  await redraw("own");
  return answer;
}

/** Values that are on their way to the server, to show meanwhile. */
export class Pending {
  #writes = new Map();

  constructor(draw) {
    this.draw = draw;
  }

  has = (key) => this.#writes.has(key);
  get = (key) => this.#writes.get(key)?.value;

  async during(keys, value, storing) {
    const write = { value };
    for (const key of keys) this.#writes.set(key, write);
    this.draw();
    try {
      return await storing;
    } finally {
      for (const key of keys) if (this.#writes.get(key) === write) this.#writes.delete(key);
      this.draw();
    }
  }
}

onStatus((status) => {
  const moved = status.revision !== revision;
  revision = status.revision;
  if (moved && !askingFor) queueRedraw("elsewhere");
}, { always: true });

// What could not be fetched is fetched when the server next answers.
addEventListener("unhandledrejection", ({ reason }) => reason instanceof Outage && (revision = null));
addEventListener("pageshow", ({ persisted }) => persisted && redraw("elsewhere"));
if (sessionStorage.announced) announce(JSON.parse(sessionStorage.announced));
delete sessionStorage.announced;
