// A question of any kind, with its buttons and their keys.

import { me } from "../api.js";
import { fill, h } from "../dom.js";
import { claims } from "./claims.js";
import { entities } from "./entities.js";
import { tags } from "./tags.js";

const VIEWS = { entities, claims, tags, graph: claims };
const KEY_NAMES = { " ": "Space", Escape: "Esc" };

export const keyButton = ({ key, label, style, run, disabled }) =>
  h(
    `button.${style || "plain"}`,
    { onclick: run, disabled, "aria-keyshortcuts": key === " " ? "Space" : key },
    label,
    key && h("kbd", { "aria-hidden": "true" }, KEY_NAMES[key] ?? key),
  );

/** `replies` holds `answer` and `mark`, unless the question is only to be looked at. */
export function panel(question, replies) {
  const buttons = h("div.choices");
  let choices;
  const offer = (offered) => fill(buttons, (choices = offered).map(keyButton));
  const view = VIEWS[me.kind](question, { ...replies, offer });
  offer(view.choices);
  const handler = (key) => choices.find((choice) => choice.key === key)?.run ?? view.keys?.[key];
  return { title: view.title, body: view.body, buttons, handler };
}

/** Sends key presses to the function that `handler` gives for them, until the signal fires. */
export function listen(handler, signal) {
  const onKey = (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || target.closest("dialog")) return;
    if (target.closest("input, select")) return key === "Escape" && target.blur();
    if (key === " " && target.closest("button")) return;
    const run = handler(key.length === 1 ? key.toLowerCase() : key);
    if (!run) return;
    event.preventDefault();
    if (!event.repeat || key.startsWith("Arrow")) run(event); // a key held down must not answer a run of questions
  };
  addEventListener("keydown", onKey, { signal });
}
