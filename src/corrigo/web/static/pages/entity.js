// An entity: its golden record, records, tree and history, and the edits that change them.

import { get, mayEdit, me, post } from "../api.js";
import { fill, go, h, href } from "../dom.js";
import { entryList, reason, showWhy, undoButton, verdict } from "../feedback.js";
import { button, card, cut, data, empty, field, meter, prompt, table, title } from "../parts.js";
import { count, details, percent, statement, when } from "../words.js";
import { pickEntity } from "./picker.js";

const OPEN_LEVELS = 3;

let lastEdit; // whose verdict the next drawing of the page shows

export async function entity(parameters) {
  const id = parameters.get("id") ?? (await get("record", { id: parameters.get("record") })).entity;
  const found = await get("entity", { id });
  const first = found.records[0].id;
  const link = (other) => edit("link", { records: [first, other] }, first);
  const merge = button("Merge with…", () => pickEntity("Merge with another entity", "Merge", found, first, link));
  const heritage = found.id !== id && [" · took over from ", h("code", id)];
  const remark = [h("code", found.id), ` · ${count(found.size, "record")}`, heritage];
  const tree = h("div.tree.padded", { tabindex: 0 }, branch(found.tree, found, 0));
  return h(
    "div.stack",
    title(data(found.name || found.id), remark, mayEdit() && merge),
    outcome(),
    card("Golden record", golden(found.golden, first)),
    records(found),
    h("div.columns", card("Tree", tree), card("History", history(found))),
  );
}

/** Afterwards the page follows a record, since the entity's id may change. */
async function edit(verb, body, followed) {
  lastEdit = await post(`edits/${verb}`, body);
  go(href("entity", { record: followed }));
  scrollTo(0, 0);
}

function outcome() {
  const entry = lastEdit;
  lastEdit = null;
  if (!entry) return null;
  const text = h("p", statement(entry, me.kind), ". ", h("span.muted", reason(entry)));
  return h("div.card.outcome", { role: "status" }, verdict(entry), text, undoButton(entry));
}

function golden(fields, record) {
  const correct = (column, value) => {
    const input = h("input", { value });
    const save = () => edit("correct", { record, column, value: input.value }, record);
    prompt("Correct a value", field(data(column), input), "Save", save);
  };
  const cells = ({ column, value, confidence, origin }) => [
    h("span.muted", data(column)),
    value ? h("p.value", data(value)) : h("span.blank", "blank"),
    value && meter(confidence),
    h("span.muted", cut(origin)),
    mayEdit() && button("Edit", () => correct(column, value), "quiet.small", { "aria-label": `Edit ${column}` }),
  ];
  return table("Golden record", ["Column", "Value", "Confidence", "From", ".Actions"], fields.map(cells));
}

function records(found) {
  const ids = found.records.map(({ id }) => id);
  const tickBox = (label, onchange) => h("input", { type: "checkbox", "aria-label": label, onchange });
  const boxes = ids.map((id) => tickBox(`Select ${id}`, offer));
  const all = tickBox("Select all", () => offer(boxes.forEach((box) => (box.checked = all.checked))));
  const actions = h("div.row.wrap");

  function offer() {
    const ticked = ids.filter((_, place) => boxes[place].checked);
    const staying = ids.find((_, place) => !boxes[place].checked);
    all.checked = !staying;
    all.indeterminate = ticked.length > 0 && !all.checked;
    const hint = mayEdit() ? "Tick records to split, move or compare them" : "Tick two records to compare them";
    fill(actions, ticked.length ? groupActions(found, ticked, staying) : h("span.muted.small", hint));
  }

  const isFilled = (column) => found.records.some(({ values }) => values[column]);
  const columns = Object.keys(found.records[0].values).filter(isFilled);
  const why = (id) =>
    button("Why?", () => showWhy([id, neighbour(found.tree, id)]), "quiet.small", { "aria-label": `Why? ${id}` });
  const cells = ({ id, confidence, values }, place) => [
    boxes[place],
    h("code", id),
    h("div.row", meter(confidence), ids.length > 1 && why(id)),
    ...columns.map((column) => h("span.cell.clamp", { title: values[column], dir: "auto" }, values[column])),
  ];
  offer();
  const rows = table("Records", [all, "Id", "Confidence", ...columns.map(data)], found.records.map(cells));
  const more = found.size > ids.length && h("p.muted.padded", `The first ${count(ids.length, "record")} are shown.`);
  return card("Records", [rows, more], actions);
}

function groupActions(found, ticked, staying) {
  const split = () => edit("split", { records: ticked }, staying);
  const moveTo = (to) => edit("move", { records: ticked, to }, staying ?? to);
  const move = () => pickEntity("Move to another entity", "Move here", found, ticked[0], moveTo);
  return [
    h("span.muted", `${ticked.length} selected`),
    ticked.length === 2 && button("Why together?", () => showWhy(ticked), "small"),
    mayEdit() && [staying && button("Split off", split, "small"), button("Move to…", move, "small")],
  ];
}

const leaves = (node) => node.children?.flatMap(leaves) ?? [node.record];

/** A record that joined this one first. */
function neighbour({ children = [] }, id) {
  if (children.some(({ record }) => record === id)) return children.flatMap(leaves).find((other) => other !== id);
  return children.map((child) => neighbour(child, id)).find(Boolean);
}

function branch(node, found, depth) {
  if (!node.children) {
    const [first = "", ...rest] = Object.values(found.records.find(({ id }) => id === node.record).values);
    return h("div.leaf", h("code", node.record), " ", data(first), " ", h("span.muted", data(details(first, rest))));
  }
  const summary = h("summary", `${count(leaves(node).length, "record")}, joined at ${percent(node.chance)}`);
  const box = h("details", { open: depth < OPEN_LEVELS }, summary);
  // A large tree is drawn only as far as it is opened.
  const grow = () => box.append(...node.children.map((child) => branch(child, found, depth + 1)));
  if (box.open) grow();
  else box.addEventListener("toggle", grow, { once: true });
  return box;
}

function history({ history, feedback }) {
  if (!history.length && !feedback.length) return empty("No changes yet", "This entity is as Corrigo first formed it.");
  const event = ({ time, text }) => h("li", h("div", text, h("p.muted.small", when(time))));
  const events = history.length > 0 && h("ul.list", history.toReversed().map(event));
  return [feedback.length > 0 && entryList(feedback.toReversed()), events];
}
