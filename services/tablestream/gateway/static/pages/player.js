// A player's totals and matches.

import { h, patch } from "../kit/dom.js";
import { attendance } from "../kit/leavers.js";
import { company, empty, grid, link, named, panel, playerLink } from "../kit/widgets.js";
import { ordinal, rounded, when } from "../kit/words.js";
import { muteButtons, mutedPanel } from "../match/chat_moderation.js";
import { myId } from "../session.js";
import { MATCHMAKING, SCORING } from "../transport.js";
import { paged } from "./paging.js";

export async function show(page, playerId = myId()) {
  if (!playerId) return page.go("#/account", { replace: true });
  const own = playerId === myId();
  const [{ displayName, titles }, found] = await Promise.all([
    page.call(SCORING, "GetPlayerStatistics", { playerId }),
    page.call(MATCHMAKING, "BatchGetPlayers", { ids: [playerId] }).catch(() => null),
  ]);
  const challenge = found?.players[0]?.deleted === false && h("a.button.primary", { href: link("new", page.server.titles[0].id, playerId) }, "Challenge");
  const nameOf = (id) => page.server.titles.find((title) => title.id === id)?.name ?? id;
  const totals = (each) =>
    [nameOf(each.title), each.matchCount, each.winCount, rounded(each.meanScore), each.bestScore, each.rating?.value ?? "–"];

  function row(result) {
    const seat = result.seats.findIndex((each) => each.playerId === playerId);
    const together = page.server.titles.find(({ id }) => id === result.title)?.cooperative;
    const outcome = result.winners.includes(seat) ? "Won" : together ? "Lost" : ordinal(result.places[seat]);
    const held = result.seats[seat];
    const stopped = result.endReason === "END_REASON_ABORTED";
    const walkover = result.endReason === "END_REASON_WALKOVER" && " (walkover)";
    const note = !stopped && attendance(held, held.leaver);
    const other = (each) => [playerLink(each), each.leaver && !stopped && [" ", h("span.note", { title: attendance(each, true) }, "(left)")]];
    return [
      nameOf(result.title),
      [held.annulled ? "Annulled" : stopped ? "Stopped" : [outcome, walkover], note && h("small", { class: held.leaver && "leaver" }, note)],
      result.scores[seat],
      company(result.seats.filter((_, index) => index !== seat), other),
      when(result.endTime),
      h("a", { href: link("match", result.title, result.matchId) }, "Replay"),
    ];
  }

  const matches = h("div");
  page.name(displayName || "A player");
  page.root.replaceChildren();
  page.show(
    h("div.inline", h("h1", named(displayName || "A player")), own ? h("a.button", { href: "#/account" }, "Your account") : challenge),
    !own && challenge && muteButtons(page, playerId),
    titles.length > 0 && panel("Totals", grid(["Game", "#Played", "#Won", "~#Mean score", "#Best", "#Rating"], titles.map(totals))),
    panel("Finished matches", matches),
    own && mutedPanel(page),
  );
  await paged(page, [SCORING, "ListResults", { playerId, pageSize: 20 }], "results", (results, more) =>
    patch(matches, results.length ? grid(["Game", "Result", "#Score", "~With", "~When", "Match"], results.map(row)) : empty("None yet."), more));
}
