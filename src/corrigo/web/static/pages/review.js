// One question at a time. The next appears only once the server has stored the reply to the last.

import { get, isOwner, me, post, remove } from "../api.js";
import { fill, h, href } from "../dom.js";
import { empty, toast } from "../parts.js";
import { keyButton, listen, panel } from "../questions/panel.js";
import { count, percent } from "../words.js";

const ADVICE_INTERVAL = 10; // replies

export const review = (_, signal) => session("review", signal);
export const audit = (_, signal) => session("audit", signal);

// By token holder and mode, what was replied and can be undone. It outlasts a visit to another page.
const trails = {};

async function session(mode, signal) {
  const done = (trails[`${me.name} ${mode}`] ??= []);
  const [stage, bar, advice] = [h("div.stage"), h("div.bar"), h("p.advice.muted.small")];
  const note = h("span.note.muted", { role: "status" });
  let question, shown, commands;
  let isWaiting = false;

  // A key pressed meanwhile is dropped, since it would answer a question that nobody has seen.
  const guarded =
    (run) =>
    async (...given) => {
      if (isWaiting) return;
      stage.ariaBusy = isWaiting = true;
      try {
        await run(...given);
      } catch (error) {
        toast(error.message, "bad");
      } finally {
        stage.ariaBusy = isWaiting = false;
      }
    };

  async function reply(value, marks = []) {
    const [verb, body] = value === null ? ["skip", {}] : ["answer", { value }];
    const receipt = await post(`questions/${question.id}/${verb}`, { ...body, then: mode });
    done.push({ question, ids: [receipt.feedback, ...marks], isAnswer: value !== null });
    show(receipt.question, value === null ? "Skipped" : `Saved: ${value}`);
    if (done.length % ADVICE_INTERVAL === 0 || !question) advise();
  }

  // A span that covers the word in question answers it too.
  async function mark(span, label) {
    const { id } = await post("edits/mark", span);
    if (label) return reply(label, [id]);
    done.push({ question, ids: [id], isAnswer: false });
    const { guess } = mode === "audit" ? {} : await post("context", { subject: question.subject });
    show({ ...question, context: { ...question.context, guess } }, `Marked: ${span.label}`);
  }

  async function undo() {
    if (!done.length) return;
    for (const id of done.at(-1).ids) {
      // It may have been undone on another page already.
      await remove(`feedback/${id}`).catch((error) => error.status === 400 || Promise.reject(error));
    }
    show(done.pop().question, "Undone");
  }

  async function advise() {
    if (!isOwner()) return;
    const status = await get("status").catch(() => null);
    if (status) fill(advice, mode === "audit" ? auditSoFar(status.audit) : status.advice.text);
  }

  function show(next, message) {
    question = next;
    shown = question && panel(question, { answer: guarded((value) => reply(value)), mark: guarded(mark) });
    commands = [
      { key: " ", label: "Skip", style: "quiet", run: guarded(() => reply(null)), disabled: !question },
      { key: "u", label: "Undo", style: "quiet", run: guarded(undo), disabled: !done.length },
    ];
    const heading = h("h1", { tabindex: -1 }, shown?.title ?? "No open questions");
    stage.dataset.question = question?.id ?? "";
    fill(
      stage,
      h("div.ask", heading, question && h("p.muted", why(question, mode))),
      shown?.body ?? finished(show, mode),
    );
    fill(note, [message, count(done.filter((each) => each.isAnswer).length, "answer")].filter(Boolean).join(" · "));
    fill(bar, note, shown?.buttons ?? h("div"), h("div.commands", commands.map(keyButton)));
    heading.focus({ preventScroll: true });
    scrollTo(0, 0);
  }

  show((await post("questions/next", { mode })).question);
  advise();
  listen((key) => commands.find((each) => each.key === key && !each.disabled)?.run ?? shown?.handler(key), signal);
  const release = () => remove("questions/held").catch(() => {}); // it returns by itself in any case
  addEventListener("pagehide", release, { signal });
  signal.addEventListener("abort", () => /^#\/(review|audit)?$/.test(location.hash) || release());
  const tab = (name, label) => h("a", { href: href(name), "aria-current": name === mode && "page" }, label);
  const modes = h(
    "nav.segments",
    { "aria-label": "Kind of questions" },
    tab("review", "Improve"),
    tab("audit", "Audit"),
  );
  return h("div.review", h("div.modes", modes, advice), stage, bar);
}

function why({ reason, options, belief }, mode) {
  if (!belief)
    return mode === "audit" ? "A random check, to measure the result. Corrigo keeps its own guess to itself." : reason;
  const best = belief.indexOf(Math.max(...belief));
  return [reason, " Best guess: ", h("bdi", String(options[best])), `, ${percent(belief[best])}.`];
}

function auditSoFar(audit) {
  if (!audit?.answers) return "About 100 answers give a useful measurement.";
  return `${count(audit.answers, "answer")} in this audit, of which ${audit.wrong} found an error.`;
}

function finished(show, mode) {
  const again = async () => show((await post("questions/next", { mode })).question);
  return empty(
    "You are all caught up",
    "Every open question is answered, skipped, or with somebody else just now.",
    h("button", { onclick: () => again().catch((error) => toast(error.message, "bad")) }, "Look again"),
  );
}
