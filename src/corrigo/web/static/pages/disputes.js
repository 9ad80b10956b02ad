// The dashboard's list of what only the owner can settle.

import { get, me, post } from "../api.js";
import { go, h } from "../dom.js";
import { checkOf, entryList, entryRow, reason } from "../feedback.js";
import { badge, button, card, data, dialog, empty } from "../parts.js";
import { panel } from "../questions/panel.js";
import { number, statement } from "../words.js";

const NOTHING = ["Nothing to settle", "Feedback that the evidence or other people contradict appears here."];

export async function disputes() {
  const { total, contested, conflicts } = await get("disputes");
  if (!total) return card("To settle", empty(...NOTHING));
  const body = [conflicts.map(conflict), contested.length > 0 && h("ul.list", contested.map(contest))];
  return card("To settle", body, badge(number(total), "warn"));
}

function conflict({ overruled, by }) {
  const advice = h("p.muted.small", "These both bind, so the newer holds. Undo the wrong one.");
  return h("div.conflict", advice, entryList([overruled, by]));
}

const contest = (entry) =>
  entryRow(entry, [checkOf(entry) && button("Look", () => look(entry), "small"), rulings(entry, "small")]);

function rulings(entry, style) {
  const settle = (right) => () => post(`feedback/${entry.id}/settle`, { right }).then(() => go());
  return [button("Right", settle(true), style), button("Wrong", settle(false), style)];
}

async function look(entry) {
  const subject = checkOf(entry);
  const context = { ...(await post("context", { subject })), guess: null };
  const claim = h("strong", data(entry.user), " says: ", statement(entry, me.kind));
  const parts = [
    h("div", claim, h("p.muted.small", reason(entry))),
    panel({ subject, options: [], context }, {}).body,
    h("div.row.end", rulings(entry, "plain")),
  ];
  dialog("Is this right?", h("div.stack.padded", parts)).classList.add("wide");
}
