// A table that waits for its players, with the link that brings them.

import { h } from "../kit/dom.js";
import { mark } from "../kit/marks.js";
import { toldApart } from "../kit/names.js";
import { field, link, named, tags } from "../kit/widgets.js";
import { clockWords, levelName, optionWords, when } from "../kit/words.js";
import { toast } from "../page.js";
import { asPlayer, myId, nameField } from "../session.js";
import { MATCHMAKING, requestId } from "../transport.js";
import { lastChoice, levelField, remember } from "./bot_levels.js";
import { NO_CLOCK_NOTE, goToTable } from "./table_settings.js";

const OVER = { TABLE_STATE_CLOSED: "This table was closed.", TABLE_STATE_EXPIRED: "This table waited too long, and has gone." };

export async function show(page, tableId, inviteCode = "") {
  let before;
  const chosen = {};
  for await (const { table } of page.follow(MATCHMAKING, "WatchTable", { tableId, inviteCode })) {
    if (table.matchId) return goToTable(page, table, { replace: true });
    const declined = before?.seats.find((seat, index) => seat.reserved && seat.playerId !== myId() && !table.seats[index]?.playerId);
    if (declined && table.state === "TABLE_STATE_CLOSED") return drawDeclined(page, declined);
    // The news that one's own refusal or withdrawal has closed the table can come before the answer.
    const own = before && (before.hostId === myId() || before.seats.some((seat) => seat.reserved && seat.playerId === myId()));
    if (own && table.state === "TABLE_STATE_CLOSED") return toast(OVER[table.state]), page.go("#/", { replace: true });
    before = table;
    if (table.error || table.state in OVER) throw new Error(table.error?.message ?? OVER[table.state]);
    draw(page, table, inviteCode, chosen);
  }
}

function drawDeclined(page, seat) {
  page.name("Declined");
  page.show(
    h("section.panel.narrow.centred",
      h("h1", { role: "status" }, named(seat.displayName), " declined the challenge"),
      h("a.button.primary", { href: "#/" }, "To the lobby")),
  );
}

/** `chosen.level` is for the bots that the host adds, and lasts from one drawing to the next. */
function draw(page, table, inviteCode, chosen) {
  const names = toldApart(table.seats.map(({ displayName, lookAlikeKey, botLevel }) =>
    botLevel ? { name: "Bot", bot: true } : { name: displayName, key: lookAlikeKey }));
  const title = page.title(table.title);
  const botLevel = (chosen.level ??= lastChoice(page.server, title).all);
  const hosting = table.hostId === myId();
  const seated = table.seats.some((seat) => seat.playerId === myId() && !seat.reserved);
  const invited = table.seats.some((seat) => seat.playerId === myId() && seat.reserved);
  const awaiting = table.seats.some((seat) => seat.reserved);
  const alone = table.seats.every((seat) => seat.reserved || !seat.playerId || seat.playerId === myId());
  const free = table.seats.some((seat) => !seat.playerId && !seat.botLevel);
  const taken = table.seats.filter((seat) => (seat.playerId && !seat.reserved) || seat.botLevel).length;
  const address = new URL(link("table", table.id, ...(table.inviteCode ? [table.inviteCode] : [])), location).href;
  const send = (method, more = {}, options) => page.call(MATCHMAKING, method, { tableId: table.id, ...more }, options);
  const button = (kind, text, work) => h(`button${kind}`, { key: text, onclick: page.action(work) }, text);
  const leave = (method) => () => send(method).then(() => page.go("#/"));

  async function copy() {
    document.getElementById("invitation").select();
    const copied = await navigator.clipboard?.writeText(address).then(() => true, () => false);
    toast(copied ? "The link is copied." : "The link is selected: copy it from there.");
  }

  function chooseLevel(level) {
    chosen.level = level;
    remember(title, { all: level, each: [] });
    draw(page, table, inviteCode, chosen);
  }

  const seatRow = (seat, index) =>
    h("li",
      h("div.who", mark(index),
        seat.playerId || seat.botLevel ? h("strong", named(names[index])) : h("em", "Empty seat"),
        tags(seat.botLevel && levelName(page.server, seat.botLevel), seat.playerId && seat.playerId === table.hostId && "Host",
          seat.playerId === myId() && "You", seat.reserved && "Invited")),
      hosting && seat.playerId !== myId() && (seat.playerId || seat.botLevel
        ? button(".small", "Remove", () => send("ClearSeat", { seat: index }, { repeat: true }))
        : button(".small", "Add a bot", () => send("AddBot", { seat: index, botLevel, requestId: requestId() }))));

  page.name(`${title.name}: ${taken} of ${table.seats.length} seated`);
  page.show(
    h("section.panel.narrow",
      h("h1", table.displayName ? [named(table.displayName), " · "] : null, title.name),
      tags(table.rated ? "Rated" : "Unrated", clockWords(table.clock), optionWords(title, table.options),
        table.inviteOnly && "By invitation", table.seedChosen && "The host chose the deal", table.chatForbidden && "No chat"),
      h("ul.rows", table.seats.map(seatRow)),
      hosting && (free || awaiting) &&
        levelField(page.server, { label: "Level of the bots that you add", name: "level", chosen: botLevel }, chooseLevel),
      h("p.note", { role: "status" }, "The match starts when every seat is taken. ",
        table.expireTime && `The table waits until ${when(table.expireTime)}.`),
      !table.clock?.allowance && h("p.note", NO_CLOCK_NOTE),
      seated || hosting
        ? free && h("div.inline", { key: "invite" },
          field("Invite friends with this link", h("input", { id: "invitation", readonly: true, value: address })),
          button("", "Copy", copy))
        : !invited && h("form.inline", { onsubmit: page.action(() => asPlayer(() => send("JoinTable", { inviteCode }))) },
          nameField(), h("button.primary", "Take a seat")),
      h("div.buttons",
        invited && button(".primary", "Accept", () => send("JoinTable")),
        invited && button("", "Decline", leave("LeaveTable")),
        hosting && button(awaiting ? "" : ".primary", "Fill with bots and start", () => send("StartTable", { fillWithBots: true, botLevel })),
        hosting && taken >= title.minSeats && button("", `Start with ${taken}`, () => send("StartTable")),
        seated ? button("", hosting && awaiting && alone ? "Withdraw" : "Leave", leave("LeaveTable")) : hosting && button("", "Close", leave("CloseTable")))),
  );
}
