// The front page: the games, the visitor's matches, and the tables to join or watch.

import { h, patch } from "../kit/dom.js";
import { company, empty, link, named, panel, tags } from "../kit/widgets.js";
import { capital, clockWords, levelWords, optionWords, when } from "../kit/words.js";
import { api, asPlayer, myId, nameField } from "../session.js";
import { MATCHMAKING, requestId } from "../transport.js";
import { lastChoice, levelsOf } from "./bot_levels.js";
import { BOT_PACE, UNHURRIED, goToTable, usualSeats } from "./table_settings.js";

export async function show(page) {
  const [invited, mine, open, playing] = [h("div"), h("div"), h("div"), h("div")];
  page.name("Play");
  page.show(
    h("section.welcome",
      h("div", h("h1", "Pull up a chair"), h("p", "Play against bots, with friends, or with whoever is here.")),
      nameField()),
    invited,
    h("div.games", page.server.titles.map((title) => game(page, title))),
    mine,
    h("div.columns", panel("Open tables", open), panel("Being played", playing)),
  );

  async function refresh() {
    const { tables } = await page.call(MATCHMAKING, "ListTables", { state: "TABLE_STATE_STARTED", pageSize: 8 });
    const watch = (table) => row(page, table, "Watch", link("match", table.title, table.matchId));
    patch(playing, tables.length ? h("ul.rows", tables.map(watch)) : empty("No match is open to spectators just now."));
    if (myId()) patch(mine, await ownTables(page).catch((error) => (myId() ? Promise.reject(error) : null)));
  }

  page.every(15_000, () => page.report(refresh()));
  page.whileVisible(async (signal) => {
    if (!myId()) return;
    try {
      for await (const { matches, invitations } of page.follow(MATCHMAKING, "WatchMyMatches", { includeInvitations: true }, signal)) {
        if (invitations) patch(invited, invitationsPanel(page, invitations.tables));
        if (matches.some(({ change }) => change === "CHANGE_STARTED")) page.report(refresh());
      }
    } catch (error) {
      if (myId()) throw error;
    }
  });
  page.whileVisible(async (signal) => {
    page.report(refresh());
    const known = new Map();
    const verb = ({ seats }) => (seats.some(({ playerId }) => playerId === myId()) ? "Return" : "Join");
    for await (const { tables, reset } of page.follow(MATCHMAKING, "WatchLobby", {}, signal)) {
      if (reset) known.clear();
      for (const table of tables) table.state === "TABLE_STATE_OPEN" ? known.set(table.id, table) : known.delete(table.id);
      const rows = [...known.values()].slice(0, 50).map((table) => row(page, table, verb(table), link("table", table.id)));
      patch(open, rows.length ? h("ul.rows", rows) : empty("Nobody is waiting. Set up a table, and send a friend its link."));
    }
  });
}

function game(page, title) {
  const seatCount = usualSeats(title);
  const botLevels = levelsOf(lastChoice(page.server, title), seatCount - 1);
  const play = page.action(async () => {
    const request = {
      title: title.id, seatCount, botCount: seatCount - 1, botLevels, botPace: BOT_PACE, clock: UNHURRIED,
      undoAllowed: true, requestId: requestId(),
    };
    goToTable(page, (await asPlayer(() => page.call(MATCHMAKING, "CreateTable", request))).table);
  });
  // The name that was typed here goes along.
  const onward = (name, text) =>
    h("button", { onclick: page.action(() => asPlayer(() => page.go(link(name, title.id)))) }, text);
  return h("section.game", { "aria-label": title.name },
    h("img", { src: `titles/${title.id}/cover.svg`, alt: "", onerror: (event) => event.target.remove() }),
    h("div",
      h("h2", title.name),
      tags(`${title.minSeats} to ${title.maxSeats} players`, title.cooperative ? "Co-operative" : "Competitive",
        levelWords(page.server, botLevels)),
      h("div.buttons",
        h("button.primary", { onclick: play }, "Play against bots"),
        onward("new", "Set up a table"),
        onward("queue", "Find players"))));
}

const botWords = (page, { seats }) => levelWords(page.server, seats.map(({ botLevel }) => botLevel));

function invitationsPanel(page, tables) {
  const item = (table) => {
    const send = (method) => page.call(MATCHMAKING, method, { tableId: table.id });
    const title = page.server.titles.find(({ id }) => id === table.title);
    const host = table.seats.find(({ playerId }) => playerId === table.hostId);
    const wish = table.rematchOfTableId ? " offers a rematch of " : " challenges you to ";
    return h("li", { key: table.id },
      h("div",
        h("a", { href: link("table", table.id) },
          h("strong", host ? [named(host.displayName), wish] : "You are invited to ", title?.name ?? table.title)),
        table.seats.length > 2 && h("p", company(table.seats, (seat) => named(seat.displayName))),
        tags(table.rated && "Rated", clockWords(table.clock), optionWords(title, table.options), botWords(page, table),
          table.chatForbidden && "No chat", table.seedChosen && "The host chose the deal", table.fork && "From a position", `Until ${when(table.expireTime)}`)),
      h("div.buttons",
        h("button.primary", { onclick: page.action(async () => goToTable(page, (await send("JoinTable")).table)) }, "Accept"),
        h("button", { onclick: page.action(() => send("LeaveTable")) }, "Decline")));
  };
  return tables.length ? panel("Invitations", h("ul.rows.invitations", { "aria-live": "polite" }, tables.map(item))) : null;
}

function ticketRow(page, ticket) {
  const title = page.server.titles.find(({ id }) => id === ticket.title);
  return h("li", { key: ticket.id },
    h("div",
      h("strong", title?.name ?? ticket.title),
      h("p", "Looking for players"),
      tags(ticket.rated && "Rated", `${capital(ticket.clockClass)} clock`, optionWords(title, ticket.options))),
    h("a.button", { href: link("queue", ticket.title, ticket.id) }, "Return"));
}

async function ownTables(page) {
  const { tables } = await page.call(MATCHMAKING, "ListTables", { mine: true });
  const { tickets } = await page.call(MATCHMAKING, "ListTickets");
  let matches = [];
  for await ({ matches } of api.stream(MATCHMAKING, "WatchMyMatches", {}, page.options)) break;
  const rows = [
    ...matches.sort((a, b) => b.yourTurn - a.yourTurn).map(({ matchId, title, yourTurn }) => {
      const [table, address] = [tables.find((each) => each.matchId === matchId), link("match", title, matchId)];
      return row(page, table ?? { title, id: matchId }, yourTurn ? "Your move" : "Return", address, yourTurn);
    }),
    ...tables.filter((table) => !table.matchId).map((table) => row(page, table, "Return", link("table", table.id))),
    ...tickets.map((ticket) => ticketRow(page, ticket)),
  ];
  return rows.length ? panel("Your matches", h("ul.rows", rows)) : null;
}

function row(page, table, verb, href, urgent = false) {
  const title = page.server.titles.find(({ id }) => id === table.title);
  const seats = table.seats ?? [];
  const free = seats.filter((seat) => !seat.playerId && !seat.botLevel).length;
  return h("li", { key: table.id },
    h("div",
      h("strong", table.displayName ? [named(table.displayName), " · "] : null, title?.name ?? table.title),
      h("p", table.seats ? company(seats, (seat) => [named(seat.displayName), seat.reserved && " (invited)"]) : "In play"),
      table.seats && tags(free && `${free} of ${seats.length} seats free`, table.rated && "Rated", clockWords(table.clock),
        optionWords(title, table.options), botWords(page, table), table.chatForbidden && "No chat")),
    h("a.button", { href, class: urgent && "primary" }, verb));
}
