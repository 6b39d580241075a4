// The organiser's pages: the list of their events, the form for a new one, and the way into each.

import { h } from "../kit/dom.js";
import { zoned } from "../kit/times.js";
import { confirmed, empty, link, named, panel, tags } from "../kit/widgets.js";
import { counted } from "../kit/words.js";
import { progress } from "../pages/tournaments.js";
import { requestId } from "../transport.js";
import { copy } from "./claim_links.js";
import { showEvent, warnings } from "./event.js";
import { eventForm } from "./event_form.js";
import { form } from "./fields.js";
import { credentialForm, openDesk, organiserDesk, playerDesk, signOut } from "./identity.js";

/** @typedef {import("../page.js").Page} Page */
/** @typedef {import("./fields.js").Message} Message */
/** @typedef {import("./identity.js").Desk} Desk */

const STEP = 50;

/**
 * The pages at `#/organise`, `#/organise/new` and `#/organise/ID/TAB`.
 * @param {Page} page
 * @param {string[]} parts
 */
export function show(page, which = "", ...parts) {
  page.root.classList.add("organise");
  if (!which) return showHome(page);
  return which === "new" ? showNew(page) : showEvent(page, which, ...parts);
}

/** @param {Page} page */
async function showNew(page) {
  const desk = await openDesk(page);
  const fields = await eventForm(page, desk);
  async function create() {
    const request = { tournament: fields.read(), pairingSeed: fields.pairingSeed(), requestId: requestId() };
    const made = await desk.call("CreateTournament", request);
    warnings.set(made.tournament.id, made.warnings);
    page.go(link("organise", made.tournament.id, "entrants"), { replace: true });
  }
  page.name("New event");
  const buttons = h("div.buttons", h("button.primary", "Create the event"), h("span.note", "You can change it later."));
  page.root.replaceChildren(
    h("header.heading", h("a.back", { href: "#/organise" }, "Your events"), h("h1", "New event")),
    form(page, create, fields.node, buttons),
  );
}

/**
 * @param {Page} page
 * @param {Message} event
 */
function eventRow(page, event) {
  const game = /** @type {Message} */ (page).server.titles.find((/** @type {Message} */ { id }) => id === event.title);
  return h(
    "li",
    h(
      "div",
      h("strong", named(event.name)),
      h("p", game?.name, event.nextRoundTime && ` · ${zoned(event.nextRoundTime, event.timeZone)}`),
      h(
        "span.tags",
        tags(progress(/** @type {any} */ (event)), counted(event.entrantCount, "entrant")),
        event.pendingCount > 0 && h("span.tag.warn", `${event.pendingCount} to approve`),
        event.openCallCount > 0 && h("span.tag.bad", counted(event.openCallCount, "call")),
      ),
    ),
    h("a.button", { href: link("organise", event.id), "aria-label": `Open ${event.name}` }, "Open"),
  );
}

/**
 * @param {Desk} desk
 * @param {string} role
 */
const accountRow = ({ id, name }, role) =>
  h(
    "li",
    h("div", h("strong", named(name)), " ", tags(role), h("p", h("code.account-id", id))),
    h("button.small", { onclick: () => copy(id, "The id is copied."), "aria-label": `Copy id of ${name}` }, "Copy id"),
  );

/** @param {Page} page */
async function showHome(page, wanted = STEP) {
  const [organiser, player] = [organiserDesk(page), playerDesk(page)];
  /** @type {Map<string, Message>} */
  const events = new Map();
  let more = false;
  for (const desk of [organiser, player]) {
    let pageToken = "";
    for (let count = 0; desk && count < wanted && (pageToken || !count); count += STEP) {
      const request = { organised: true, pageSize: STEP, pageToken };
      const answer = await desk.call("ListTournaments", request).catch((error) => {
        // The player's being banned or signed out is no reason to keep the organiser out, nor the other way round.
        if (!["unauthenticated", "permission_denied"].includes(error.code)) throw error;
        page.report(Promise.reject(error));
        return { tournaments: [], nextPageToken: "" };
      });
      for (const event of answer.tournaments) events.set(event.id, event);
      pageToken = answer.nextPageToken;
    }
    more ||= Boolean(pageToken);
  }
  const newest = [...events.values()].sort((one, other) => Date.parse(other.createTime) - Date.parse(one.createTime));
  const signedIn = organiserDesk(page);
  const leave = async () => {
    if (!await confirmed("Sign out as the organiser? You will need the credential to come back.", "Sign out")) return;
    signOut();
    await showHome(page);
  };
  const list = h(
    "section.panel",
    newest.length
      ? h("ul.rows", newest.map((event) => eventRow(page, event)))
      : empty("You have no events yet. Start with New event: it takes a name, a game and a preset."),
    more && h("button.more", { onclick: page.action(() => showHome(page, wanted + STEP)) }, "Show more"),
  );
  const accounts = panel(
    "Organising together",
    h("p.note", "Give your id to another organiser, and they can make you a co-organiser of their event."),
    h("ul.rows", signedIn && accountRow(signedIn, "Organiser"), player && accountRow(player, "Player")),
    signedIn && h("div.buttons", h("button.small", { onclick: page.action(leave) }, "Sign out as organiser")),
  );
  page.name("Your events");
  page.root.replaceChildren(
    h(
      "header.inline",
      h("h1", "Your events"),
      signedIn && h(
        "div.buttons",
        h("a.button.primary", { href: "#/organise/new" }, "New event"),
        h("a.button", { href: "#/series/new" }, "New series or league"),
        h("a.button", { href: "#/series" }, "All series"),
      ),
    ),
    h(
      "div.columns.sided",
      h(
        "div.stack",
        (signedIn || newest.length > 0) && list,
        !signedIn && panel("Sign in to organise", credentialForm(page, () => showHome(page))),
      ),
      (signedIn || player) && accounts,
    ),
  );
}
