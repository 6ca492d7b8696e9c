// While the user looks, the next round is ranked and its thumbnails are fetched.

import { getQuietly, thumbnailUrl, written } from "../api.js";

/** A run of quick marks gets one preview. */
const PAUSE_MS = 120;
let timer;
let previous = Promise.resolve();
/** Held, so that the browser keeps them decoded. */
let thumbnails = [];

async function fetchPreview(path, parameters, onPreview, asked) {
  await written();
  if (asked !== timer) return;
  const preview = await getQuietly(`${path}/preview`, parameters);
  if (asked !== timer) return;
  onPreview(preview);
  thumbnails = preview.results.map(({ image }) => Object.assign(new Image(), { src: thumbnailUrl(image) }));
  await Promise.all(thumbnails.map((thumbnail) => thumbnail.decode()));
}

export function cancelPreview() {
  clearTimeout(timer);
  timer = null;
}

/** A failure is left for the round itself to report. */
export function previewSoon(path, parameters, onPreview) {
  cancelPreview();
  const asked = setTimeout(() => {
    previous = previous.then(() => fetchPreview(path, parameters, onPreview, asked)).catch(() => {});
  }, PAUSE_MS);
  timer = asked;
}
