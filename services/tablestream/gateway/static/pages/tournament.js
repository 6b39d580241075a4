// One tournament: live standings, each round's tables, and the visitor's own place.

import { h, patch } from "../kit/dom.js";
import { percent } from "../kit/leavers.js";
import { mark } from "../kit/marks.js";
import { confirmed, empty, field, grid, link, named, panel, select, tags } from "../kit/widgets.js";
import { clockWords, counted, rounded, spoken, when } from "../kit/words.js";
import { asPlayer, myId, nameField } from "../session.js";
import { TOURNAMENTS, requestId } from "../transport.js";
import { range } from "./table_settings.js";
import { progress } from "./tournaments.js";

const STEP = 50;

export async function show(page, tournamentId) {
  const call = (method, more) => page.call(TOURNAMENTS, method, { tournamentId, ...more });
  const [head, own, ranking, tables] = [h("header.heading"), h("div"), h("div"), h("div")];
  const state = { ...(await call("GetStandings", { pageSize: STEP })), entrant: null, round: null, chosenRound: 0 };
  const wanted = { standings: STEP, tables: STEP };
  const title = page.title(state.tournament.title);
  page.root.replaceChildren(head, own, h("div.columns.uneven", panel("Standings", ranking), panel("Tables", tables)));

  async function upTo(method, listField, request) {
    const all = await call(method, { ...request, pageSize: STEP });
    while (all.nextPageToken && all[listField].length < wanted[listField]) {
      const next = await call(method, { ...request, pageSize: STEP, pageToken: all.nextPageToken });
      all[listField].push(...next[listField]);
      all.nextPageToken = next.nextPageToken;
    }
    return all;
  }

  let latest = 0;
  async function refresh() {
    const mine = ++latest;
    const orNone = (error) => (error.code === "not_found" ? null : Promise.reject(error));
    const [entrant, round, standings] = await Promise.all([
      myId() && call("GetEntrant", { playerId: myId() }).then((answer) => answer.entrant, orNone),
      state.tournament.round && upTo("GetRound", "tables", { round: state.chosenRound }).catch(orNone),
      upTo("GetStandings", "standings"),
    ]);
    if (mine !== latest) return;
    Object.assign(state, standings, { entrant, round });
    draw();
  }

  const more = (listField) =>
    h("button.more", { onclick: page.action(() => ((wanted[listField] += STEP), refresh())) }, "Show more");
  const chooseRound = (event) => ((state.chosenRound = Number(event.target.value)), page.report(refresh()));

  function draw() {
    const { tournament, standings, entrant, round } = state;
    page.name(entrant?.matchId ? "Your table is ready" : tournament.name);
    patch(head,
      h("h1", named(tournament.name)),
      tags(title.name, progress(tournament), tournament.stage, counted(tournament.entrantCount, "entrant"),
        clockWords(tournament.format.clock), tournament.nextRoundTime && `Next round: ${when(tournament.nextRoundTime)}`),
      h("p.note", tournament.format.description, " ", tournament.round > 0 && tournament.obstacle));
    patch(own, ownPlace(page, title, state, (method, request) => call(method, request).then(refresh)));
    patch(ranking, standings.length ? standingsGrid(standings, entrant) : empty("Nobody has entered yet."),
      state.nextPageToken ? more("standings") : null);
    if (!round) return patch(tables, empty("No round has been seated yet."));
    const rounds = [[0, "The latest round"], ...range(1, tournament.round).map((number) => [number, `Round ${number}`])];
    patch(tables,
      h("div.inline", h("strong", `Round ${round.round} · `, named(round.stage)),
        select("round", rounds, state.chosenRound, { "aria-label": "Round", onchange: chooseRound })),
      h("div.pairings", round.tables.map((table) => pairing(title, table, entrant))),
      round.byes.length > 0 && h("p.note", "Byes: ", round.byes.map((seat, index) => [index ? ", " : "", named(seat.name)])),
      round.nextPageToken ? more("tables") : null);
  }

  await refresh();
  // Even in a hidden tab, whose name tells an entrant when a round has started.
  for await (const { tournament } of page.follow(TOURNAMENTS, "WatchStandings", { tournamentId, top: 1 })) {
    if (tournament.version === state.tournament.version) continue;
    state.tournament = tournament;
    await page.report(refresh());
  }
}

function standingsGrid(standings, entrant) {
  const staged = new Set(standings.map((line) => line.stage)).size > 1;
  const row = (line) => [
    h("span.rank", { "data-rank": line.played && line.rank }, line.rank || "–"),
    [named(line.name), " ", tags(line.club, staged && line.stage,
      line.status !== "ENTRANT_STATUS_PRESENT" && spoken(line.status, "ENTRANT_STATUS_"))],
    line.played,
    h("strong", rounded(line.points)),
    rounded(line.wins),
    line.share.toFixed(1),
    line.missedShare === undefined ? "–" : percent(line.missedShare),
  ];
  const own = (index) => standings[index].entrantIds.includes(entrant?.id);
  return grid(["Rank", "Name", "~#Played", "#Points", "#Wins", "~#Share", "#Missed"], standings.map(row), own);
}

function pairing(title, table, entrant) {
  const own = table.seats.some((seat) => seat.entrantId === entrant?.id);
  const verb = table.finished ? "Replay" : own ? "Play" : "Watch";
  return h("section.pairing", { class: own && "own" },
    h("header",
      h("h3", `Table ${table.number}`),
      table.aborted ? tags("Stopped")
        : h("a", { href: link("match", title.id, table.matchId), "aria-label": `${verb} table ${table.number}` }, verb)),
    h("ul", table.seats.map((seat, index) =>
      h("li", mark(index),
        h("div", named(seat.name), " ", seat.forfeited && tags("Forfeited"),
          seat.missedShare !== undefined && h("small", `Missed ${percent(seat.missedShare)} of decisions`)),
        h("span.number", { class: seat.place === 1 && "first" }, seat.score)))));
}

function ownPlace(page, title, { tournament, entrant }, send) {
  if (/FINISHED|CANCELLED/.test(tournament.status)) return null;
  if (entrant && entrant.status !== "ENTRANT_STATUS_WITHDRAWN") {
    const withdraw = async () => (await confirmed("Withdraw from the rounds to come?", "Withdraw")) && send("Withdraw", { afterRound: true });
    const out = entrant.status === "ENTRANT_STATUS_DISQUALIFIED";
    return h("section.panel.inline",
      h("p", { role: "status" }, out ? "You have been disqualified." : ["You are entered as ", h("strong", named(entrant.name)), "."]),
      h("div.buttons",
        entrant.matchId ? h("a.button.primary", { href: link("match", title.id, entrant.matchId) }, "Go to your table") : null,
        entrant.status === "ENTRANT_STATUS_NOT_CHECKED_IN" &&
          h("button.primary", { onclick: page.action(() => send("CheckIn")) }, "Check in"),
        !out && h("button", { onclick: page.action(withdraw) }, "Withdraw")));
  }
  if (tournament.round > 0 && tournament.round >= (tournament.lastEntryRound || tournament.roundCount) && !tournament.rosterOnly) return null;
  const enter = page.action((event) => {
    const request = { ...Object.fromEntries(new FormData(event.target)), requestId: requestId() };
    return asPlayer(() => send("EnterTournament", request));
  });
  return h("details.panel", { open: tournament.round === 0 },
    h("summary", "Enter this tournament"),
    h("form.inline", { onsubmit: enter },
      nameField(),
      !tournament.rosterOnly && (title.cooperative ? field("Team, if any", h("input", { name: "team" })) : field("Club, if any", h("input", { name: "club" }))),
      field(tournament.rosterOnly ? "Claim code" : "Claim code, if any", h("input", { name: "claimCode", required: tournament.rosterOnly })),
      h("button.primary", "Enter")));
}
