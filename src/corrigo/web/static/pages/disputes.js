// The dashboard's list of what only the owner can settle.

import { me, post } from "../api.js";
import { go, h } from "../dom.js";
import { checkOf, entryRow, reason } from "../feedback.js";
import { button, data, dialog, empty } from "../parts.js";
import { panel } from "../questions/panel.js";
import { statement } from "../words.js";

export function toSettle({ contested, conflicts }) {
  if (!contested.length && !conflicts.length)
    return empty("Nothing to settle", "Feedback that the evidence or other people contradict appears here.");
  const row = (entry) =>
    entryRow(entry, [checkOf(entry) && button("Look", () => look(entry), "quiet.small"), rulings(entry, "small")]);
  return [conflicts.map(conflict), contested.length > 0 && h("ul.list", contested.map(row))];
}

const conflict = ({ overruled, by }) =>
  h(
    "div.conflict",
    h("p.muted.small", "These both bind, so the newer holds. Undo the wrong one."),
    h("ul.list", entryRow(overruled), entryRow(by)),
  );

function rulings(entry, style) {
  const rule = (label, right) =>
    button(label, () => post(`feedback/${entry.id}/settle`, { right }).then(() => go()), style);
  return [rule("Right", true), rule("Wrong", false)];
}

async function look(entry) {
  const subject = checkOf(entry);
  const { guess, ...context } = await post("context", { subject });
  const { body } = panel({ subject, options: [], context }, {});
  const claim = h(
    "div",
    h("strong", data(entry.user), " says: ", statement(entry, me.kind)),
    h("p.muted.small", reason(entry)),
  );
  dialog("Is this right?", h("div.stack.padded", claim, body, h("div.row.end", rulings(entry, "plain")))).classList.add(
    "wide",
  );
}
