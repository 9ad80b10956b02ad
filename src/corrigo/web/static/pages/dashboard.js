// How the review stands, and what waits for the owner.

import { download, get, isOwner, mayEdit, me } from "../api.js";
import { chart } from "../chart.js";
import { h, href } from "../dom.js";
import { badge, button, card, choice, empty, field, prompt, title } from "../parts.js";
import { count, heading, number, percent } from "../words.js";
import { toSettle } from "./disputes.js";
import { reviewers } from "./reviewers.js";

const FORMATS = { csv: "CSV", xlsx: "Excel", tsv: "TSV", parquet: "Parquet", jsonl: "JSON Lines" };
const FORMATS_OF = { tags: { conll: "CoNLL", jsonl: "JSON Lines" }, graph: { ...FORMATS, MAR: "UAI marginals" } };
const MOST_SIZES = 3;

export async function dashboard() {
  const [status, trend, disputes, people] = await Promise.all(
    ["status", "trend", ...(isOwner() ? ["disputes", "reviewers"] : [])].map((path) => get(path)),
  );
  const adding = me.kind === "entities" && h("a.button", { href: href("upload") }, "Add records");
  return h(
    "div.stack",
    title("Dashboard", null, isOwner() && [adding, button("Export…", exporting)]),
    advice(status.advice),
    figures(status),
    h("div.columns", quality(trend, status.audit), uncertainty(trend)),
    h(
      "div.columns",
      card("Indicators", indicators(status.indicators)),
      card(
        "Audit",
        audit(status.audit),
        mayEdit() && h("a.button.small", { href: href("audit") }, "Answer audit questions"),
      ),
    ),
    isOwner() && [
      card("Reviewers", reviewers(people)),
      card("To settle", toSettle(disputes), disputes.total > 0 && badge(number(disputes.total), "warn")),
    ],
  );
}

function advice({ stop, text }) {
  const onward = mayEdit() && !stop && h("a.button.primary", { href: href("review") }, "Review");
  return h(`section.card.verdict.${stop ? "stop" : "go"}`, h("p", text), onward);
}

function figures(status) {
  const counts = Object.keys(status).filter(
    (name) => Number.isInteger(status[name]) && !["answers", "edits", "skips"].includes(name),
  );
  const figure = (name) => h("div", h("dt", heading(name)), h("dd", number(status[name])));
  return h("dl.card.figures", [...counts.slice(0, MOST_SIZES), "answers", "edits", "skips"].map(figure));
}

function quality(trend, audit) {
  const points = trend.map(({ answers: x, quality: y, low, high }) => ({ x, y, low, high }));
  const metric = audit?.metrics.f1 ?? Object.values(audit?.metrics ?? {})[0];
  const measured = metric && { x: audit.began_after, y: metric.estimate, low: metric.low, high: metric.high };
  const legend = h(
    "p.legend.muted.small",
    h("span.estimated", "Corrigo's own estimate and its range"),
    measured && h("span.measured", "Measured by the audit"),
  );
  const format = (share) => percent(share, 1);
  return card(
    "Estimated quality",
    [chart("Estimated quality", points, { format, measured }), legend],
    h("strong", format(points.at(-1).y)),
  );
}

function uncertainty(trend) {
  const points = trend.map(({ answers: x, uncertainty: y }) => ({ x, y }));
  const format = (bits) => number(bits, bits < 10 ? 3 : 0);
  const legend = h("p.legend.muted.small", "In bits, summed over all decisions. Learning from an answer can raise it.");
  return card(
    "Uncertainty",
    [chart("Uncertainty", points, { format, floor: 0 }), legend],
    h("strong", `${format(points.at(-1).y)} bits`),
  );
}

function indicators(signs) {
  const share = (value) => (value === null ? "" : percent(value, 1));
  const rows = [
    ["Uncertainty reduction rate", "Removed by the last 10 answers", share(signs.uncertainty_reduction_rate)],
    [
      "Number of changes",
      "Decisions changed, for each 10 answers",
      signs.changes.map((each) => number(each)).join(" → "),
    ],
    [
      "Good predictions",
      "Answers that matched the result",
      signs.good_predictions.map((each) => percent(each)).join(" → "),
    ],
    ["Precision improvement rate", "Estimated rise over the last 10 answers", share(signs.precision_improvement_rate)],
    ["Look-ahead", "Uncertainty that the next 10 should remove", share(signs.look_ahead)],
  ];
  return figureList(rows);
}

const figureList = (rows) =>
  h(
    "ul.list.terse",
    rows.map(([name, meaning, value]) =>
      h("li", h("div", name, h("p.muted.small", meaning)), value ? h("strong", value) : h("span.blank", "not yet")),
    ),
  );

function audit(audit) {
  if (!audit?.answers)
    return empty(
      "Nothing measured yet",
      "An audit asks a random sample, so it also finds the errors that Corrigo has no doubt about. About 100 answers are enough.",
    );
  const row = ([name, { estimate, low, high }]) => [
    heading(name),
    `${percent(audit.level)} interval: ${percent(low, 1)} to ${percent(high, 1)}`,
    percent(estimate, 1),
  ];
  const basis = `From ${count(audit.answers, "answer")}, of which ${number(audit.wrong)} found an error, on the result as it was when the audit began. ${audit.scope}`;
  return [figureList(Object.entries(audit.metrics).map(row)), h("p.muted.small.padded", basis)];
}

function exporting() {
  const format = choice(Object.entries(FORMATS_OF[me.kind] ?? FORMATS));
  const rows = choice([
    ["", "Every record, with its entity"],
    ["-golden", "One golden record for each entity"],
  ]);
  const save = () =>
    download("export", { format: format.value, golden: !!rows.value }, `${me.project}${rows.value}.${format.value}`);
  prompt(
    "Export the result",
    [me.kind === "entities" && field("Rows", rows), field("Format", format)],
    "Download",
    save,
  );
}
