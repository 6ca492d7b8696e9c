// Surfaces as colour.

const WARM = [255, 112, 40];
const COLD = [40, 100, 230];
const VEIL = [16, 18, 28];

/** Paint rows of values from −1 to 1 on a canvas, one pixel each. */
function paint(canvas, rows, colourOf) {
  const pixels = new ImageData(rows.length, rows.length);
  rows.flat().forEach((value, unit) => pixels.data.set(colourOf(value), 4 * unit));
  Object.assign(canvas, { width: rows.length, height: rows.length }).getContext("2d").putImageData(pixels, 0, 0);
  return canvas;
}

/** Warm above zero, cold below, clear at zero. */
export const paintSurface = (canvas, rows) =>
  paint(canvas, rows, (value) => [...(value > 0 ? WARM : COLD), 255 * Math.sqrt(Math.abs(value))]);

/** To lay over pictures: high places glow and stay easy to see, and the rest is in shade. */
export const paintHeat = (canvas, rows) => paint(canvas, rows, (value) => {
  const height = Math.sqrt(Math.max(0, value));
  return [...WARM.map((warm, band) => VEIL[band] + height * (warm - VEIL[band])), 165 - 115 * height];
});
