// The frame of one event's pages: its heading, the acts that concern all of it, its tabs, and keeping them live.

import { h, patch } from "../kit/dom.js";
import { zoned } from "../kit/times.js";
import { link, named, tabs, tags } from "../kit/widgets.js";
import { counted } from "../kit/words.js";
import { progress } from "../pages/tournaments.js";
import { TOURNAMENTS } from "../transport.js";
import { Direction, sleep } from "./direction.js";
import { entrantsTab } from "./entrants.js";
import { ask, textField } from "./fields.js";
import { credentialForm, deskFor } from "./identity.js";
import { overviewTab } from "./overview.js";
import { recordTab } from "./record.js";
import { settingsTab } from "./settings.js";
import { standingsTab } from "./standings.js";
import { extend, tablesTab } from "./tables.js";

/** @typedef {import("../page.js").Page} Page */
/** @typedef {{node: Node, refresh: () => Promise<unknown>}} Tab */

const POLL_MS = 3000;

/** @type {[string, string, (event: Direction) => Tab | Promise<Tab>][]} */
const TABS = [
  ["", "Overview", overviewTab],
  ["entrants", "Entrants", entrantsTab],
  ["tables", "Tables", tablesTab],
  ["standings", "Standings", standingsTab],
  ["settings", "Settings", settingsTab],
  ["record", "Record", recordTab],
];

/** What the server said of a new event, by its id, until its page has shown it. @type {Map<string, string[]>} */
export const warnings = new Map();

/** @param {Direction} event */
function start(event) {
  const { round, presentCount, entrantCount } = event.tournament;
  const missing = entrantCount - presentCount;
  const text = `${counted(presentCount, "entrant")} ${presentCount === 1 ? "is" : "are"} ready.` +
    (missing ? ` ${missing} will sit out, as they haven't claimed their place or checked in.` : "");
  const question = { heading: `Start round ${round + 1} now?`, text, yes: "Start" };
  event.ask(question, () => ({ startRound: { round: round + 1 } }), `Round ${round + 1} has started.`);
}

/** @param {Direction} event */
function pause(event) {
  const text = "Every match and clock stops, and no round starts, until you resume.";
  const question = { heading: "Pause the event?", text, yes: "Pause" };
  event.ask(question, () => ({ pause: {} }), "The event is paused.", "Entrants see it, wherever they are.");
}

/** @param {Direction} event */
function announce(event) {
  const help = "Entrants see it on whichever page they are. Anybody can read it.";
  const text = textField("Announcement", "", { rows: 4, maxlength: 1000, required: true }, help);
  const send = () => event.direct({ announce: { text: text.read() } }, "It is announced.");
  ask(event.page, { heading: "Tell every entrant", fields: [text], yes: "Announce" }, send);
}

/** @param {Direction} event */
function heading(event) {
  const { tournament, status, over } = event;
  const { id, paused, round, seriesId, nextRoundTime } = tournament;
  const waiting = ["SIGN_UP", "BETWEEN_ROUNDS"].includes(status);
  const resume = () => event.quickly({ resume: {} }, "The event goes on.");
  return [
    h(
      "p.crumbs",
      h("a.back", { href: "#/organise" }, "Your events"),
      seriesId && h("a", { href: link("series", seriesId, "organise") }, "Its series"),
      h("a", { href: link("tournament", id) }, "Public page"),
    ),
    h(
      "div.inline",
      h(
        "div.title",
        h("h1", named(tournament.name)),
        tags(
          event.title.name,
          progress(/** @type {any} */ (tournament)),
          !over && tournament.stage,
          `You are ${event.desk.name}`,
        ),
      ),
      h(
        "div.buttons",
        waiting && !paused &&
          h(
            "button",
            { class: !tournament.obstacle && "primary", onclick: () => start(event) },
            `Start round ${round + 1}`,
          ),
        !over && paused && h("button.primary", { onclick: resume }, "Resume"),
        !over && !paused && h("button", { onclick: () => pause(event) }, "Pause"),
        status === "PLAYING" && h("button", { onclick: () => extend(event, "every table") }, "Add time"),
        !over && h("button", { onclick: () => announce(event) }, "Announce"),
      ),
    ),
    nextRoundTime && h("p.next", `Round ${round + 1} starts ${zoned(nextRoundTime, tournament.timeZone)}.`),
    paused && !over && h("p.warning", h("strong", "Paused. "), named(tournament.pauseReason)),
    h("div.stack", { role: "status" }, event.warnings.map((text) => h("p.warning", text))),
  ];
}

/**
 * @param {Direction} event
 * @param {string} shown
 */
function tabLinks({ tournament: { id, openCallCount, pendingCount } }, shown) {
  /** @type {Record<string, string>} */
  const waiting = {
    "": openCallCount && counted(openCallCount, "call"),
    entrants: pendingCount && `${pendingCount} to approve`,
  };
  const items = TABS.map(([name, label]) => [
    [label, waiting[name] ? h("span.tag.bad", waiting[name]) : null],
    link("organise", id, ...(name ? [name] : [])),
    name === shown,
  ]);
  return tabs("This event", items);
}

/**
 * @param {Page} page
 * @param {string} tournamentId
 * @returns {Promise<void>}
 */
export async function showEvent(page, tournamentId, shown = "") {
  const { tournament } = await page.call(TOURNAMENTS, "GetTournament", { tournamentId });
  const [, label, openTab] = TABS.find(([name]) => name === shown) ?? [];
  if (!openTab) throw new Error("There is no such page.");
  const desk = deskFor(page, tournament.organisers);
  if (!desk) {
    page.name(tournament.name);
    return page.root.replaceChildren(h(
      "section.panel.narrow",
      h("h1", named(tournament.name)),
      h("p.warning", "This browser isn't signed in as one of this event's organisers."),
      credentialForm(page, () => dispatchEvent(new Event("hashchange"))),
      h("p", h("a", { href: link("tournament", tournamentId) }, "Go to its public page")),
    ));
  }
  const event = new Direction(page, desk, tournament);
  event.warnings = warnings.get(tournamentId) ?? [];
  warnings.delete(tournamentId);
  const [head, links, tab] = [h("header.heading"), h("div"), await openTab(event)];

  function drawFrame() {
    // This account has been removed as a co-organiser, or has signed out in another tab.
    if (!page.signal.aborted && deskFor(page, event.tournament.organisers)?.id !== event.desk.id) {
      return page.go("#/organise");
    }
    const calls = event.tournament.openCallCount;
    page.name(`${calls ? `(${counted(calls, "call")}) ` : ""}${label} · ${event.tournament.name}`);
    patch(head, heading(event));
    patch(links, tabLinks(event, shown));
  }

  event.redraw = drawFrame;
  event.read = tab.refresh;
  drawFrame();
  await tab.refresh();
  page.root.replaceChildren(head, links, tab.node);
  // The stream ends with the event, but corrections and replays come after that.
  for (let seen = tournament.version; !page.signal.aborted; await sleep(POLL_MS)) {
    for await (const news of page.follow(TOURNAMENTS, "WatchStandings", { tournamentId, top: 1 })) {
      if (news.tournament.version === seen) continue;
      seen = news.tournament.version;
      event.learn(news.tournament);
      event.refreshSoon();
    }
  }
}
