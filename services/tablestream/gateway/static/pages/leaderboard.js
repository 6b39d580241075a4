// The ratings of a competitive title.

import { h } from "../kit/dom.js";
import { empty, grid, link, playerLink, tabs, tags } from "../kit/widgets.js";
import { myId } from "../session.js";
import { SCORING } from "../transport.js";
import { paged } from "./paging.js";

export async function show(page, titleId) {
  const titles = page.server.titles.filter((title) => !title.cooperative);
  const title = titleId ? page.title(titleId) : titles[0];
  page.name("Leaderboards");
  if (!title) return page.show(h("h1", "Leaderboards"), empty("This server has no competitive game."));
  const row = (player) => [
    h("span.rank", { "data-rank": player.rank }, player.rank),
    [playerLink(player), " ", tags(player.botAccount && "Program", player.rating.provisional && "Provisional")],
    h("strong", player.rating.value.toFixed(2)),
    player.rating.matchCount,
  ];
  await paged(page, [SCORING, "GetLeaderboard", { title: title.id }], "players", (players, more) =>
    page.show(
      h("h1", "Leaderboards"),
      tabs("Game", titles.map(({ id, name }) => [name, link("leaderboard", id), id === title.id])),
      h("section.panel",
        players.length
          ? grid(["Rank", "Player", "#Rating", "#Matches"], players.map(row), (i) => players[i].playerId === myId())
          : empty("No rated match has been played yet. A table with no bots is rated."),
        more),
      h("p.note", "A rating starts at 0, and is provisional until it rests on ten matches."),
    ));
}
