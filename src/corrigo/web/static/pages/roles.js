// The uploaded columns with their inferred roles, for the owner to check.

import { post } from "../api.js";
import { fill, h } from "../dom.js";
import { card, choice, data, table } from "../parts.js";
import { percent } from "../words.js";

const ROLES = {
  name: "Name",
  text: "Text",
  date: "Date",
  number: "Quantity",
  code: "Code: phone, email, postcode",
  list: "List of items",
  source: "Source of the record",
  id: "Record id",
  row_number: "Row number: not compared",
  ignore: "Ignore",
};
const MADE_IDS = "The column id has blank or repeated values, so Corrigo will make ids of its own.";

/** Gives the `view`, and `choices` for what the owner has changed. */
export async function columnRoles() {
  const [chosen, selects, notices] = [new Map(), new Map(), h("div.stack", { role: "status" })];
  let latest = 0;

  function choices() {
    const roles = [...chosen].filter(([, role]) => role !== "id");
    return { id: [...chosen.keys()].find((name) => chosen.get(name) === "id"), roles: Object.fromEntries(roles) };
  }

  // One column's role may change what is inferred of another.
  function show(preview) {
    preview.columns.forEach(({ name, role }) => selects.has(name) && (selects.get(name).value = role ?? "id"));
    const lines = preview.notices.map((text) => h("p.card.notice", text));
    fill(notices, lines);
  }

  async function assign(column, role) {
    if (role === "id") chosen.delete(choices().id);
    chosen.set(column, role);
    const call = ++latest;
    const preview = await post("uploads/preview", choices()).catch((error) => ({
      columns: [],
      notices: [error.message],
    }));
    if (call === latest) show(preview);
  }

  // Faulty ids are the usual obstacle, and ids can be made instead.
  const preview = await post("uploads/preview").catch(async (error) => {
    const found = await post("uploads/preview", { roles: { id: "ignore" } }).catch(() => Promise.reject(error));
    chosen.set(found.columns.find(({ name }) => /^\s*id\s*$/i.test(name)).name, "ignore");
    return { ...found, notices: [...found.notices, MADE_IDS] };
  });
  const rows = preview.columns.map(({ name, filled, examples }) => {
    const onchange = ({ target }) => assign(name, target.value);
    selects.set(name, choice(ROLES, { "aria-label": `Role of ${name}`, onchange }));
    return [
      h("strong.cut", data(name)),
      selects.get(name),
      percent(filled),
      h("span.muted.cut", data(examples.join(" · "))),
    ];
  });
  show(preview);
  const columns = table("Columns", ["Column", "Holds", "Filled", "Examples"], rows);
  return { view: h("div.stack", card("Check what each column holds", columns), notices), choices };
}
