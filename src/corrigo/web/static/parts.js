// The pieces that pages are made of.

import { fill, h, href } from "./dom.js";
import { number, percent } from "./words.js";

export function toast(message, tone = "plain") {
  const note = h(`div.toast.${tone}`, message);
  const dialog = [...document.querySelectorAll("dialog[open]")].at(-1);
  fill(dialog?.querySelector("[role=alert]") ?? document.getElementById("toasts"), note);
  setTimeout(() => note.remove(), tone === "bad" ? 10_000 : 4000);
}

/** A handler that runs once at a time, and shows a failure. */
export function action(run) {
  let running = false;
  return async (event) => {
    event?.preventDefault();
    if (running) return;
    const element = event?.currentTarget;
    running = true;
    element?.classList.add("busy");
    try {
      await run(event);
    } catch (error) {
      toast(error.message, "bad");
    } finally {
      running = false;
      element?.classList.remove("busy");
    }
  };
}

export const button = (label, run, style = "plain", attributes = {}) =>
  h(`button.${style}`, { type: "button", onclick: action(run), ...attributes }, label);

export const title = (text, remark, ...actions) =>
  h("div.title", h("div", h("h1", text), remark && h("p.muted", remark)), h("div.row", actions));

export const card = (name, body, ...actions) =>
  h("section.card", h("header", h("h2", name), h("div.row", actions)), body);

export const empty = (headline, ...advice) =>
  h(
    "div.empty",
    h("strong", headline),
    advice.map((line) => h("p", line)),
  );

export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, text);

export const field = (label, control) => h("label.field", h("span", label), control);

export function choice(options, attributes = {}) {
  const items = Object.entries(options).map(([value, label]) => h("option", { value }, label));
  return h("select", attributes, items);
}

/** Links to pages that are alternatives, given as their labels by name. */
export function segments(name, labels, current) {
  const link = ([page, label]) => h("a", { href: href(page), "aria-current": page === current && "page" }, label);
  return h("nav.segments", { "aria-label": name }, Object.entries(labels).map(link));
}

/** A share as a bar and a figure. An interval is drawn instead of the bar. */
export function meter(share, low = 0, high = share) {
  const tone = share >= 0.9 ? "good" : share >= 0.6 ? "warn" : "bad";
  const bar = h("i", { style: { left: percent(low), width: percent(high - low) } });
  return h(`span.meter.${tone}`, h("span", bar), percent(share));
}

/** A heading that starts with a dot is for screen readers alone. */
export function table(name, headings, rows) {
  const head = (text) => h("th", { scope: "col" }, text.startsWith?.(".") ? h("span.unseen", text.slice(1)) : text);
  const cell = (content) => h("td", content);
  const body = rows.map((row) => h("tr", row.map(cell)));
  const region = { tabindex: 0, role: "group", "aria-label": name };
  return h("div.scroll", region, h("table.grid", h("thead", h("tr", headings.map(head))), h("tbody", body)));
}

/** The user's own text, which may run right to left. */
export const data = (text) => h("bdi", text);

/** Text on one line, which is shown whole under the pointer. */
export const cut = (text) => h("span.cut", { title: text, dir: "auto" }, text);

export function pager(total, offset, size, turn) {
  const step = (label, to) => button(label, () => turn(to), "small", { disabled: to < 0 || to >= total });
  const place = `${number(offset + 1)}–${number(Math.min(offset + size, total))} of ${number(total)}`;
  const steps = total > size && h("div.row", step("Previous", offset - size), step("Next", offset + size));
  return h("div.pager", h("span.muted", place), steps);
}

/** Calls `search` once typing pauses. */
export function searchBox(label, value, search) {
  let timer;
  const oninput = ({ target }) => {
    clearTimeout(timer);
    timer = setTimeout(() => search(target.value.trim()), 150);
  };
  return h("input.search", { type: "search", placeholder: label, "aria-label": label, maxlength: 500, value, oninput });
}

/** Fills an element with what `load` gives, unless a later call has overtaken it. */
export function loader(element, load) {
  let latest = 0;
  return async (...given) => {
    const call = ++latest;
    element.ariaBusy = true;
    const content = await load(...given).catch((error) => empty("That did not work", error.message));
    if (call === latest) fill(element, content).ariaBusy = false;
  };
}

export function dialog(name, ...body) {
  const close = button("✕", () => box.close(), "quiet.small", { "aria-label": "Close" });
  const box = h("dialog", { "aria-label": name }, h("header", h("h2", name), close), body, h("div", { role: "alert" }));
  box.addEventListener("close", () => box.remove());
  document.body.append(box);
  box.showModal();
  box.querySelector("input")?.select();
  box.querySelector("input")?.focus();
  return box;
}

/** A dialog that closes once `submit` has succeeded. */
export function prompt(name, body, verb, submit, style = "primary") {
  const onsubmit = action(async () => {
    await submit();
    box.close();
  });
  const buttons = h(
    "div.row.end",
    button("Cancel", () => box.close()),
    h(`button.${style}`, verb),
  );
  const box = dialog(name, h("form.stack.padded", { onsubmit }, body, buttons));
}
