// A dialog in which to find another entity. It starts with those that are most alike.

import { get } from "../api.js";
import { h } from "../dom.js";
import { showWhy } from "../feedback.js";
import { button, data, dialog, empty, loader, searchBox } from "../parts.js";
import { count, details } from "../words.js";

const RESULTS = 20;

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
    const found = await (text ? get("search", { text, limit: RESULTS }) : get("entity/similar", { id: current.id }));
    const others = found.rows.filter(({ id }) => id !== current.id);
    return others.length
      ? h("ul.list", others.map(row))
      : empty("No other entity found", "Search by any of its words.");
  });
  dialog(heading, h("div.padded", searchBox("Search entities", "", show)), results);
  return show("");
}
