// A dialog in which to find another entity. It starts with those that are most alike.

import { get } from "../api.js";
import { h } from "../dom.js";
import { showWhy } from "../feedback.js";
import { button, data, dialog, empty, loader, searchBox } from "../parts.js";
import { addsTo, count, details } from "../words.js";

const RESULTS = 20;
const CLUES = 3; // words of the name, and as many other values

const search = (text) => get("search", { text: text.slice(0, 100), limit: RESULTS });

/** The entities that share a word of its name or one of its values. The more and the rarer, the earlier. */
async function similar({ name, golden }) {
  const words = (name.match(/[\p{L}\p{N}]+/gu) ?? []).sort((one, other) => other.length - one.length);
  const values = golden.map(({ value }) => value).filter((value) => addsTo(name, value));
  const pages = await Promise.all([...words.slice(0, CLUES), ...values.slice(0, CLUES)].map(search));
  const found = new Map();
  for (const { total, rows } of pages) {
    for (const row of rows) found.set(row.id, { ...row, score: (found.get(row.id)?.score ?? 0) + total ** -0.25 });
  }
  return [...found.values()].sort((one, other) => other.score - one.score);
}

/** Passes one of its records to `choose`. "Why apart?" compares it with `record`, of the `current` entity. */
export function pickEntity(heading, verb, current, record, choose) {
  const recordOf = async (id) => (await get("entity", { id })).records[0].id;

  function row({ id, name, size, values }) {
    const facts = h("p.muted.small.clamp", data(details(name, [count(size, "record"), ...Object.values(values)])));
    const why = button("Why apart?", async () => showWhy([record, await recordOf(id)]), "quiet.small");
    const pick = button(verb, async () => choose(await recordOf(id)), "small");
    return h("li", h("div", h("strong", data(name || id)), facts), h("div.row", why, pick));
  }

  const results = h("div.results", empty("Looking for similar entities…"));
  const show = loader(results, async (text) => {
    const rows = text ? (await search(text)).rows : await similar(current);
    const others = rows.filter(({ id }) => id !== current.id).slice(0, RESULTS);
    return others.length
      ? h("ul.list", others.map(row))
      : empty("No other entity found", "Search by any of its words.");
  });
  dialog(heading, h("div.padded", searchBox("Search entities", "", show)), results);
  return show("");
}
