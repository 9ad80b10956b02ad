// Two records side by side, between the entities that hold them.

import { h, href } from "../dom.js";
import { data } from "../parts.js";
import { count, details } from "../words.js";
import { agree, marked } from "./differences.js";

const SIDES = "AB";

export function entities({ subject, context: { about, guess } }, { answer }) {
  // A record's id is its first field, unless JavaScript has moved columns named by numbers ahead of it.
  const idField = Object.keys(about[0]).find((name) => subject.every((id, side) => about[side][name] === id));
  const cells = (record) => Object.entries(record).filter(([name]) => name !== idField);
  const beside = guess?.entities.map((entity, side) => entityBeside(entity, SIDES[side], guess.entities, cells));
  return {
    title: "Are these the same?",
    body: h(guess ? "div.pair" : "div.pair.alone", comparison(subject, cells(about[0]), about[1]), beside),
    choices: [
      { key: "s", label: "Same", style: "yes", run: () => answer("same") },
      { key: "d", label: "Different", style: "no", run: () => answer("different") },
    ],
  };
}

function comparison(ids, left, right) {
  const heads = ids.map((id, side) => h("th", { scope: "col" }, h("span.side", SIDES[side]), h("code", id)));
  const rows = left.map(([column, text]) => row(column, text, right[column]));
  return h("div.card.records", h("table.compare", h("thead", h("tr", h("td"), heads)), h("tbody", rows)));
}

function row(column, left, right) {
  if (!left && !right) return null;
  const [sign, meaning] = agree(left, right) ? ["=", "agrees"] : ["≠", "differs"];
  const verdict = left && right && h(`span.sign.${meaning}`, { role: "img", "aria-label": meaning }, sign);
  const cell = (text, other) => h("td", { dir: "auto" }, text ? marked(text, other) : h("span.blank", "blank"));
  return h("tr", h("th", { scope: "row" }, h("span", data(column), verdict)), cell(left, right), cell(right, left));
}

function entityBeside({ id, size, records }, side, both, cells) {
  const line = (record) => {
    const [first = "", ...rest] = cells(record).flatMap(([, text]) => text || []);
    return h("li", h("div.clamp", data(first)), h("div.muted.clamp", data(details(first, rest))));
  };
  const isShared = both[0].id === both[1].id;
  const state = isShared ? "Now grouped with B" : size > 1 ? "Now grouped with" : "Now on its own";
  if (isShared && side === "B") return h("section.beside.B", h("h2", h("span.side", side), "Now grouped with A"));
  return h(
    `section.beside.${side}`,
    h("h2", h("span.side", side), state, isShared && size > 2 && " and"),
    h("ul", records.map(line)),
    h("a.small", { href: href("entity", { id }) }, size > 1 ? `Open all ${count(size, "record")}` : "Open"),
  );
}
