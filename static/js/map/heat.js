// Surfaces as colour.

const WARM = [255, 112, 40];
const COLD = [40, 100, 230];

/** Paint rows of values from −1 to 1 on a canvas, one pixel each: warm above zero, cold below, clear at zero. */
export function paintSurface(canvas, rows, strength = 1) {
  const pixels = new ImageData(rows.length, rows.length);
  rows.flat().forEach((value, unit) =>
    pixels.data.set([...(value > 0 ? WARM : COLD), 255 * strength * Math.sqrt(Math.abs(value))], 4 * unit));
  Object.assign(canvas, { width: rows.length, height: rows.length }).getContext("2d").putImageData(pixels, 0, 0);
  return canvas;
}
