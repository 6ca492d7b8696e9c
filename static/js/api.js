// The server's JSON interface.

import { link } from "./address.js";

/** A refusal whose message is written for the user. */
export class Refusal extends Error {}

/** The server did not answer, or cannot just now. */
export class Outage extends Refusal {}

export const url = (path, parameters) => link(`api/v1/${path}`, parameters);
export const thumbnailUrl = (image) => url(`images/${image}/thumbnail`, { v: document.body.dataset.thumbnails });
export const uploadUrl = (upload) => url(`uploads/${upload}`);
export const segmentUrl = (image, node) => url(`images/${image}/segments/${node}/mask`);
export const cutoutUrl = (image, node) => url(`images/${image}/segments/${node}/cutout`);

/** The server keeps it with each change, so that Undo takes back this tab's latest and nobody else's. */
const author = (sessionStorage.author ??= crypto.getRandomValues(new Uint32Array(3)).join(""));

const SLOW_MS = 400;
let slowCalls = 0;

/** A call that the user would notice shows a moving line at the top of the page. */
function showingWait(call) {
  let slow = 0;
  const count = (change) => document.body.classList.toggle("waiting", (slowCalls += change) > 0);
  const timer = setTimeout(() => count((slow = 1)), SLOW_MS);
  return call.finally(() => (slow ? count(-1) : clearTimeout(timer)));
}

async function call(address, options) {
  const unanswered = () => {
    throw new Outage("PicSOM does not answer. Is it still running?");
  };
  const response = await fetch(address, options).catch(unanswered);
  if (response.status === 401) location.reload();
  if (!response.ok) {
    const { detail } = await response.json().catch(() => ({ detail: `The server answered ${response.status}.` }));
    throw Object.assign(new (response.status > 500 ? Outage : Refusal)(detail), { status: response.status });
  }
  return response.status === 204 ? null : response.json().catch(unanswered);
}

export const getQuietly = (path, parameters) => call(url(path, parameters));
export const get = (path, parameters) => showingWait(getQuietly(path, parameters));

let lastTurn = Promise.resolve();
let unsent = 0;

function inTurn(request) {
  const answer = lastTurn.then(() => showingWait(request()));
  lastTurn = answer.catch(() => {});
  return answer;
}

/** Writes go out one at a time, so that the server sees them in the order they were made. */
export function send(method, path, body) {
  const isJson = body !== undefined && !(body instanceof FormData);
  const headers = { "PicSOM-Author": author, ...(isJson && { "Content-Type": "application/json" }) };
  unsent += 1;
  return inTurn(() => call(url(path), { method, headers, body: isJson ? JSON.stringify(body) : body }).finally(() => (unsent -= 1)));
}

export const post = (path, body) => send("POST", path, body);

/** A read that takes its turn among the writes, so that its answer is never older than an earlier one of theirs. */
export const getInTurn = (path, parameters) => inTurn(() => getQuietly(path, parameters));

/** Resolves when every write is in, those that follow from others included. */
export async function written() {
  while (unsent) {
    await lastTurn;
    await new Promise((resolve) => setTimeout(resolve));
  }
}

/** Resolves to the upload's id. */
export async function upload(file) {
  const form = new FormData();
  form.append("file", file);
  return (await post("uploads", form)).id;
}

/** A list's pages, in the form that a grid asks for them: each item names its `image`. */
export const pagesOf = (path, parameters) => async (offset, limit) => {
  const { total, items } = await get(path, { ...parameters, offset, limit });
  return { total, items: items.map((item) => ({ image: item.id, ...item })) };
};

/** All of a list. */
export async function everything(path, parameters) {
  const items = [];
  for (let page; !page || (page.items.length && items.length < page.total); items.push(...page.items)) {
    page = await get(path, { ...parameters, offset: items.length, limit: 1000 });
  }
  return items;
}

addEventListener("beforeunload", (event) => unsent && event.preventDefault());
