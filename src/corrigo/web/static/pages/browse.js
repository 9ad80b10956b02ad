// Searching and paging through the result.

import { get, me } from "../api.js";
import { h, href } from "../dom.js";
import { subjectLink } from "../feedback.js";
import { cut, data, empty, loader, meter, pager, searchBox, segments, table, title } from "../parts.js";
import { listen } from "../questions/panel.js";
import { labelled } from "../questions/tags.js";
import { addsTo, capital, number, plain } from "../words.js";

const PAGE = 50;
const MOST_COLUMNS = 5;
const DOUBTFUL = 0.8;

const link = (address, text) => h("a.strong", { href: address }, data(text));

function entities(rows) {
  const tells = (column) => 3 * rows.filter(({ name, values }) => addsTo(name, values[column])).length >= rows.length;
  const columns = Object.keys(rows[0].values).filter(tells).slice(0, MOST_COLUMNS);
  const cells = ({ id, name, size, confidence, values }) => [
    link(href("entity", { id }), name || id),
    number(size),
    meter(confidence),
    ...columns.map((column) => cut(values[column])),
  ];
  return table("Entities", ["Name", "Records", "Confidence", ...columns.map(data)], rows.map(cells));
}

function items(rows) {
  const cells = ({ subject, item, value, holds, confidence, values, claims }) => [
    link(subjectLink(subject), item),
    cut(holds === false ? `not ${value}` : plain(value)),
    meter(confidence),
    number(values),
    number(claims),
  ];
  return table("Items", ["Item", "Value", "Confidence", "Values", "Claims"], rows.map(cells));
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
    return [link(subjectLink([sentence, weakest]), number(sentence)), text, meter(confidences[weakest])];
  };
  return table("Sentences", ["No.", "Sentence", "Least sure word"], rows.map(line));
}

function trusted(rows) {
  const cells = ({ source, claims, trust }) => [
    link(subjectLink(["source", source, "trustworthy"]), source),
    h("a", { href: href("browse", { text: source }) }, number(claims)),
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
  let address = location.hash;
  const show = loader(results, async (text, offset = 0) => {
    const isStillHere = location.hash === address; // a link may have been followed while typing paused
    if (isStillHere) history.replaceState(null, "", (address = href(page, { text, offset })));
    const { total, rows } = await get(path, { text, offset, limit: PAGE });
    if (!rows.length) return empty(`No ${things} found`, "Try fewer words, or a part of one.");
    return [draw(rows), pager(total, offset, PAGE, (to) => show(text, to).then(() => scrollTo(0, 0)))];
  });
  const text = parameters.get("text") ?? "";
  const box = searchBox(`Search ${things}`, text, show);
  await show(text, Number(parameters.get("offset")));
  listen((key) => key === "/" && (() => box.select() || box.focus()), signal);
  const lists = me.kind === "claims" && segments("Lists", { browse: "Items", sources: "Sources" }, page);
  return h("div.stack", title(capital(things), null, lists, box), results);
}
