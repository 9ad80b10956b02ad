// How the review stands, and what waits for the owner.

import { download, get, isOwner, mayEdit, me } from "../api.js";
import { chart } from "../chart.js";
import { h, href } from "../dom.js";
import { button, card, choice, empty, field, prompt, title } from "../parts.js";
import { count, heading, number, percent } from "../words.js";
import { disputes } from "./disputes.js";
import { reviewers } from "./reviewers.js";

const FORMATS = { csv: "CSV", xlsx: "Excel", tsv: "TSV", parquet: "Parquet", jsonl: "JSON Lines" };
const FORMATS_OF = { tags: { conll: "CoNLL", jsonl: "JSON Lines" }, graph: { ...FORMATS, MAR: "UAI marginals" } };
const ROWS = { "": "Every record, with its entity", "-golden": "One golden record for each entity" };
const FEEDBACK_COUNTS = ["answers", "edits", "skips"];
const MOST_SIZES = 3;
const NO_AUDIT = [
  "Nothing measured yet",
  "An audit asks a random sample, so it also finds the errors that Corrigo has no doubt about.",
  "About 100 answers are enough.",
];

export async function dashboard() {
  const forOwner = isOwner() ? [reviewers(), disputes()] : [];
  const [status, trend, ...ownersCards] = await Promise.all([get("status"), get("trend"), ...forOwner]);
  const adding = me.kind === "entities" && h("a.button", { href: href("upload") }, "Add records");
  return h(
    "div.stack",
    title("Dashboard", null, isOwner() && [adding, button("Export…", exporting)]),
    advice(status.advice),
    figures(status),
    h("div.columns", quality(trend, status.audit), uncertainty(trend)),
    h("div.columns", indicators(status.indicators), audit(status.audit)),
    ownersCards,
  );
}

function advice({ stop, text }) {
  const onward = mayEdit() && !stop && h("a.button.primary", { href: href("review") }, "Review");
  return h(stop ? "section.card.verdict.stop" : "section.card.verdict", h("p", text), onward);
}

function figures(status) {
  const sizes = Object.keys(status).filter((name) => Number.isInteger(status[name]) && !FEEDBACK_COUNTS.includes(name));
  const figure = (name) => h("div", h("dt", heading(name)), h("dd", number(status[name])));
  return h("dl.card.figures", [...sizes.slice(0, MOST_SIZES), ...FEEDBACK_COUNTS].map(figure));
}

function curve(name, points, options, ...legend) {
  const body = [chart(name, points, options), h("p.legend.muted.small", legend)];
  return card(name, body, h("strong", options.format(points.at(-1).y)));
}

function quality(trend, audit) {
  const points = trend.map(({ answers: x, quality: y, low, high }) => ({ x, y, low, high }));
  const metric = audit?.metrics.f1 ?? Object.values(audit?.metrics ?? {})[0];
  const measured = metric && { x: audit.began_after, y: metric.estimate, low: metric.low, high: metric.high };
  const format = (share) => percent(share, 1).replace(".0", "");
  const legend = [
    h("span", "Corrigo's own estimate and its range"),
    metric && h("span.measured", "Measured by the audit"),
  ];
  return curve("Estimated quality", points, { format, measured }, legend);
}

function uncertainty(trend) {
  const points = trend.map(({ answers: x, uncertainty: y }) => ({ x, y }));
  const format = (bits) => number(bits, bits < 10 ? 3 : 0);
  return curve("Uncertainty", points, { format, floor: 0 }, "In bits, over all decisions. A surprise can raise it.");
}

function figureRow(name, meaning, value) {
  const figure = value ? h("strong", value) : h("span.blank", "not yet");
  return h("li", h("div", name, h("p.muted.small", meaning)), figure);
}

function indicators(signs) {
  const share = (value) => value !== null && percent(value, 1);
  const series = (values, format) => values.map((value) => format(value)).join(" → ");
  const rows = [
    figureRow("Uncertainty reduction rate", "Removed by the last 10 answers", share(signs.uncertainty_reduction_rate)),
    figureRow("Number of changes", "Decisions changed, for each 10 answers", series(signs.changes, number)),
    figureRow("Good predictions", "Answers that matched the result", series(signs.good_predictions, percent)),
    figureRow("Precision improvement rate", "Estimated, over the last 10", share(signs.precision_improvement_rate)),
    figureRow("Look-ahead", "Uncertainty that the next 10 should remove", share(signs.look_ahead)),
  ];
  return card("Indicators", h("ul.list.terse", rows));
}

function audit(audit) {
  const onward = mayEdit() && h("a.button.small", { href: href("audit") }, "Answer audit questions");
  if (!audit?.answers) return card("Audit", empty(...NO_AUDIT), onward);
  const interval = ({ low, high }) => `${percent(audit.level)} interval: ${percent(low, 1)} to ${percent(high, 1)}`;
  const row = ([name, metric]) => figureRow(heading(name), interval(metric), percent(metric.estimate, 1));
  const basis = `From ${count(audit.answers, "answer")}, of which ${number(audit.wrong)} found an error`;
  const remark = h("p.muted.small.padded", `${basis}, on the result as it was when the audit began. ${audit.scope}`);
  return card("Audit", [h("ul.list.terse", Object.entries(audit.metrics).map(row)), remark], onward);
}

function exporting() {
  const [rows, format] = [choice(ROWS), choice(FORMATS_OF[me.kind] ?? FORMATS)];
  const name = () => `${me.project}${rows.value}.${format.value}`;
  const save = () => download("export", { format: format.value, golden: rows.value !== "" }, name());
  const fields = [me.kind === "entities" && field("Rows", rows), field("Format", format)];
  prompt("Export the result", fields, "Download", save);
}
