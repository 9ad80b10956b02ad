// The dashboard's table of reviewers.

import { get, put, remove } from "../api.js";
import { go, h, href } from "../dom.js";
import { badge, button, card, cut, data, empty, meter, prompt, table } from "../parts.js";
import { count, number, percent } from "../words.js";

const HEADINGS = ["Name", "Reliability", "90% interval", "Entries", "Checked", ".Actions"];
const TRUST = { title: "A trusted reviewer's feedback binds, like yours" };

export async function reviewers() {
  const people = await get("reviewers");
  const nobody = empty("No reviewers yet", h("a", { href: href("team") }, "Invite a colleague"));
  return card("Reviewers", people.length ? table("Reviewers", HEADINGS, people.map(cells)) : nobody);
}

function cells({ name, reliability, low, high, entries, checked, trusted }) {
  const trust = () => put("reviewers/trust", { name, trusted: !trusted }).then(() => go());
  const actions = [
    button(trusted ? "Stop trusting" : "Trust", trust, "small", TRUST),
    button("Undo all…", () => undoAll(name, entries), "small", { disabled: !entries }),
  ];
  return [
    h("span.row", h("strong", cut(name)), trusted && badge("Trusted", "good")),
    meter(reliability, low, high),
    h("span.muted", cut(`${percent(low)} to ${percent(high)}`)),
    number(entries),
    number(checked),
    h("div.row.end", actions),
  ];
}

function undoAll(name, entries) {
  const warning = h("p", `This takes back ${count(entries, "entry", "entries")} by `, data(name), ", for good.");
  const undo = () => remove("reviewers/feedback", { name }).then(() => go());
  prompt("Undo everything by one reviewer", warning, "Undo everything", undo, "danger");
}
