// Marks what one text has and another lacks, whatever the case, the punctuation and the order of the words.

import { h } from "../dom.js";

// A sign counts where it can change the meaning, as in -5, A+ and C#.
const WORDS = /((?:(?<![\p{L}\p{N}])-(?=\d))?[\p{L}\p{M}\p{N}]+|[\p{S}#%])/u;
const MOST_WORDS = 400; // beyond which near misses are not looked for

const wordsOf = (text) => text.split(WORDS).flatMap((piece, place) => (place % 2 ? piece.toLowerCase() : []));
const isNumber = (word) => /^-?\d+$/.test(word);

/** The order of numbers matters: 02/03 is not 03/02. */
function essence(text) {
  const words = wordsOf(text);
  return String([words.filter(isNumber), words.filter((word) => !isNumber(word)).sort()]);
}

export const agree = (text, other) => essence(text) === essence(other);

/** The nodes that show `text`. */
export function marked(text, other) {
  if (!text || !other) return [text];
  const [own, others] = [wordsOf(text), wordsOf(other)];
  const [ours, theirs] = [new Set(own), new Set(others)];
  const unmatched = theirs.size > MOST_WORDS ? [] : [...theirs].filter((word) => !ours.has(word));
  const numbers = others.filter(isNumber);
  const areParallel = numbers.length === own.filter(isNumber).length;
  return text.split(WORDS).map((piece, place) => {
    if (place % 2 === 0) return piece;
    if (!areParallel || !isNumber(piece)) return theirs.has(piece.toLowerCase()) ? piece : against(piece, unmatched);
    const counterpart = numbers.shift();
    return piece === counterpart ? piece : against(piece, [counterpart]);
  });
}

/** A word that nearly is one of the others is marked only where it differs. */
function against(word, others) {
  const letters = [...word];
  const [start, end] = others.map((other) => sharedEnds(letters, [...other])).reduce(longer, [0, 0]);
  const isNear = start + end < letters.length && 2 * (start + end) >= letters.length && letters.length > 2;
  if (!isNear) return h("mark", word);
  const part = (from, to) => letters.slice(from, to).join("");
  return [part(0, start), h("mark", part(start, letters.length - end)), part(letters.length - end)];
}

const longer = (one, other) => (other[0] + other[1] > one[0] + one[1] ? other : one);

function sharedEnds(letters, others) {
  const most = Math.min(letters.length, others.length);
  let [start, end] = [0, 0];
  while (start < most && letters[start].toLowerCase() === others[start]) start++;
  while (start + end < most && letters.at(-1 - end).toLowerCase() === others.at(-1 - end)) end++;
  return [start, end];
}
