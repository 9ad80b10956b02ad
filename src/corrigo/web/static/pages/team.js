// Making and revoking invitation links.

import { get, post, remove } from "../api.js";
import { fill, h } from "../dom.js";
import {
  action,
  badge,
  button,
  card,
  choice,
  data,
  empty,
  field,
  loader,
  prompt,
  table,
  title,
  toast,
} from "../parts.js";
import { capital, when } from "../words.js";

const ROLES = [
  ["reviewer", "Reviewer: answers and edits"],
  ["viewer", "Viewer: only looks"],
  ["owner", "Owner: may do all that you may"],
];

export async function team() {
  const [list, links] = [h("div"), h("div", { role: "status" })];
  let names = [];

  const refresh = loader(list, async () => {
    const invitations = await get("invitations");
    names = invitations.map(({ name }) => name);
    if (!names.length)
      return empty(
        "Nobody is invited yet",
        "Give each person a link of their own, so that their answers are weighed apart.",
      );
    const cells = ({ name, role, created }) => [
      h("strong", data(name)),
      badge(capital(role)),
      when(created),
      h(
        "div.row.end",
        button("Revoke…", () => revoke(name), "small"),
      ),
    ];
    return table("Invitations", ["Name", "Role", "Invited", ".Actions"], invitations.map(cells));
  });

  function revoke(name) {
    const warning = h("p", "The link of ", data(name), " stops working at once. Their answers and edits stay.");
    prompt(
      "Revoke a link",
      warning,
      "Revoke",
      () => remove("invitations", { name }).then(() => refresh(fill(links))),
      "danger",
    );
  }

  const [name, role] = [h("input", { required: true, maxlength: 80, autocomplete: "off" }), choice(ROLES)];
  async function invite() {
    const { link, reconciliation } = await post("invitations", { name: name.value, role: role.value });
    const advice = h("p.muted.small", "Copy it now, as it is shown only once. Whoever has it acts under this name.");
    const shown = [
      copyable(["Link for ", data(name.value)], link),
      reconciliation && copyable("Reconciliation service, for OpenRefine", reconciliation),
    ];
    fill(links, h("div.stack.padded.made", shown, advice));
    name.value = "";
    await refresh();
  }
  const replacing = () =>
    prompt(
      "Replace a link",
      h("p", data(name.value), " has a link already, which will stop working."),
      "Replace",
      invite,
    );
  const onsubmit = action(() => (names.includes(name.value.trim()) ? replacing() : invite()));
  const form = h(
    "form.invite.padded",
    { onsubmit },
    field("Name", name),
    field("Role", role),
    h("button.primary", "Create link"),
  );

  await refresh();
  return h(
    "div.stack.narrow",
    title("Team", "People need no account, only a link from you."),
    card("Invite", [form, links]),
    card("Invitations", list),
  );
}

function copyable(label, text) {
  const input = h("input", { readonly: true, value: text, onfocus: () => input.select() });
  const copy = async () => {
    input.select();
    await navigator.clipboard?.writeText(text); // browsers offer it only on loopback and over TLS
    toast(navigator.clipboard ? "Copied." : "Press Ctrl+C to copy.");
  };
  return h("div.row.bottom", field(label, input), button("Copy", copy));
}
