// Marks what one text has and another lacks, whatever the case and the order of the words.

import { h } from "../dom.js";

const WORDS = /([\p{L}\p{M}\p{N}]+)/u;
const MOST_WORDS = 400; // beyond which near misses are not looked for

const wordsOf = (text) =>
  text
    .toLowerCase()
    .split(WORDS)
    .filter((_, place) => place % 2);

/** The nodes that show `text`. A word that the other nearly has is marked only where it differs. */
export function marked(text, other) {
  if (!text || !other) return [text];
  const [own, others] = [new Set(wordsOf(text)), new Set(wordsOf(other))];
  const unmatched = others.size > MOST_WORDS ? [] : [...others].filter((word) => !own.has(word));
  return text.split(WORDS).map((piece, place) => {
    if (place % 2 === 0 || others.has(piece.toLowerCase())) return piece;
    const letters = [...piece];
    const [start, end] = unmatched.map((word) => sharedEnds(letters, [...word])).reduce(longer, [0, 0]);
    const isNear = start + end < letters.length && 2 * (start + end) >= letters.length;
    if (!isNear) return h("mark", piece);
    const part = (from, to) => letters.slice(from, to).join("");
    return [part(0, start), h("mark", part(start, letters.length - end)), part(letters.length - end)];
  });
}

export const agree = (text, other) => String(wordsOf(text).sort()) === String(wordsOf(other).sort());

const longer = (one, other) => (other[0] + other[1] > one[0] + one[1] ? other : one);

function sharedEnds(letters, others) {
  const most = Math.min(letters.length, others.length);
  let [start, end] = [0, 0];
  while (start < most && letters[start].toLowerCase() === others[start]) start++;
  while (start + end < most && letters.at(-1 - end).toLowerCase() === others.at(-1 - end)) end++;
  return [start, end];
}
