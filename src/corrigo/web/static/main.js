// Signs in, draws the top bar, and shows the page that the address names.

import { get, isOwner, mayEdit, me, signIn, signOut } from "./api.js";
import { fill, h, href } from "./dom.js";
import { activity } from "./pages/activity.js";
import { browse, sources } from "./pages/browse.js";
import { dashboard } from "./pages/dashboard.js";
import { entity } from "./pages/entity.js";
import { audit, review } from "./pages/review.js";
import { subject } from "./pages/subject.js";
import { team } from "./pages/team.js";
import { upload } from "./pages/upload.js";
import { badge, button, data, empty } from "./parts.js";
import { capital } from "./words.js";

// Each page takes the address's parameters, and a signal that fires when it is left.
const PAGES = { review, audit, browse, sources, entity, subject, dashboard, activity, team, upload };
const TAB_OF = { audit: "review", sources: "browse", entity: "browse", subject: "browse", upload: "dashboard" };

const page = document.getElementById("page");
let visit = new AbortController();

function tabs() {
  if (!me.kind) return [];
  return [mayEdit() && "review", "browse", "dashboard", mayEdit() && "activity", isOwner() && "team"].filter(Boolean);
}

function drawTop(current) {
  const tab = (name) => h("a", { href: href(name), "aria-current": name === current && "page" }, capital(name));
  const person = me.role && [
    me.name && data(me.name),
    badge(capital(me.role)),
    button("Sign out", signOut, "quiet.small"),
  ];
  fill(
    document.getElementById("top"),
    h("div.brand", h("img", { src: "static/icon.svg", alt: "" }), data(me.project ?? "Corrigo")),
    tabs().length > 0 && h("nav", { "aria-label": "Pages" }, tabs().map(tab)),
    h("div.row.person", person),
  );
}

async function draw(event) {
  visit.abort();
  const { signal } = (visit = new AbortController());
  if (location.hash.startsWith("#token=")) delete me.kind;
  signIn();
  const [, asked, query] = location.hash.match(/^#\/(\w*)\??(.*)/) ?? [];
  let name, content;
  page.ariaBusy = true;
  try {
    if (!me.kind) Object.assign(me, await get("me"));
    name = !me.kind ? "upload" : Object.hasOwn(PAGES, asked) ? asked : tabs()[0];
    content = await PAGES[name](new URLSearchParams(query), signal);
  } catch (error) {
    content = failure(error);
  }
  if (signal.aborted) return;
  document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
  document.title = [name && capital(name), me.project, "Corrigo"].filter(Boolean).join(" · ");
  drawTop(TAB_OF[name] ?? name);
  fill(page, content).ariaBusy = false;
  if (event?.type !== "redraw") scrollTo(0, 0);
  page.focus({ preventScroll: true });
}

function failure(error) {
  const lacksLink = error.status === 401;
  if (lacksLink) Object.keys(me).forEach((key) => delete me[key]);
  const headline = lacksLink ? "Open your link to continue" : "This page could not be shown";
  const advice = lacksLink
    ? [
        "Ask the project's owner for an invitation link.",
        "If you are the owner, use the link that corrigo serve printed.",
      ]
    : [error.message, button("Try again", draw)];
  return [h("h1.unseen", headline), empty(headline, ...advice)];
}

addEventListener("hashchange", draw);
addEventListener("redraw", draw);
draw();
