// A word in its sentence and document. Selecting words turns the choices from labels into types of span.

import { fill, h } from "../dom.js";
import { KEYS } from "./claims.js";

const HINT = "Drag over words, or press ← and →, to label a whole span.";

const hue = (type) => [...type].reduce((sum, letter) => (sum * 47 + letter.codePointAt(0) * 29) % 360, 200);
const typeOf = (label) => (label === "O" ? "" : label.replace(/^[BI]-/, ""));

function wording(label) {
  const part = { "B-": " starts", "I-": " continues" }[label.slice(0, 2)] ?? "";
  return label === "O" ? "None" : typeOf(label) + part;
}

/** Each word as `show` draws it, with those of a span in one tinted run. */
export function labelled(tokens, labels, show) {
  const runs = [];
  tokens.forEach((token, place) => {
    const label = labels?.[place] ?? "O";
    if (!(label.startsWith("I-") && runs.length)) runs.push({ type: typeOf(label), words: [] });
    runs.at(-1).words.push(show(token, place), " ");
  });
  const span = ({ type, words }) => h("span.span", { style: { "--hue": hue(type) } }, words, h("small", type));
  return runs.map((run) => (run.type ? [span(run), " "] : run.words));
}

function choicesOf(labels, choose, likely) {
  const keyed = labels.filter((label) => label !== "O");
  return labels.map((label) => ({
    key: label === "O" ? "0" : KEYS[keyed.indexOf(label)],
    label: wording(label),
    style: label === likely && "likely",
    disabled: !choose(label),
    run: choose(label),
  }));
}

export function tags({ subject: [sentence, token], options, context }, { answer, mark, offer }) {
  const { tokens, before, after, types, guess } = context;
  const words = [];
  let anchor, selection; // the word at which it began, and its first and last

  // The first word continues nothing. Its buttons stay, so that each key keeps its meaning.
  const answering = (label) => (token > 0 || !label.startsWith("I-")) && (() => answer(label));
  const labelChoices = choicesOf(options, answering, guess?.labels[token]);
  const spanChoices = [
    ...choicesOf(options.includes("O") ? ["O", ...types] : types, (type) => () => markAs(type)),
    { key: "Escape", label: "Clear", style: "quiet", run: () => select() },
  ];

  function markAs(type) {
    const [start, last] = selection;
    const label = options.includes(type) ? type : `${start === token ? "B" : "I"}-${type}`;
    mark({ sentence, start, end: last + 1, label: type }, isSelected(token) ? label : null);
  }

  const isSelected = (place) => selection.length > 0 && selection[0] <= place && place <= selection[1];

  function select(...ends) {
    selection = ends.map((end) => Math.min(Math.max(end, 0), tokens.length - 1)).sort((one, other) => one - other);
    words.forEach((word, place) => word.classList.toggle("selected", isSelected(place)));
    fill(hint, ends.length ? "Now choose what the selected words are." : HINT);
    offer(ends.length ? spanChoices : labelChoices);
  }

  function word(text, place) {
    const onpointerdown = ({ shiftKey, pointerType }) => {
      const isSecondTap = pointerType === "touch" && selection[0] === selection[1];
      anchor = selection.length && (shiftKey || isSecondTap) ? (anchor ?? token) : place;
      select(anchor, place);
    };
    const onpointerenter = ({ buttons }) => buttons === 1 && selection.length && select(anchor ?? token, place);
    const attributes = answer ? { onpointerdown, onpointerenter } : {};
    return (words[place] = h(place === token ? "span.word.asked" : "span.word", attributes, text));
  }

  /** An arrow moves the selection's near end outwards, and with Shift its far end inwards. */
  function nudge(step, { shiftKey }) {
    const ends = selection.length ? [...selection] : [token, token];
    if (!shiftKey || ends[0] < ends[1]) ends[Number(step > 0 !== shiftKey)] += step;
    select(...ends);
  }

  const hint = h("p.muted.small");
  const around = (sentences) => sentences.length > 0 && h("p.muted", { dir: "auto" }, sentences.join(" "));
  const text = h("p.sentence", { dir: "auto" }, labelled(tokens, guess?.labels, word));
  select();
  return {
    title: ["What is “", h("bdi", tokens[token]), "” here?"],
    body: h("div.narrow.stack", h("div.card.document", around(before), text, around(after)), answer && hint),
    choices: labelChoices,
    keys: { ArrowLeft: (event) => nudge(-1, event), ArrowRight: (event) => nudge(1, event) },
  };
}
