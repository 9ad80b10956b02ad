// Answers and edits, newest first: a reviewer's own, or everybody's for an owner.

import { get, isOwner } from "../api.js";
import { go, h, href } from "../dom.js";
import { entryList } from "../feedback.js";
import { empty, pager, title } from "../parts.js";

const PAGE = 50;

export async function activity(parameters) {
  const offset = Number(parameters.get("offset"));
  const { total, rows } = await get("feedback", { offset, limit: PAGE });
  const list = rows.length
    ? [entryList(rows), pager(total, offset, PAGE, (to) => go(href("activity", { offset: to })))]
    : empty("Nothing here yet", h("a", { href: href("review") }, "Start reviewing"));
  const remark = `${isOwner() ? "Everybody's" : "Your"} answers and edits, and whether the result follows them.`;
  return h("div.stack", title("Activity", remark), h("div.card", list));
}
