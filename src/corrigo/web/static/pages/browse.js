// Searching and paging through the result.

import { get, me } from "../api.js";
import { h, href } from "../dom.js";
import { subjectLink } from "../feedback.js";
import { data, empty, loader, meter, pager, searchBox, table, title } from "../parts.js";
import { listen } from "../questions/panel.js";
import { labelled } from "../questions/tags.js";
import { capital, number, plain } from "../words.js";

const PAGE = 50;
const MOST_COLUMNS = 5;
const DOUBTFUL = 0.8;

const link = (address, text) => h("a.strong", { href: address }, data(text));
const cut = (text) => h("span.cut", { title: text }, data(text));

function entities(rows) {
  const filled = (column) => rows.some(({ name, values }) => values[column] && !name.includes(values[column]));
  const columns = Object.keys(rows[0].values).filter(filled).slice(0, MOST_COLUMNS);
  const cells = ({ id, name, size, confidence, values }) => [
    link(href("entity", { id }), name || id),
    ...columns.map((column) => cut(values[column])),
    number(size),
    meter(confidence),
  ];
  return table("Entities", ["Name", ...columns.map(data), "Records", "Confidence"], rows.map(cells));
}

function items(rows) {
  const cells = ({ subject, item, value, confidence, values, claims }) => {
    return [link(subjectLink(subject), item), cut(plain(value)), number(values), number(claims), meter(confidence)];
  };
  return table("Items", ["Item", "Value", "Values claimed", "Claims", "Confidence"], rows.map(cells));
}

function variables(rows) {
  const cells = (row) => [
    link(subjectLink(row.subject), String(row.variable)),
    data(String(row.state)),
    meter(row.confidence),
  ];
  return table("Variables", ["Variable", "State", "Confidence"], rows.map(cells));
}

function sentences(rows) {
  const line = ({ sentence, tokens, labels, confidences }) => {
    const word = (text, place) => {
      const attributes = { href: subjectLink([sentence, place]), tabindex: -1 };
      return h(`a.word${confidences[place] < DOUBTFUL ? ".doubtful" : ""}`, attributes, text);
    };
    const weakest = confidences.indexOf(Math.min(...confidences));
    const text = h("p.text", { dir: "auto" }, labelled(tokens, labels, word));
    return [link(subjectLink([sentence, weakest]), number(sentence + 1)), text, meter(confidences[weakest])];
  };
  return table("Sentences", ["No.", "Sentence", "Least sure word"], rows.map(line));
}

function trusted(rows) {
  const cells = ({ source, claims, trust }) => [
    link(href("browse", { text: source }), source),
    number(claims),
    meter(trust),
  ];
  return table("Sources", ["Source", "Claims", "Trust"], rows.map(cells));
}

const LISTS = {
  entities: ["entities", entities],
  claims: ["items", items],
  tags: ["sentences", sentences],
  graph: ["variables", variables],
};

export const browse = (parameters, signal) => listing("browse", "search", ...LISTS[me.kind], parameters, signal);
export const sources = (parameters, signal) => listing("sources", "sources", "sources", trusted, parameters, signal);

async function listing(page, path, things, draw, parameters, signal) {
  const results = h("div.card");
  const show = loader(results, async (text, offset = 0) => {
    if (!signal.aborted) history.replaceState(null, "", href(page, { text, offset }));
    const { total, rows } = await get(path, { text, offset, limit: PAGE });
    if (!rows.length) return empty(`No ${things} found`, "Try fewer words, or a part of one.");
    return [draw(rows), pager(total, offset, PAGE, (to) => show(text, to).then(() => scrollTo(0, 0)))];
  });
  const text = parameters.get("text") ?? "";
  const box = searchBox(`Search ${things}`, text, show);
  await show(text, Number(parameters.get("offset")));
  listen((key) => key === "/" && (() => box.select() || box.focus()), signal);
  const tab = (name, label) => h("a", { href: href(name), "aria-current": name === page && "page" }, label);
  const lists =
    me.kind === "claims" &&
    h("nav.segments", { "aria-label": "Lists" }, tab("browse", "Items"), tab("sources", "Sources"));
  return h("div.stack", title(capital(things), null, lists, box), results);
}
