// Two records side by side, between the entities that hold them.

import { h, href } from "../dom.js";
import { data } from "../parts.js";
import { count } from "../words.js";
import { agree, marked } from "./differences.js";

export function entities({ subject, context: { about, guess } }, { answer }) {
  const [first, second] = guess?.entities ?? [];
  return {
    title: "Are these the same?",
    body: h(
      `div.pair${guess ? "" : ".alone"}`,
      comparison(subject, about),
      guess && [entityBeside(first, "A", first.id === second.id), entityBeside(second, "B", first.id === second.id)],
    ),
    choices: [
      { key: "s", label: "Same", style: "yes", run: () => answer("same") },
      { key: "d", label: "Different", style: "no", run: () => answer("different") },
    ],
  };
}

/** The columns of a record, without its id. */
const cells = (record, ids) =>
  Object.entries(record).filter(([name, text]) => !(/^id/.test(name) && ids.includes(text)));

function comparison(ids, [left, right]) {
  const cell = (text, other) => h("td", { dir: "auto" }, text ? marked(text, other) : h("span.blank", "blank"));
  const row = ([column, text]) => {
    const other = right[column];
    const [sign, meaning] = !(text && other) ? [] : agree(text, other) ? ["=", "agrees"] : ["≠", "differs"];
    const verdict = sign && h(`span.sign.${meaning}`, { role: "img", "aria-label": meaning }, sign);
    return (
      (text || other) &&
      h("tr", h("th", { scope: "row" }, h("span", data(column), verdict)), cell(text, other), cell(other, text))
    );
  };
  const head = (id, side) => h("th", { scope: "col" }, h("span.side", "AB"[side]), h("code", id));
  const rows = cells(left, ids).map(row).filter(Boolean);
  return h("div.card.records", h("table.compare", h("thead", h("tr", h("td"), ids.map(head))), h("tbody", rows)));
}

function entityBeside({ id, size, records }, side, isShared) {
  const line = (record) => {
    const [first, ...rest] = Object.entries(record)
      .filter(([name, text]) => name !== "id" && text)
      .map(([, text]) => text);
    return h("li", h("div.clamp", data(first)), h("div.muted.clamp", data(rest.join(" · "))));
  };
  const state = isShared ? "Now in one entity" : size > 1 ? "Now grouped with" : "Now on its own";
  return h(
    `section.beside.${side}`,
    h("h2", h("span.side", side), state),
    h("ul", records.map(line)),
    h("a.small", { href: href("entity", { id }) }, size > 1 ? `Open all ${count(size, "record")}` : "Open"),
  );
}
