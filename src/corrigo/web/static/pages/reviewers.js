// The dashboard's table of reviewers.

import { put, remove } from "../api.js";
import { go, h, href } from "../dom.js";
import { badge, button, data, empty, meter, prompt, table } from "../parts.js";
import { count, number, percent } from "../words.js";

export function reviewers(people) {
  if (!people.length) return empty("No reviewers yet", h("a", { href: href("team") }, "Invite a colleague"));
  return table("Reviewers", ["Name", "Reliability", "Interval", "Entries", "Checked", ".Actions"], people.map(cells));
}

function cells({ name, reliability, low, high, entries, checked, trusted }) {
  const trust = () => put("reviewers/trust", { name, trusted: !trusted }).then(() => go());
  const warning = h(
    "p",
    `This takes back ${count(entries, "entry", "entries")} by `,
    data(name),
    ", and cannot be redone.",
  );
  const undoAll = () =>
    prompt(
      "Undo everything by one reviewer",
      warning,
      "Undo everything",
      () => remove("reviewers/feedback", { name }).then(() => go()),
      "danger",
    );
  return [
    h("span.row", h("strong", data(name)), trusted && badge("Trusted", "good")),
    meter(reliability, low, high),
    h("span.muted", `${percent(low)} to ${percent(high)}`),
    number(entries),
    number(checked),
    h(
      "div.row.end",
      button(trusted ? "Stop trusting" : "Trust", trust, "small", {
        title: "A trusted reviewer's feedback binds, like yours",
      }),
      button("Undo all…", undoAll, "small", { disabled: !entries }),
    ),
  ];
}
