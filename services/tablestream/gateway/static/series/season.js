// A series as everybody sees it: a season's table or divisions, and the visitor's own place.

import { h } from "../kit/dom.js";
import { confirmed, empty, link, named, panel, tabs } from "../kit/widgets.js";
import { counted } from "../kit/words.js";
import { Claim } from "../live/claim.js";
import { followNow } from "../live/places.js";
import { deskFor } from "../organise/identity.js";
import { api, asPlayer, nameField } from "../session.js";
import { SERIES } from "../transport.js";
import { beingMade, heading, nextWords, refresher, statusOf, tournamentRows, unit } from "./parts.js";
import { divisions, saveTable, seasonTable } from "./tables.js";

/** @typedef {import("./parts.js").Message} Message */

const PAGE_SIZE = 100;

/** @param {Message} series */
function rules({ league, recurring }) {
  if (!league) {
    const points = recurring.points.slice(0, 10).join(", ") + (recurring.points.length > 10 ? " and so on" : "");
    const extra = recurring.attendancePoints ? `, and ${recurring.attendancePoints} for playing` : "";
    return `A season has ${
      counted(recurring.seasonLength, "event")
    }. By final rank, each gives these points: ${points}${extra}.`;
  }
  const { divisionSize, promoted } = league;
  const moves = promoted === 1
    ? "the best of each goes up and the last down"
    : `the best ${promoted} of each go up and the last ${promoted} down`;
  return `Divisions have ${divisionSize} players.${
    promoted ? ` After a season, ${moves}.` : ""
  } Newcomers start at the bottom.`;
}

/**
 * What the visitor's place is, as a sentence.
 * @param {Message} series
 * @param {Message} [member]
 */
function placeWords(series, member) {
  const status = statusOf(member);
  if (status === "ACTIVE") {
    const where = !series.league
      ? "You are entered in each event"
      : member?.division
      ? `You are in division ${member.division}`
      : `You play from season ${series.season + 1} on`;
    return [`${where}, as `, named(member?.name), "."];
  }
  if (status === "REMOVED") return "An organiser has removed you from this series.";
  if (status === "ABSENT") return "You missed a whole season, so you are out. You can join again at the bottom.";
  if (status === "LEFT") return "You have left. You can join again, with no new code.";
  if (series.template.rosterOnly) return "To join, follow the link that the organiser gave you.";
  if (series.template.entryRequirements?.approvalRequired) return "Sign up on the page of each event.";
  return series.league
    ? "Join once, and you are entered in every season."
    : "Sign up for single events, or join once to be entered in each.";
}

/**
 * @param {import("../page.js").Page} page
 * @param {string} seriesId
 * @param {number} number The season. 0: the latest.
 * @param {string} code From a claim link.
 */
export async function show(page, seriesId, number, code) {
  const claim = new Claim(page, link("series", seriesId), code);
  let pages = 1;

  async function read(most = pages) {
    const ask = (pageToken = "") =>
      page.call(SERIES, "GetSeason", { seriesId, season: number, pageSize: PAGE_SIZE, pageToken });
    const [{ series, member }, season] = await Promise.all([page.call(SERIES, "GetSeries", { seriesId }), ask()]);
    for (let count = 1; count < most && season.nextPageToken; count++) {
      const { standings, nextPageToken } = await ask(season.nextPageToken);
      Object.assign(season, { standings: [...season.standings, ...standings], nextPageToken });
    }
    return { series, member, season };
  }

  /** @param {string} claimCode */
  const join = (claimCode) =>
    page.action(async () => {
      const { member } = await asPlayer(() => page.call(SERIES, "JoinSeries", { seriesId, claimCode }));
      if (claimCode) await claim.used(claimCode, member.name);
      followNow();
      await refresh();
    });

  const download = page.action(async () => {
    const { series, season } = await read(Infinity);
    saveTable(series, season);
  });

  const notNow = page.action(() => {
    claim.drop();
    return refresh();
  });

  /** @param {Message} series */
  const leave = (series) =>
    page.action(async () => {
      const question = `Leave from the next ${unit(series)} on? You stay in one that has started.`;
      if (!await confirmed(question, "Leave")) return;
      await page.call(SERIES, "LeaveSeries", { seriesId });
      await refresh();
    });

  /** @param {{series: Message, member?: Message, season: Message}} found */
  function place({ series, member, season }) {
    const status = statusOf(member);
    const claimCode = claim.isOpen(member) ? claim.code : "";
    const { rosterOnly, entryRequirements } = series.template;
    const mayJoin = status ? ["LEFT", "ABSENT"].includes(status) : !rosterOnly && !entryRequirements?.approvalRequired;
    const missing = status === "ACTIVE" && season.season === series.season &&
      season.divisions.flatMap((/** @type {Message} */ { standings }) => standings)
        .some((/** @type {Message} */ line) => line.member.id === member?.id && line.absent && !line.nextDivision);
    const invitation = `This link holds a place for you. Claim it once, and you are entered in every ${unit(series)}.`;
    return h(
      "form.panel.place",
      { onsubmit: join(claimCode), class: claimCode && "invited" },
      h(
        "div",
        h("p", h("strong", claimCode ? invitation : placeWords(series, member))),
        missing &&
          h("p", "You have forfeited every match so far. If it stays so, you are dropped unless you ask to stay."),
        h("p.note", nextWords(series, season)),
      ),
      mayJoin && !claimCode && !api.session && nameField(),
      h(
        "div.buttons",
        (claimCode || mayJoin || missing) &&
            h(
              "button.primary",
              claimCode ? "Claim my place" : missing ? "Keep me in" : status ? "Join again" : "Join",
            ) ||
          null,
        claimCode ? h("button.quiet", { type: "button", onclick: notNow }, "Not now") : null,
        status === "ACTIVE" && !claimCode && h("button", { type: "button", onclick: leave(series) }, "Leave"),
      ),
    );
  }

  /** @param {{series: Message, member?: Message, season: Message}} found */
  function draw(found) {
    const { series, season } = found;
    const seasons = Array.from({ length: series.season }, (_, index) => series.season - index)
      .filter((each) => each === series.season || each === 1 || Math.abs(each - season.season) < 5);
    const more = season.nextPageToken
      ? h("button.more", { onclick: page.action(() => (pages++, refresh())) }, "Show more")
      : null;
    const saving = h("div.buttons", h("button.small", { onclick: download }, "Download the table"));
    const body = !season.tournaments.length
      ? h("section.panel", empty(series.season ? "The season is being set up…" : "The first season hasn't begun."))
      : series.league
      ? [
        !season.finished && !series.ended && h("p.note", "Moves between divisions are shown as things stand."),
        divisions(series, season),
        saving,
      ]
      : h(
        "div.columns.table-first",
        seasonTable(season, [more, saving]),
        panel("Events", tournamentRows(series, season.tournaments, "tournament")),
      );
    page.name(series.name);
    page.show(
      heading(
        page,
        series,
        deskFor(page, series.organisers) && h("a.button", { href: link("series", seriesId, "organise") }, "Organise"),
      ),
      !series.ended && place(found),
      series.season > 1 &&
        tabs(
          "Seasons",
          seasons.map((each) => [`Season ${each}`, link("series", seriesId, each), each === season.season]),
        ),
      body,
      panel(
        "About",
        series.template.description ? h("p.about", { dir: "auto" }, series.template.description) : null,
        h("p", rules(series)),
      ),
    );
  }

  const refresh = refresher(page, read, draw, beingMade);
  await refresh();
}
