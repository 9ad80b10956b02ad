// A word in its sentence and document. Selecting words turns the choices from labels into types of span.

import { fill, h } from "../dom.js";
import { KEYS } from "./claims.js";

const hue = (type) => [...type].reduce((sum, letter) => (sum * 47 + letter.codePointAt(0) * 29) % 360, 200);

/** Each word as `show` draws it, with those of a span in one tinted run. */
export function labelled(tokens, labels, show) {
  const runs = [];
  tokens.forEach((token, place) => {
    const label = labels?.[place] ?? "O";
    if (!(label.startsWith("I-") && runs.length)) runs.push({ type: label.slice(2), words: [] });
    runs.at(-1).words.push(show(token, place), " ");
  });
  const span = ({ type, words }) => h("span.span", { style: { "--hue": hue(type) } }, words, h("small", type));
  return runs.map((run) => (run.type ? [span(run), " "] : run.words));
}

export function tags({ subject: [sentence, token], options, context }, { answer, mark, offer }) {
  const { tokens, before, after, types, guess } = context;
  const words = [];
  let anchor, selection; // where it began, and its first and last word

  const wording = (label) =>
    label === "O" ? "None" : `${label.slice(2)} ${label[0] === "B" ? "starts" : "continues"}`;
  const keyed = (labels) =>
    labels.map((label) => [label, label === "O" ? "0" : KEYS[labels.filter((each) => each !== "O").indexOf(label)]]);
  const labelChoices = keyed(options).map(([label, key]) => {
    return { key, label: wording(label), style: label === guess?.labels[token] && "likely", run: () => answer(label) };
  });
  const spanChoices = [
    ...keyed(["O", ...types]).map(([type, key]) => ({
      key,
      label: type === "O" ? "None" : type,
      run: () => markAs(type),
    })),
    { key: "Escape", label: "Clear", style: "quiet", run: () => select() },
  ];

  function markAs(label) {
    const [start, last] = selection;
    const own = label === "O" ? label : `${start === token ? "B" : "I"}-${label}`;
    mark({ sentence, start, end: last + 1, label }, start <= token && token <= last ? own : null);
  }

  function select(one, other) {
    selection =
      one === undefined ? null : [Math.max(Math.min(one, other), 0), Math.min(Math.max(one, other), tokens.length - 1)];
    words.forEach((word, place) =>
      word.classList.toggle("selected", !!selection && selection[0] <= place && place <= selection[1]),
    );
    fill(
      hint,
      selection
        ? "Now choose what the selected words are."
        : "Drag over words, or press ← and →, to label a whole span.",
    );
    offer?.(selection ? spanChoices : labelChoices);
  }

  function word(text, place) {
    const onpointerdown = ({ shiftKey, pointerType }) => {
      const extendsIt = selection && (shiftKey || (pointerType === "touch" && selection[0] === selection[1]));
      select((anchor = extendsIt ? (anchor ?? token) : place), place);
    };
    const onpointerenter = ({ buttons }) => buttons === 1 && selection && select(anchor ?? token, place);
    const attributes = answer ? { onpointerdown, onpointerenter } : {};
    return (words[place] = h(`span.word${place === token ? ".asked" : ""}`, attributes, text));
  }

  // An arrow moves the selection's near end outwards, and with Shift its far end inwards.
  const nudge =
    (step) =>
    ({ shiftKey }) => {
      const ends = [...(selection ?? [token, token])];
      if (!shiftKey || ends[0] < ends[1]) ends[Number(step > 0 !== shiftKey)] += step;
      select(...ends);
    };

  const hint = h("p.muted.small");
  const around = (sentences) => sentences.length > 0 && h("p.muted", { dir: "auto" }, sentences.join(" "));
  const text = h("p.sentence", { dir: "auto" }, labelled(tokens, guess?.labels, word));
  select();
  return {
    title: ["What is “", h("bdi", tokens[token]), "” here?"],
    body: h("div.narrow.stack", h("div.card.document", around(before), text, around(after)), answer && hint),
    choices: labelChoices,
    keys: { ArrowLeft: nudge(-1), ArrowRight: nudge(1) },
  };
}
