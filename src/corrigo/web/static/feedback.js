// Answers and edits with their verdicts, and the explanation of a result.

import { isOwner, mayEdit, me, post, remove } from "./api.js";
import { go, h, href } from "./dom.js";
import { badge, button, data, dialog, table, toast } from "./parts.js";
import { capital, heading, plain, statement, when } from "./words.js";

export const verdict = (entry) => (entry.adopted ? badge("Adopted", "good") : badge("Outweighed", "warn"));

/** Without its first word, which the badge says. */
export const reason = (entry) => capital(entry.reason.replace(/^(Adopted|Outweighed): /, ""));

export const subjectLink = (subject) => href("subject", { of: JSON.stringify(subject) });

/** The subject of the question that would show whether an entry is right, if there is one. */
export function checkOf({ action, subject }) {
  if (action === "correct" || action === "prefer") return null;
  if (action === "separate") return subject.map((side) => side[0]);
  return action === "answer" ? subject : subject.flat().slice(0, 2);
}

function place(entry) {
  if (me.kind !== "entities" || entry.action === "answer") return subjectLink(checkOf(entry));
  return entry.action === "prefer" ? href("browse") : href("entity", { record: entry.subject.flat()[0] });
}

export function undoButton(entry) {
  const undo = async () => {
    await remove(`feedback/${entry.id}`);
    toast("Undone.");
    go();
  };
  return (isOwner() || (mayEdit() && entry.user === me.name)) && button("Undo", undo, "small");
}

export function entryRow(entry, actions = undoButton(entry)) {
  const facts = [`#${entry.id} · `, data(entry.user ?? "Owner"), " · ", when(entry.time), " · ", reason(entry)];
  const text = h("div", h("a", { href: place(entry) }, statement(entry, me.kind)), h("p.muted.small", facts));
  return h("li", text, h("div.row", verdict(entry), actions));
}

export function entryList(entries) {
  const rows = entries.map((entry) => entryRow(entry));
  return h("ul.list", rows);
}

export async function explanation(subject) {
  const { summary, evidence, feedback } = await post("explain", { subject });
  const columns = [...new Set(evidence.flatMap(Object.keys))];
  const rows = evidence.map((row) => columns.map((column) => data(plain(row[column]))));
  return [
    h("p.padded", summary),
    rows.length > 0 && table("Evidence", columns.map(heading).map(data), rows),
    feedback.length > 0 && entryList(feedback),
  ];
}

export async function showWhy(subject) {
  dialog("Why?", await explanation(subject)).classList.add("wide");
}
