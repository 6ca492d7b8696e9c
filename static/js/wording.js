// Numbers, times and sizes in plain words.

export const number = (value) => Math.round(value).toLocaleString("en");
export const roughly = (value) => number(Number(value.toPrecision(2)));
export const percent = (share) => `${Math.round(100 * share)}%`;
export const plural = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
export const pictures = (count) => plural(count, "picture");
export const day = (time) => new Date(time).toLocaleDateString("en-GB", { dateStyle: "medium" });
export const month = (time) => new Date(time).toLocaleDateString("en-GB", { month: "long", year: "numeric" });
export const megabytes = (bytes) => `${number(bytes / 1e6)} MB`;
export const click = matchMedia("(hover: none)").matches ? "Tap" : "Click";

export function duration(seconds) {
  if (seconds < 55) return `${Math.max(5, 5 * Math.round(seconds / 5))} s`;
  if (seconds < 5400) return `${Math.round(seconds / 60)} min`;
  return `${(seconds / 3600).toFixed(1)} h`;
}
