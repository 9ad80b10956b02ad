// One question at a time. The next appears only once the server has stored the reply to the last.

import { get, isOwner, me, post, remove } from "../api.js";
import { fill, h } from "../dom.js";
import { button, data, empty, segments, toast } from "../parts.js";
import { keyButton, listen, panel } from "../questions/panel.js";
import { count, percent } from "../words.js";

const ADVICE_INTERVAL = 10; // replies
const PATIENCE_MILLISECONDS = 150; // a quicker reply is drawn in one frame
const AUDIT_REASON = "A random check, to measure the result. Corrigo keeps its own guess to itself.";
const CAUGHT_UP = [
  "You are all caught up",
  "Every open question is answered, skipped, or with somebody else just now.",
];

export const review = (_, signal) => session("review", signal);
export const audit = (_, signal) => session("audit", signal);

// By person and mode, the replies that can be undone. They outlast a visit to another page.
const trails = {};

async function session(mode, signal) {
  const done = (trails[`${me.name} ${mode}`] ??= []);
  const [stage, bar, advice] = [h("div.stage"), h("div.bar"), h("p.advice.muted.small")];
  const note = h("span.note.muted", { role: "status" });
  let question, shown, commands;
  let isWaiting = false;

  /** A key pressed meanwhile is dropped, since it would answer a question that nobody has seen. */
  async function alone(run) {
    if (isWaiting) return;
    isWaiting = true;
    const dimming = setTimeout(() => (stage.ariaBusy = true), PATIENCE_MILLISECONDS);
    await run().catch((error) => toast(error.message, "bad"));
    clearTimeout(dimming);
    stage.ariaBusy = isWaiting = false;
  }

  const take = async () => show((await post("questions/next", { mode })).question);

  async function reply(value, marks = []) {
    const [verb, body] = value === null ? ["skip", {}] : ["answer", { value }];
    const receipt = await post(`questions/${question.id}/${verb}`, { ...body, then: mode });
    done.push({ question, ids: [receipt.feedback, ...marks], isAnswer: value !== null });
    show(receipt.question, value === null ? "Skipped" : `Saved: ${value}`);
    if (done.length % ADVICE_INTERVAL === 0 || !question) advise();
  }

  /** A span that covers the word in question answers it too, with this label. */
  async function mark(span, label) {
    const { id } = await post("edits/mark", span);
    if (label) return reply(label, [id]);
    done.push({ question, ids: [id], isAnswer: false });
    const context = question.belief ? await post("context", { subject: question.subject }) : question.context;
    show({ ...question, context }, `Marked: ${span.label}`);
  }

  async function undo() {
    try {
      for (const id of done.at(-1).ids) await remove(`feedback/${id}`);
    } catch (error) {
      if (error.status === 400) done.pop(); // as when it was undone on another page
      show(question);
      throw error;
    }
    show(done.pop().question, "Undone");
  }

  async function advise() {
    const status = isOwner() && (await get("status").catch(() => null));
    if (status) fill(advice, mode === "audit" ? auditSoFar(status.audit) : status.advice.text);
  }

  function show(next, message) {
    const replies = { answer: (value) => alone(() => reply(value)), mark: (...given) => alone(() => mark(...given)) };
    question = next;
    shown = question && panel(question, replies);
    commands = [
      { key: " ", label: "Skip", style: "quiet", run: () => alone(() => reply(null)), disabled: !question },
      { key: "u", label: "Undo", style: "quiet", run: () => alone(undo), disabled: !done.length },
    ];
    const heading = h("h1", { tabindex: -1 }, shown?.title ?? "No open questions");
    const reason = question && h("p.muted", mode === "audit" ? AUDIT_REASON : why(question));
    const answers = count(done.filter((each) => each.isAnswer).length, "answer");
    stage.dataset.question = question?.id ?? "";
    fill(stage, h("div.ask", heading, reason), shown?.body ?? empty(...CAUGHT_UP, button("Look again", take)));
    fill(note, message && `${message} · `, answers);
    fill(bar, note, shown?.buttons ?? h("div.choices"), h("div.commands", commands.map(keyButton)));
    heading.focus({ preventScroll: true });
    scrollTo(0, 0);
    requestAnimationFrame(() => stage.querySelector(".asked")?.scrollIntoView({ block: "center" }));
  }

  await take();
  advise();
  listen((key) => commands.find((each) => each.key === key && !each.disabled)?.run ?? shown?.handler(key), signal);
  const release = () => remove("questions/held").catch(() => {}); // it returns by itself in any case
  addEventListener("pagehide", release, { signal });
  signal.addEventListener("abort", () => /^#\/(review|audit)?$/.test(location.hash) || release());
  const modes = segments("Kind of questions", { review: "Improve", audit: "Audit" }, mode);
  const page = h("div.review", h("div.modes", modes, advice), stage, bar);
  // The second half of a double click would land on the next question.
  page.addEventListener("click", (event) => event.detail > 1 && event.stopPropagation(), { capture: true });
  return page;
}

function why({ reason, options, belief }) {
  if (!belief) return reason;
  const best = belief.indexOf(Math.max(...belief));
  return [reason, " Best guess: ", data(String(options[best])), `, ${percent(belief[best])}.`];
}

function auditSoFar(audit) {
  if (!audit?.answers) return "About 100 answers give a useful measurement.";
  return `${count(audit.answers, "answer")} in this audit, of which ${audit.wrong} found an error.`;
}
