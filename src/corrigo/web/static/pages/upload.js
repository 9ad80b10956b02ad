// From files to a project: upload, check the columns' roles, and watch it resolve. Later, adds records to it.

import { Refusal, get, me, post, put, remove } from "../api.js";
import { fill, go, h, href } from "../dom.js";
import { button, card, choice, data, table, title, toast } from "../parts.js";
import { capital, count, number, percent } from "../words.js";

const ROLES = [
  ["name", "Name"],
  ["text", "Text"],
  ["date", "Date"],
  ["number", "Quantity"],
  ["code", "Code: phone, email, postcode"],
  ["list", "List of items"],
  ["source", "Source of the record"],
  ["id", "Record id"],
  ["row_number", "Row number: not compared"],
  ["ignore", "Ignore"],
];
const POLL_MILLISECONDS = 250;

export async function upload(_, signal) {
  const isNew = !me.kind;
  const [body, problem] = [h("div.stack"), h("div", { role: "alert" })];
  let state = await get("uploads");
  let choices = { roles: {} };

  // Every step ends by drawing the page for the server's state, and shows beside it what went wrong.
  const step =
    (run) =>
    async (...given) => {
      fill(problem);
      const complain = (error) => fill(problem, h("p.card.notice.bad", error.message));
      await run(...given).catch(complain);
      await draw().catch(complain);
    };

  const send = step(async (files) => {
    for (const file of files) {
      if (file.size > state.largest)
        throw new Refusal(
          `${file.name} is over the limit of ${number(state.largest / 2 ** 20)} MB. Load it with the corrigo command.`,
        );
      fill(body, working(`Reading ${file.name}`));
      state = await put("uploads", file, { name: file.name });
    }
  });

  const discard = step(async (name) => {
    choices = { roles: {} };
    state = await remove("uploads", { name });
  });

  const assign = step(async (column, role) => {
    const roles = Object.entries(choices.roles).filter(([other]) => other !== column);
    const id = role === "id" ? column : choices.id === column ? null : choices.id;
    const wanted = { id, roles: Object.fromEntries(role === "id" ? roles : [...roles, [column, role]]) };
    await post("uploads/preview", wanted);
    choices = wanted;
  });

  const watch = step(async () => {
    while (state.job.state === "running" && !signal.aborted) {
      fill(body, working(capital(state.job.message), state.job.share));
      await new Promise((resume) => setTimeout(resume, POLL_MILLISECONDS));
      state = await get("uploads");
    }
    if (state.job.state === "failed") throw new Refusal(state.job.message);
    if (signal.aborted) return;
    toast(
      isNew
        ? "Resolved."
        : `${capital(
            Object.entries(state.job.counts)
              .map(([name, many]) => `${number(many)} ${name}`)
              .join(", "),
          )}.`,
    );
    go(href("dashboard"));
  });

  const load = () => post("uploads/load", choices).then((started) => watch((state = started)));

  async function draw() {
    const { uploads } = state;
    fill(
      body,
      dropZone(uploads.length, send),
      uploads.length > 0 &&
        card(
          "Tables",
          h(
            "ul.list",
            uploads.map((each) => tableRow(each, discard)),
          ),
        ),
    );
    if (!uploads.length) return;
    const rows = count(
      uploads.reduce((sum, each) => sum + each.rows, 0),
      "row",
    );
    const start = h("div.row.end", button(`${isNew ? "Resolve" : "Add"} ${rows}`, load, "primary"));
    if (!isNew) return body.append(start);
    // Faulty ids are the usual obstacle, and ids can be made instead.
    const withoutIds = async (error) => {
      const wanted = { roles: { ...choices.roles, id: "ignore" } };
      const found = await post("uploads/preview", wanted).catch(() => Promise.reject(error));
      choices = wanted;
      return {
        ...found,
        notices: [...found.notices, "The column id has blank or repeated values, so Corrigo will make ids of its own."],
      };
    };
    const { columns, notices } = await post("uploads/preview", choices).catch(withoutIds);
    body.append(
      ...notices.map((text) => h("p.card.notice", text)),
      card("Check what each column holds", roleTable(columns, assign)),
      start,
    );
  }

  if (state.job.state === "running") watch();
  else await step(async () => {})();
  const remark = isNew
    ? "Corrigo groups the rows that are the same person, firm, product or publication."
    : "Rows with a known id replace those records. All feedback stays.";
  return h("div.stack.narrow", title(isNew ? "Start with a table" : "Add records", remark), problem, body);
}

function dropZone(isFurther, send) {
  const input = h("input.unseen", { type: "file", multiple: true, onchange: () => send([...input.files]) });
  const hover = (isOver) => (event) => {
    event.preventDefault();
    zone.classList.toggle("over", isOver);
    if (event.type === "drop") send([...event.dataTransfer.files]);
  };
  const zone = h(
    `label.drop${isFurther ? ".slim" : ""}`,
    { ondragover: hover(true), ondragleave: hover(false), ondrop: hover(false) },
    input,
    h("strong", isFurther ? "Add another table" : "Drop a file here, or choose one"),
    h("span.muted", "CSV, Excel, Parquet or JSON Lines"),
  );
  return zone;
}

function tableRow({ name, rows, notices }, discard) {
  const text = h("div", h("strong", data(name)), h("p.muted.small", [count(rows, "row"), ...notices].join(" · ")));
  return h(
    "li",
    text,
    button("Remove", () => discard(name), "quiet.small"),
  );
}

function roleTable(columns, assign) {
  const cells = ({ name, role, filled, examples }) => [
    h("strong", data(name)),
    choice(ROLES, role ?? "id", {
      "aria-label": `Role of ${name}`,
      onchange: ({ target }) => assign(name, target.value),
    }),
    percent(filled),
    h("span.muted.cut", data(examples.join(" · "))),
  ];
  return table("Columns", ["Column", "Holds", "Filled", "Examples"], columns.map(cells));
}

const working = (stage, share) =>
  h("div.card.empty", h("strong", `${stage}…`), h("progress", { "aria-label": stage, value: share }));
