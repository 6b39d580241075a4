// The list of tournaments.

import { h } from "../kit/dom.js";
import { zoned } from "../kit/times.js";
import { empty, link, named, tags } from "../kit/widgets.js";
import { counted } from "../kit/words.js";
import { TOURNAMENTS } from "../transport.js";
import { paged } from "./paging.js";

/** How far a tournament has come, in a few words. */
export function progress({ status, paused, round, roundCount }) {
  const words = {
    TOURNAMENT_STATUS_SIGN_UP: "Open for entry",
    TOURNAMENT_STATUS_SEATING: `Seating round ${round}`,
    TOURNAMENT_STATUS_PLAYING: `Round ${round} of ${roundCount}`,
    TOURNAMENT_STATUS_BETWEEN_ROUNDS: `After round ${round} of ${roundCount}`,
    TOURNAMENT_STATUS_FINISHED: "Finished",
    TOURNAMENT_STATUS_CANCELLED: "Cancelled",
  };
  return words[status] + (paused ? ", paused" : "");
}

export async function show(page) {
  const row = (tournament) =>
    h("li",
      h("div",
        h("strong", named(tournament.name)),
        h("p", page.server.titles.find(({ id }) => id === tournament.title)?.name,
          tournament.nextRoundTime && ` · ${zoned(tournament.nextRoundTime, tournament.timeZone)}`),
        tags(progress(tournament), counted(tournament.entrantCount, "entrant"), tournament.rosterOnly && "By invitation")),
      h("a.button", { href: link("tournament", tournament.id), "aria-label": `Open ${tournament.name}` }, "Open"));
  page.name("Tournaments");
  await paged(page, [TOURNAMENTS, "ListTournaments", {}], "tournaments", (tournaments, more) =>
    page.show(
      h("header.inline", h("h1", "Tournaments"),
        h("div.buttons", h("a.button", { href: "#/series" }, "Series and leagues"), h("a.button", { href: "#/organise" }, "Organise"))),
      h("section.panel",
        tournaments.length
          ? h("ul.rows", tournaments.map(row))
          : empty("There are none yet. To make one, choose Organise."),
        more),
    ));
}
