// Numbers and dates for people.

export const number = (value) => value.toLocaleString("en");
export const counted = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
export const day = (iso) =>
  new Date(iso).toLocaleDateString("en-GB", { dateStyle: "medium", timeZone: "UTC" });
export const moment = (iso) =>
  new Date(iso).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
export const percent = (share) => (share == null ? "–" : `${Math.round(100 * share)}%`);
export const quoted = (...names) => names.map((name) => `“${name}”`).join(", ");
