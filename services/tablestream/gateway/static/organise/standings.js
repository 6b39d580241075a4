// The tab of standings, overall or by stage, and the files of results.

import { h, patch } from "../kit/dom.js";
import { empty, grid, named, select, tags } from "../kit/widgets.js";
import { rounded } from "../kit/words.js";
import { saveCsv } from "./csv.js";
import { STATUSES, statusOf } from "./entrant_acts.js";
import { finder } from "./finder.js";

/** @typedef {import("./fields.js").Message} Message */
/** @typedef {import("./direction.js").Direction} Direction */

const ATTEMPTS = 5;

/** @param {number | undefined} number */
const short = (number) => number === undefined ? undefined : Number(number.toFixed(4));

/**
 * @param {Direction} event
 * @param {number} stage
 */
async function saveStandings(event, stage) {
  // Pages belong together only if no result came in between them.
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const { tournament, standings, nextPageToken } = await event.whole("GetStandings", "standings", { stage });
    if (nextPageToken && (await event.call("GetTournament")).tournament.version !== tournament.version) continue;
    const rows = /** @type {Message[]} */ (standings).map((line) => ({
      rank: line.rank || undefined,
      name: line.name,
      club: line.club,
      stage: line.stage,
      played: line.played,
      played_in_all: line.playedInAll,
      byes: line.byes,
      points: short(line.points),
      penalty_points: short(line.penaltyPoints),
      wins: short(line.wins),
      share: short(line.share),
      opponents: short(line.opponentsPoints),
      missed_share: short(line.missedShare),
      status: STATUSES[statusOf(line)]?.[0],
    }));
    const name = `${tournament.name} standings${stage ? ` ${tournament.format.stages[stage - 1].name}` : ""}`;
    return saveCsv(name, Object.keys(rows[0] ?? {}), rows.map(Object.values));
  }
  throw Object.assign(new Error("The standings keep changing. Try again after the round."), { name: "ApiError" });
}

/** @param {Direction} event */
async function saveRounds(event) {
  /** @type {Message[]} */
  const seats = (await event.whole("ExportTournament", "rows")).rows;
  const rows = seats.map(({ result, ...row }) => ({
    round: row.round,
    stage: row.stage,
    table: row.table || undefined,
    seat: row.table ? row.seat + 1 : undefined,
    name: result.name,
    club: row.club,
    team: row.team,
    score: result.score,
    place: result.place || undefined,
    points: short(result.points),
    bye: !row.table,
    forfeited: result.forfeited,
    aborted: row.aborted,
    missed_share: short(result.missedShare),
    match: row.matchId,
  }));
  saveCsv(`${event.tournament.name} rounds`, Object.keys(rows[0] ?? {}), rows.map(Object.values));
}

/** @param {Direction} event */
export function standingsTab(event) {
  /** @type {Message[]} */
  let lines = [];
  let stage = 0;
  const [head, body] = [h("div.inline"), h("div.stack")];
  const { node: search, narrow } = finder("Find by name or club", draw);

  function draw() {
    const { format, stagesBegun, round } = event.tournament;
    /** @type {Message[]} */
    const begun = format.stages.slice(0, stagesBegun);
    const choices = [[0, "Overall"], ...begun.map(({ name }, index) => [index + 1, `Stage ${index + 1}: ${name}`])];
    const onchange = (/** @type {Message} */ { target }) => {
      stage = Number(target.value);
      event.refresh();
    };
    const staged = new Set(lines.map((line) => line.stage)).size > 1;
    const row = (/** @type {Message} */ line) => [
      h("span.rank", { "data-rank": line.played && line.rank }, line.rank || "–"),
      [
        named(line.name),
        " ",
        tags(
          line.club,
          staged && line.stage,
          line.penaltyPoints && `Penalty ${rounded(line.penaltyPoints)}`,
          statusOf(line) !== "PRESENT" && STATUSES[statusOf(line)]?.[0],
        ),
      ],
      stage ? line.played : line.playedInAll,
      h("strong", rounded(line.points)),
      rounded(line.wins),
      line.share.toFixed(1),
      line.opponentsPoints.toFixed(1),
    ];
    const { shown, more } = narrow(lines, ({ name, club }) => `${name} ${club}`);
    patch(
      head,
      select(null, choices, stage, { "aria-label": "Stage", onchange }),
      h(
        "div.buttons",
        lines.length > 0 &&
          h("button.small", { onclick: event.page.action(() => saveStandings(event, stage)) }, "Download standings"),
        round > 0 && h("button.small", { onclick: event.page.action(() => saveRounds(event)) }, "Download all rounds"),
      ),
    );
    patch(
      body,
      shown.length
        ? grid(["Rank", "Name", "#Played", "#Points", "~#Wins", "~#Share", "~#Opponents"], shown.map(row))
        : empty(lines.length ? "Nobody matches." : "Nobody has entered yet."),
      more,
      staged && h("p.note", "Whoever reached a later stage ranks higher. Points are those of the last stage reached."),
    );
  }

  async function refresh() {
    lines = (await event.whole("GetStandings", "standings", { stage })).standings;
    draw();
  }
  return { node: h("section.panel", head, search, body), refresh };
}
