// The best teams of a co-operative title.

import { h } from "../kit/dom.js";
import { company, empty, grid, link, tabs } from "../kit/widgets.js";
import { optionWords, spoken, when } from "../kit/words.js";
import { myId } from "../session.js";
import { SCORING } from "../transport.js";
import { paged } from "./paging.js";

const CATEGORIES = { HALL_CATEGORY_WITH_BOTS: "With bots", HALL_CATEGORY_CHOSEN_SEED: "Chosen deal" };

const keyOf = (hall) => [hall.category.slice(14).toLowerCase(), hall.seatCount, ...Object.entries(hall.options).sort().flat()].join("-");

export async function show(page, titleId, key) {
  const titles = page.server.titles.filter((title) => title.cooperative);
  const title = titleId ? page.title(titleId) : titles[0];
  page.name("Hall of Fame");
  if (!title) return page.show(h("h1", "Hall of Fame"), empty("This server has no co-operative game."));
  const { halls } = await page.call(SCORING, "ListHalls", { title: title.id });
  const hall = halls.find((each) => keyOf(each) === key) ?? halls[0];
  const label = (each) =>
    [`${each.seatCount} players`, ...optionWords(title, each.options), CATEGORIES[each.category]].filter(Boolean).join(" · ");
  const draw = (...body) =>
    page.show(
      h("h1", "Hall of Fame"),
      tabs("Game", titles.map(({ id, name }) => [name, link("hall", id), id === title.id])),
      h("section.panel", tabs("List", halls.map((each) => [label(each), link("hall", title.id, keyOf(each)), each === hall])), body),
    );
  if (!hall) return draw(empty("No team has finished a match yet."));

  const row = (entry) => [
    h("span.rank", { "data-rank": entry.rank }, entry.rank),
    company(entry.team),
    h("strong", entry.score),
    entry.outcome ? spoken(entry.outcome) : entry.won ? "Won" : "Lost",
    when(entry.endTime),
    h("a", { href: link("match", title.id, entry.matchId) }, "Replay"),
  ];
  const request = { title: title.id, seatCount: hall.seatCount, options: hall.options, category: hall.category };
  await paged(page, [SCORING, "GetHallOfFame", request], "entries", (entries, more) => {
    const own = (index) => entries[index].team.some((seat) => seat.playerId === myId());
    draw(grid(["Rank", "Team", "#Score", "~Ending", "~When", "Match"], entries.map(row), own), more);
  });
}
