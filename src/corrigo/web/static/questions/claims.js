// The values claimed for an item, each with its sources and their posts. Also a graph's variable with its states.

import { h } from "../dom.js";
import { data, meter } from "../parts.js";
import { count, heading, percent } from "../words.js";

export const KEYS = "123456789abcdefghijklmnpqrstvwxyz"; // u is for undo, and o for another value

export function claims({ options, belief, context }, { answer }) {
  const { title, about, values = [], guess, open } = context;
  const support = new Map(values.map((each) => [String(each.value), each]));
  const shown = options.length ? options : values.map((each) => each.value);
  const chance = (value, place) => belief?.[place] ?? guess?.chances?.[value];
  const option = (value, place) => {
    const { claims = [], count: total } = support.get(String(value)) ?? {};
    const label = [answer && KEYS[place] && h("kbd", KEYS[place]), h("strong", data(String(value)))];
    const figures = [
      total !== undefined && h("span.muted", count(total, "claim")),
      chance(value, place) >= 0 && meter(chance(value, place)),
    ];
    const head = answer ? h("button", { onclick: () => answer(value) }, label, figures) : h("div", label, figures);
    return h("li.card.option", head, claims.length > 0 && sources(claims, total, guess?.trust));
  };
  const other = answer && open && otherValue(answer);
  return {
    title: title ?? `What is the state of ${about[0].variable}?`,
    body: h("div.narrow.stack", !values.length && title && facts(about), h("ul.options", shown.map(option)), other),
    choices: [],
    keys: Object.fromEntries([
      ...shown.map((value, place) => [KEYS[place], () => answer(value)]),
      ["o", () => other?.firstChild?.focus()],
    ]),
  };
}

function sources(claims, total, trust = {}) {
  const source = (name) =>
    h("span.source", data(name), Object.hasOwn(trust, name) && h("span.muted", `${percent(trust[name])} trust`));
  const [posts, bare] = [claims.filter(({ text }) => text), claims.filter(({ text }) => !text)];
  const post = ({ source: name, text }) => h("li", source(name), h("p", { dir: "auto" }, text));
  const more = total > claims.length && h("span.muted", `and ${count(total - claims.length, "more", "more")}`);
  return h(
    "div.support",
    { tabindex: posts.length > 2 && 0 },
    posts.length > 0 && h("ul", posts.map(post)),
    (bare.length > 0 || more) &&
      h(
        "div.row.wrap",
        bare.map((claim) => source(claim.source)),
        more,
      ),
  );
}

function facts(about) {
  const row = ([name, text]) => text && h("tr", h("th", { scope: "row" }, heading(name)), h("td", data(text)));
  return about.map((thing) => h("div.card", h("table.fields", Object.entries(thing).map(row).filter(Boolean))));
}

function otherValue(answer) {
  const input = h("input", { required: true, placeholder: "Another value (press o)", "aria-label": "Another value" });
  const onsubmit = (event) => {
    event.preventDefault();
    if (input.value.trim()) answer(input.value.trim());
  };
  return h("form.row", { onsubmit }, input, h("button", "Answer"));
}
