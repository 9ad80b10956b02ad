// One item, word or variable: what is known of it and why, with the means to correct it.

import { mayEdit, post } from "../api.js";
import { go, h } from "../dom.js";
import { explanation } from "../feedback.js";
import { card, toast } from "../parts.js";
import { listen, panel } from "../questions/panel.js";

export async function subject(parameters, signal) {
  const about = { subject: JSON.parse(parameters.get("of")) };
  const question = mayEdit()
    ? await post("questions", about)
    : { ...about, options: [], context: await post("context", about) };
  const save = (path, body) =>
    post(path, body).then(
      () => (toast("Saved."), go()),
      (error) => toast(error.message, "bad"),
    );
  const replies = {
    answer: (value) => save(`questions/${question.id}/answer`, { value }),
    mark: (span) => save("edits/mark", span),
  };
  const shown = panel(question, mayEdit() ? replies : {});
  if (mayEdit()) listen(shown.handler, signal);
  const why = h("div.narrow", card("Why?", await explanation(about.subject)));
  return h("div.stack", h("div.ask", h("h1", shown.title)), shown.body, mayEdit() && shown.buttons, why);
}
