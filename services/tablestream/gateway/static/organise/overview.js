// The tab that says what needs the organiser now: calls, tables in trouble, and who isn't ready.

import { h, patch } from "../kit/dom.js";
import { zoned } from "../kit/times.js";
import { empty, link, named, panel } from "../kit/widgets.js";
import { counted, timeLeft } from "../kit/words.js";
import { api } from "../session.js";
import { askAbout, entrantRow, statusOf } from "./entrant_acts.js";
import { finder } from "./finder.js";
import { extend } from "./tables.js";

/** @typedef {import("./fields.js").Message} Message */
/** @typedef {import("./direction.js").Direction} Direction */

// Moves and absences don't change a tournament's version, so nothing announces them.
const POLL_MS = 5000;
const NOT_READY = ["PENDING", "NOT_CHECKED_IN", "UNCLAIMED"];

/** @param {string} time */
function ago(time) {
  const seconds = (api.now() - Date.parse(time)) / 1000;
  if (seconds < 60) return "just now";
  return `${seconds < 3600 ? `${Math.floor(seconds / 60)} min` : timeLeft(seconds)} ago`;
}

/** @param {Message} table */
const hasAbsence = ({ seats }) => seats.some((/** @type {Message} */ seat) => seat.absent && !seat.takenOver);

/** @param {Message} table */
const urgency = (table) => 2 * Number(hasAbsence(table)) + Number(table.slow);

/**
 * @param {Direction} event
 * @param {Message} call
 */
function callRow(event, { id, name, table, text, time }) {
  const onclick = () => event.quickly({ answerCall: { callId: id } }, "The call is closed.");
  return h(
    "li",
    { key: id },
    h(
      "div",
      h("strong", table ? `Table ${table}: ` : "", named(name)),
      " ",
      h("small", ago(time)),
      h("p", named(text)),
    ),
    h("button.small", { onclick, "aria-label": `Mark as answered: ${name}` }, "Mark as answered"),
  );
}

/**
 * @param {Direction} event
 * @param {Message} table
 */
function tableCard(event, table) {
  const { number, slow, deadline, lastMoveTime } = table;
  const seatRow = (/** @type {Message} */ { entrantId, name, absent, awaited, strikes, takenOver }) => {
    const onclick = () => askAbout(event, "noShow", { id: entrantId, name });
    const facts = [takenOver ? "a bot plays" : awaited && "to move", strikes && `missed ${counted(strikes, "turn")}`];
    return h(
      "li",
      h("div", named(name), " ", absent && h("span.tag.bad", "Absent"), h("small", facts.filter(Boolean).join(", "))),
      absent && !takenOver && h("button.small", { onclick, "aria-label": `No-show: ${name}` }, "No-show"),
    );
  };
  const left = deadline && !event.tournament.paused && `${timeLeft((Date.parse(deadline) - api.now()) / 1000)} left`;
  const addTime = () => extend(event, `table ${number}`, { table: number });
  return h(
    "section.card",
    { key: number, class: hasAbsence(table) ? "bad" : slow && "warn" },
    h("header", h("h3", `Table ${number}`), slow && h("span.tag.warn", "Slow")),
    h(
      "small",
      [table.unknown ? "Its match can't be reached" : lastMoveTime && `Last move ${ago(lastMoveTime)}`, left].filter(
        Boolean,
      ).join(" · "),
    ),
    h("ul", table.seats.map(seatRow)),
    h(
      "div.buttons",
      h(
        "a.button.small",
        { href: link("match", event.title.id, table.matchId), "aria-label": `Watch table ${number}` },
        "Watch",
      ),
      h("button.small", { onclick: addTime, "aria-label": `Add time at table ${number}` }, "Add time"),
    ),
  );
}

/**
 * @param {Direction} event
 * @param {Message | undefined} leader
 */
function nextStep({ tournament, status }, leader) {
  const { id, round, obstacle, entrantCount, nextRoundTime, checkInTime, timeZone } = tournament;
  const go = (/** @type {string} */ tab, /** @type {string} */ text) =>
    h("a", { href: link("organise", id, tab) }, text);
  if (status === "CANCELLED") return "The event was called off.";
  if (status === "FINISHED") {
    const first = leader?.rank ? [h("strong", named(leader.name)), " comes first. "] : "";
    return ["The event is over. ", first, go("standings", "See and download the standings"), "."];
  }
  if (status === "SEATING") return `Round ${round} is being seated.`;
  if (status === "PLAYING") return null;
  if (!entrantCount) return ["Nobody has entered yet. ", go("entrants", "Import a roster or add entrants"), "."];
  const opens = checkInTime && Date.parse(checkInTime) > api.now() &&
    `Check-in opens ${zoned(checkInTime, timeZone)}. `;
  return [
    opens,
    obstacle || `Round ${round + 1} starts ${nextRoundTime ? "by itself, or sooner if" : "when"} you say so.`,
  ];
}

/** @param {Direction} event */
export function overviewTab(event) {
  /** @type {Record<string, Message[]>} */
  const state = { tables: [], calls: [], everybody: [], leaders: [] };
  const [top, cards, missing, bottom] = [h("div.stack"), h("div.stack"), h("div.stack"), h("div")];
  const [tableFinder, personFinder] = [finder("Find a table or a player", draw), finder("Find by name or club", draw)];
  const tablesPanel = h("section.panel", h("div.inline", h("h2", "Tables in play"), tableFinder.node), cards);
  const peoplePanel = h("section.panel", h("div.inline", h("h2", "Not ready yet"), personFinder.node), missing);
  let entrantsVersion = 0;

  function figures() {
    const { presentCount, entrantCount, tableCount, openTableCount, openCallCount, pendingCount } = event.tournament;
    const figure = (/** @type {string} */ label, /** @type {number} */ value, colour = "", max = 0) =>
      h(
        "div.figure",
        { class: value > 0 && colour },
        h("strong", value, max ? h("small", ` of ${max}`) : null),
        " ",
        h("span", label),
        max ? h("progress", { value, max, "aria-label": label }) : null,
      );
    const count = (/** @type {string} */ status) => state.everybody.filter((each) => statusOf(each) === status).length;
    if (event.status === "PLAYING") {
      return [
        figure("tables finished", tableCount - openTableCount, "", tableCount),
        figure("with an absent seat", state.tables.filter(hasAbsence).length, "bad"),
        figure("slow", state.tables.filter(({ slow }) => slow).length, "warn"),
        figure("calling you", openCallCount, "bad"),
      ];
    }
    return [
      figure("ready to play", presentCount, "", entrantCount),
      figure("not claimed", count("UNCLAIMED"), "warn"),
      figure("not checked in", count("NOT_CHECKED_IN"), "warn"),
      figure("to approve", pendingCount, "bad"),
    ];
  }

  function draw() {
    const { announcement, timeZone } = event.tournament;
    const step = nextStep(event, state.leaders[0]);
    patch(
      top,
      !event.over && h("div.figures", figures()),
      step && h("p.panel.step", step),
      state.calls.length > 0 &&
        h("section.panel.calls", h("h2", "Calls"), h("ul.rows", state.calls.map((call) => callRow(event, call)))),
    );
    const words = (/** @type {Message} */ { number, seats }) =>
      `table ${number} ${seats.map((/** @type {Message} */ { name }) => name).join(" ")}`;
    const tables = tableFinder.narrow(state.tables.toSorted((a, b) => urgency(b) - urgency(a)), words);
    tablesPanel.hidden = !state.tables.length;
    patch(
      cards,
      tables.shown.length ? h("div.cards", tables.shown.map((each) => tableCard(event, each))) : empty("None matches."),
      tables.more,
    );
    const waiting = NOT_READY.flatMap((status) => state.everybody.filter((each) => statusOf(each) === status));
    const people = personFinder.narrow(waiting, ({ name, club }) => `${name} ${club}`);
    peoplePanel.hidden = event.over || !waiting.length;
    const rows = people.shown.map((each) => entrantRow(event, each, state.everybody));
    patch(missing, rows.length ? h("ul.rows", rows) : empty("Nobody matches."), people.more);
    patch(
      bottom,
      announcement && panel(
        "Latest announcement",
        h("p.announced", named(announcement.announce.text)),
        h("small", named(announcement.organiserName), ", ", zoned(announcement.time, timeZone)),
      ),
    );
  }

  async function refresh() {
    const { version, openCallCount } = event.tournament;
    const asking = event.status === "PLAYING" || openCallCount > 0;
    const { tables = [], calls = [] } = asking ? await event.whole("GetTournamentOverview", "tables") : {};
    if (entrantsVersion !== version) {
      state.everybody = await event.entrants();
      if (event.over) state.leaders = (await event.call("GetStandings", { pageSize: 1 })).standings;
      entrantsVersion = version;
    }
    Object.assign(state, { tables, calls });
    draw();
  }

  event.page.every(POLL_MS, () => event.over || event.refreshSoon());
  return { node: h("div.stack", top, tablesPanel, peoplePanel, bottom), refresh };
}
