// Numbers, times and feedback in words.

export const number = (value, digits = 0) => value.toLocaleString("en", { maximumFractionDigits: digits });
export const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const heading = (name) => capital(name.replaceAll("_", " ")).replace(/\bf1\b/, "F1");
export const when = (time) =>
  new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }).replaceAll(" ", "\u00a0");

/** Only certainty reads as 100%. */
export function percent(share, digits = 0) {
  const step = 10 ** -digits;
  return `${(share < 1 ? Math.min(100 * share, 100 - step) : 100 * share).toFixed(digits)}%`;
}

export function plain(value) {
  if (value === null || value === undefined) return "";
  if (typeof value === "number") return number(value, 3);
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (Array.isArray(value)) return value.map(plain).join(", ");
  if (typeof value !== "object") return value;
  return Object.entries(value)
    .map(([name, part]) => `${name}: ${plain(part)}`)
    .join(", ");
}

/** An answer or an edit. */
export function statement({ action, subject: [sentence, first, end], value, text }, kind) {
  if (kind !== "tags") return action === "answer" ? text : capital(text);
  return `Sentence ${sentence}, ${end > first + 1 ? `words ${first} to ${end - 1}` : `word ${first}`}: ${value}`;
}

/** Whether a text has a word that the known text lacks. */
export function addsTo(known, text) {
  const words = new Set(known.toLowerCase().split(/[\s,]+/));
  return text
    .toLowerCase()
    .split(/[\s,]+/)
    .some((word) => word && !words.has(word));
}

/** A record's values on one line, without those that only repeat its name. */
export const details = (name, values) => values.filter((text) => addsTo(name, text)).join(" · ");
