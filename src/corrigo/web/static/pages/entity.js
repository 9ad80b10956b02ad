// An entity: its golden record, records, tree and history, and the edits that change them.

import { get, mayEdit, me, post } from "../api.js";
import { fill, go, h, href } from "../dom.js";
import { entryList, reason, showWhy, undoButton, verdict } from "../feedback.js";
import { button, card, data, dialog, empty, field, loader, meter, prompt, searchBox, table, title } from "../parts.js";
import { count, percent, statement, when } from "../words.js";

const OPEN_LEVELS = 3;

let lastEdit; // whose verdict the next drawing of the page shows

export async function entity(parameters) {
  const id = parameters.get("id") ?? (await get("record", { id: parameters.get("record") })).entity;
  const found = await get("entity", { id });
  const outcome =
    lastEdit &&
    h(
      "div.card.outcome",
      { role: "status" },
      verdict(lastEdit),
      h("p", statement(lastEdit, me.kind), ". ", h("span.muted", reason(lastEdit))),
      undoButton(lastEdit),
    );
  lastEdit = null;
  const ids = found.records.map((record) => record.id);
  const merge = () =>
    pick("Merge with another entity", "Merge", found, ids[0], (other) =>
      edit("link", { records: [ids[0], other] }, ids[0]),
    );
  const remark = [
    h("code", found.id),
    ` · ${count(found.size, "record")}`,
    found.id !== id && [" · took over from ", h("code", id)],
  ];
  return h(
    "div.stack",
    title(data(found.name || found.id), remark, mayEdit() && button("Merge with…", merge)),
    outcome,
    card("Golden record", golden(found)),
    records(found, ids),
    h("div.columns", card("Tree", h("div.tree.padded", branch(found.tree, found, 0))), card("History", history(found))),
  );
}

/** Afterwards the page follows a record, since the entity's id may change. */
async function edit(verb, body, followed) {
  lastEdit = await post(`edits/${verb}`, body);
  go(href("entity", { record: followed }));
}

function golden({ golden, records: [{ id: record }] }) {
  const correct = ({ column, value }) => {
    const input = h("input", { value });
    prompt("Correct a value", field(data(column), input), "Correct", () =>
      edit("correct", { record, column, value: input.value }, record),
    );
  };
  const cells = (each) => [
    h("span.muted", data(each.column)),
    each.value ? h("strong", data(each.value)) : h("span.blank", "blank"),
    each.value ? meter(each.confidence) : "",
    h("span.muted", data(each.origin)),
    mayEdit() && button("Correct", () => correct(each), "quiet.small", { "aria-label": `Correct ${each.column}` }),
  ];
  return table("Golden record", ["Column", "Value", "Confidence", "From", ".Actions"], golden.map(cells));
}

function records(found, ids) {
  const boxes = ids.map((id) =>
    h("input", { type: "checkbox", value: id, "aria-label": `Select ${id}`, onchange: offer }),
  );
  const all = h("input", { type: "checkbox", "aria-label": "Select all" });
  all.onchange = () => offer(boxes.forEach((box) => (box.checked = all.checked)));
  const actions = h("div.row.wrap");

  function offer() {
    const ticked = boxes.filter((box) => box.checked).map((box) => box.value);
    const staying = boxes.find((box) => !box.checked)?.value;
    const move = (to) => edit("move", { records: ticked, to }, staying ?? to);
    all.checked = !staying;
    all.indeterminate = ticked.length > 0 && !!staying;
    if (!ticked.length)
      return fill(
        actions,
        h(
          "span.muted.small",
          mayEdit() ? "Tick records to split, move or compare them" : "Tick two records to compare them",
        ),
      );
    fill(
      actions,
      h("span.muted", `${ticked.length} selected`),
      ticked.length === 2 && button("Why together?", () => showWhy(ticked), "small"),
      mayEdit() && staying && button("Split off", () => edit("split", { records: ticked }, staying), "small"),
      mayEdit() &&
        button("Move to…", () => pick("Move to another entity", "Move here", found, ticked[0], move), "small"),
    );
  }

  const columns = Object.keys(found.records[0].values).filter((column) =>
    found.records.some(({ values }) => values[column]),
  );
  const cells = ({ id, confidence, values }, place) => [
    boxes[place],
    h("code", id),
    ...columns.map((column) => h("span.cut", { title: values[column] }, data(values[column]))),
    meter(confidence),
    ids.length > 1 &&
      button("Why?", () => showWhy([id, ids[place ? 0 : 1]]), "quiet.small", { "aria-label": `Why? ${id}` }),
  ];
  offer();
  const more = found.size > ids.length && h("p.muted.padded", `The first ${count(ids.length, "record")} are shown.`);
  return card(
    "Records",
    [table("Records", [all, "Id", ...columns.map(data), "Confidence", ".Actions"], found.records.map(cells)), more],
    actions,
  );
}

/** Lets the person search for another entity, and passes one of its records to `choose`. */
function pick(name, verb, found, record, choose) {
  const recordOf = async (id) => (await get("entity", { id })).records[0].id;
  const row = ({ id, name, size, values }) => {
    const facts = [count(size, "record"), ...Object.values(values).filter((value) => value && !name.includes(value))];
    const why = button("Why apart?", async () => showWhy([record, await recordOf(id)]), "quiet.small");
    const text = h("div", h("strong", data(name || id)), h("p.muted.small.clamp", data(facts.join(" · "))));
    return h(
      "li",
      text,
      h(
        "div.row",
        why,
        button(verb, async () => choose(await recordOf(id)), "small"),
      ),
    );
  };
  const results = h("div.results");
  const show = loader(results, async (text) => {
    const others = (await get("search", { text, limit: 20 })).rows.filter(({ id }) => id !== found.id);
    return others.length ? h("ul.list", others.map(row)) : empty("No other entity found", "Try fewer words.");
  });
  const start = found.name.split(/\s+/).at(-1).slice(0, 100);
  dialog(name, h("div.padded", searchBox("Search entities", start, show)), results);
  return show(start);
}

function branch(node, found, depth) {
  if (!node.children) {
    const values = Object.values(found.records.find(({ id }) => id === node.record)?.values ?? {});
    return h("div.leaf", h("code", node.record), " ", h("span.muted", data(values.filter(Boolean).join(" · "))));
  }
  const box = h(
    "details",
    { open: depth < OPEN_LEVELS },
    h("summary", `${count(leaves(node), "record")}, joined at ${percent(node.chance)}`),
  );
  // A large tree is drawn only as far as it is opened.
  const grow = () => box.append(...node.children.map((child) => branch(child, found, depth + 1)));
  if (box.open) grow();
  else box.addEventListener("toggle", grow, { once: true });
  return box;
}

const leaves = (node) => node.children?.reduce((sum, child) => sum + leaves(child), 0) ?? 1;

function history({ history, feedback }) {
  if (!history.length && !feedback.length) return empty("No changes yet", "This entity is as Corrigo first formed it.");
  const event = ({ time, text }) => h("li", h("div", text, time && h("p.muted.small", when(time))));
  return [
    feedback.length > 0 && entryList(feedback.toReversed()),
    history.length > 0 && h("ul.list", history.toReversed().map(event)),
  ];
}
