// Making and revoking invitation links.

import { get, post, remove } from "../api.js";
import { fill, go, h } from "../dom.js";
import { action, badge, button, card, choice, cut, empty, field, prompt, table, title, toast } from "../parts.js";
import { capital, when } from "../words.js";

const ROLES = {
  reviewer: "Reviewer: answers and edits",
  viewer: "Viewer: only looks",
  owner: "Owner: does all you do",
};
const NOBODY = [
  "Nobody is invited yet",
  "Give each person a link of their own, so that their answers are weighed apart.",
];

export async function team() {
  const [list, links] = [h("div"), h("div", { role: "status" })];
  const [name, role] = [h("input", { required: true, maxlength: 80, autocomplete: "off" }), choice(ROLES)];
  let invitations;

  async function refresh() {
    invitations = await get("invitations");
    const rows = table("Invitations", ["Name", "Role", "Invited", ".Actions"], invitations.map(cells));
    fill(list, invitations.length ? rows : empty(...NOBODY));
  }

  async function invite() {
    fill(links, made(name.value, await post("invitations", { name: name.value, role: role.value })));
    name.value = "";
    await refresh();
  }

  const onsubmit = action(() => {
    if (!invitations.some((each) => each.name === name.value.trim())) return invite();
    prompt("Replace a link", h("p", `${name.value} has a link already, which will stop working.`), "Replace", invite);
  });
  const fields = [field("Name", name), field("Role", role), h("button.primary", "Create link")];
  await refresh();
  return h(
    "div.stack.narrow",
    title("Team", "People need no account, only a link from you."),
    card("Invite", [h("form.invite.padded", { onsubmit }, fields), links]),
    card("Invitations", list),
  );
}

function cells({ name, role, created }) {
  const warning = h("p", `The link of ${name} stops working at once. Their answers and edits stay.`);
  const revoke = () => remove("invitations", { name }).then(() => go());
  const ask = () => prompt("Revoke a link", warning, "Revoke", revoke, "danger");
  return [h("strong", cut(name)), badge(capital(role)), when(created), button("Revoke…", ask, "small")];
}

const made = (name, { link, reconciliation }) =>
  h(
    "div.stack.padded.made",
    copyable(`Link for ${name}`, link),
    reconciliation && copyable("Reconciliation service, for OpenRefine", reconciliation),
    h("p.muted.small", "Copy it now, as it is shown only once. Whoever has it acts under this name."),
  );

function copyable(label, text) {
  const input = h("input", { readonly: true, value: text, onfocus: () => input.select() });
  const copy = async () => {
    input.select();
    await navigator.clipboard?.writeText(text); // browsers offer it only on loopback and over TLS
    toast(navigator.clipboard ? "Copied." : "Press Ctrl+C to copy.");
  };
  return h("div.row.bottom", field(label, input), button("Copy", copy));
}
