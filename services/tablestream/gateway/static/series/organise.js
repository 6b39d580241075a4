// A series as its organisers see it: what comes next, its tournaments, its members and who may direct it.

import { h, patch } from "../kit/dom.js";
import { empty, link, named, panel } from "../kit/widgets.js";
import { capital, counted, spoken } from "../kit/words.js";
import { copy, copyLink, fullLink, saveLinks } from "../organise/claim_links.js";
import { ask, checkField, form, numberField, showDialog, textField, timeField } from "../organise/fields.js";
import { rosterImport } from "../organise/roster.js";
import { toast } from "../page.js";
import { requestId, SERIES } from "../transport.js";
import {
  beingMade,
  heading,
  nextWords,
  refresher,
  seriesDesk,
  statusOf,
  tournamentRows,
  unit,
  upcoming,
} from "./parts.js";
import { showRecord } from "./record.js";

/** @typedef {import("./parts.js").Message} Message */
/** @typedef {{series: Message, season: Message, ending?: Message, members: Message[]}} Found */

/** @type {Record<string, string>} */
const TONES = { ACTIVE: "good", UNCLAIMED: "warn", REMOVED: "bad" };

/** @param {string} name */
const plainName = (name) => name.replace(/ \(#\d+\)$/, "");

/** @param {string} name */
const nameKey = (name) => plainName(name).normalize("NFKC").toLowerCase().replace(/\s+/g, " ").trim();

/**
 * @param {string} text
 * @param {() => unknown} onclick
 */
const small = (text, onclick, label = text) =>
  h("button.small", { type: "button", onclick, "aria-label": label }, text);

/**
 * @param {import("../page.js").Page} page
 * @param {string} seriesId
 */
export async function show(page, seriesId) {
  const { series: first } = await page.call(SERIES, "GetSeries", { seriesId });
  const desk = await seriesDesk(page, first);
  const address = (/** @type {Message} */ { claimCode }) => link("series", seriesId, "claim", claimCode);
  /** @type {Found} */
  let now;
  let expected = 0;

  async function read() {
    const [{ series }, season, members] = await Promise.all([
      desk.call("GetSeries", { seriesId }, SERIES),
      desk.call("GetSeason", { seriesId, pageSize: 1 }, SERIES),
      desk.all("ListSeriesMembers", "members", { seriesId, claimCodes: true }, SERIES),
    ]);
    // The next season's first event can be made while the last of this one is being played.
    if (season.season >= series.season) return { series, season, members };
    const latest = await desk.call("GetSeason", { seriesId, season: series.season, pageSize: 1 }, SERIES);
    return { series, season: latest, ending: season, members };
  }

  /** @param {Message} act */
  async function direct(act) {
    const answer = await desk.call("DirectSeries", { seriesId, requestId: requestId(), ...act }, SERIES);
    await refresh();
    return answer;
  }

  /** @param {Message[]} entrants */
  async function add(entrants) {
    const { members } = await desk.call("AddSeriesMembers", { seriesId, entrants, requestId: requestId() }, SERIES);
    await refresh();
    return members;
  }

  function startNext() {
    const { series, season } = now;
    const known = series.league || (series.template.rosterOnly && !series.recurring.checkInPeriod);
    const help = known ? "Leave it empty to start now." : "Leave it empty to open sign-up now, and start by hand.";
    const time = timeField("First round starts", undefined, series.timeZone, `${help} In ${series.timeZone} time.`);
    const fresh = checkField("It begins a new season");
    const unclaimed = now.members.filter((member) => statusOf(member) === "UNCLAIMED").length;
    const text = series.league
      ? "The divisions are fixed now." +
        (unclaimed ? ` Not claimed, and so left out of this season: ${counted(unclaimed, "place")}.` : "")
      : series.schedule && "It comes on top of those in the schedule.";
    const fields = series.recurring && series.season ? [time, fresh] : [time];
    const question = { heading: startWords(series), text, fields, yes: "Start" };
    ask(page, question, () => {
      const full = series.league || fresh.read() || season.tournaments.length >= series.recurring.seasonLength;
      expected = full ? 1 : season.tournaments.length + 1;
      return direct({ startNext: { number: series.eventCount + 1, startTime: time.read(), newSeason: fresh.read() } });
    });
  }

  /** @param {Message} series */
  const startWords = (series) =>
    series.league
      ? `Start season ${series.season + 1}`
      : upcoming(now.season)
      ? "Add an extra event"
      : "Start the next event";

  function end() {
    const text = "It makes no more tournaments, for good. Those that it has made go on, and its tables stay.";
    ask(page, { heading: "End the series", text, yes: "End it", danger: true }, () => direct({ end: {} }));
  }

  /** @param {Message} member */
  function reissue(member) {
    const text = "Whoever follows the new link takes this place over, with its division and results.";
    ask(page, { heading: ["New link for ", named(member.name)], text, yes: "Make the link" }, async () => {
      const href = fullLink(address((await direct({ reissueCodeMemberId: member.id })).member));
      const shown = textField("Link", href, { readonly: true });
      const buttons = [small("Copy", () => copy(href, "The link is copied.")), small("Close", () => dialog.close())];
      const dialog = showDialog(page, ["Link for ", named(member.name)], shown.node, h("div.buttons", buttons));
    });
  }

  /** @param {Message} member */
  function remove(member) {
    const text = "They stay in a tournament that has started, and can come back only if you reinstate them.";
    const question = { heading: ["Remove ", named(member.name)], text, yes: "Remove", danger: true };
    ask(page, question, () => direct({ removeMemberId: member.id }));
  }

  /** @param {Message} member */
  function edit(member) {
    const fields = {
      name: textField("Name", plainName(member.name), { required: true, maxlength: 64 }),
      club: textField("Club", member.club, { maxlength: 64 }),
      team: textField("Team", member.team, { maxlength: 64 }),
      rating: numberField("Rating", member.rating, { step: "any" }),
    };
    fields.team.node.hidden = !page.title(now.series.template.title).cooperative;
    const text = "It holds for the tournaments that haven't been made.";
    ask(page, { heading: ["Edit ", named(member.name)], text, fields: Object.values(fields), yes: "Save" }, () => {
      const [name, club, team, rating] = Object.values(fields).map(({ read }) => read());
      const renamed = name === plainName(member.name) ? undefined : name;
      const details = { name: renamed, club, team, rating, clearRating: rating === undefined };
      return direct({ editMember: { entrantId: member.id, ...details } });
    });
  }

  /** @param {Message} member */
  function more(member) {
    /** @type {[string, (member: Message) => void][]} */
    const acts = [["Edit", edit], ["New link", reissue], ["Remove", remove], ["Back", () => {}]];
    const buttons = acts.map(([text, act]) => h("button", { onclick: () => (dialog.close(), act(member)) }, text));
    const dialog = showDialog(page, named(member.name), h("div.menu", buttons));
  }

  /** @param {Message} member */
  function memberRow(member) {
    const [status, { name, club, team, division }] = [statusOf(member), member];
    const reinstate = page.action(() => direct({ reinstateMemberId: member.id }));
    const details = [division && `Division ${division}`, club, team].filter(Boolean).join(" · ");
    return h(
      "li.member",
      { key: member.id },
      h(
        "div",
        h("strong", named(name)),
        " ",
        h("span.tag", { class: TONES[status] }, spoken(status)),
        h("small", named(details)),
      ),
      !now.series.ended && h(
        "div.buttons",
        status === "REMOVED" ? small("Reinstate", reinstate, `Reinstate ${name}`) : [
          member.claimCode ? copyLink(address(member), name) : null,
          small("Manage", () => more(member), `Manage ${name}`),
        ],
      ),
    );
  }

  const record = page.action(async () =>
    showRecord(page, now, await desk.all("ListSeriesActs", "acts", { seriesId }, SERIES))
  );

  const isCoOrganiser = () => now.series.organisers.slice(1).some((/** @type {Message} */ { id }) => id === desk.id);

  function addOrganiser() {
    const account = textField("Account id", "", { required: true }, "They find it under Your events.");
    const text = "They can direct the series and all its tournaments.";
    const question = { heading: "Add a co-organiser", text, fields: [account], yes: "Add" };
    ask(page, question, () => direct({ addOrganiserId: account.read() }));
  }

  /**
   * @param {Message} organiser
   * @param {number} index
   */
  function organiserRow({ id, name }, index) {
    const own = id === desk.id;
    const drop = page.action(async () => {
      await desk.call("DirectSeries", { seriesId, requestId: requestId(), removeOrganiserId: id }, SERIES);
      return own ? page.go(link("series", seriesId)) : refresh();
    });
    const button = own ? small("Step down", drop) : small("Remove", drop, `Remove organiser ${name}`);
    return h(
      "li",
      named(name || "The operator"),
      index ? (own || !isCoOrganiser()) && button : h("span.tag", "Creator"),
    );
  }

  // The forms are built once, so that news from the server can't wipe what is being typed.
  const isEntered = (/** @type {Message} */ { name }) =>
    now.members.some((each) => nameKey(each.name) === nameKey(name));
  const importer = rosterImport(page, desk, async (entrants, sheet) => {
    const fresh = entrants.filter((each) => !isEntered(each));
    const known = entrants.map((each) => now.members.find(({ name }) => nameKey(name) === nameKey(each.name)));
    const added = fresh.length ? [...await add(fresh)] : [];
    saveLinks(now.series.name, known.map((member) => member ?? added.shift()), address, sheet);
    toast(`Added ${counted(fresh.length, "member")}. Their links are in the file that was downloaded.`);
  }, isEntered);
  const single = textField("Member's name", "", { required: true, maxlength: 64 });
  const addOne = async () => {
    await add([{ name: single.read() }]);
    single.input.value = "";
  };
  const [top, left, right] = [h("div.stack"), h("div.stack"), h("div.stack")];
  const adding = panel(
    "Add members",
    importer,
    h("div.other-ways", form(page, addOne, h("div.inline.adding", single.node, h("button", "Add")))),
  );

  /** @param {Found} found */
  function draw(found) {
    const { series, season, ending, members } = now = found;
    const unclaimed = members.filter(({ claimCode }) => claimCode);
    page.name(`Organise ${series.name}`);
    adding.hidden = series.ended;
    patch(
      top,
      heading(
        page,
        series,
        h("a.button", { href: link("series", seriesId) }, "Public page"),
        !series.ended && h("a.button", { href: link("series", seriesId, "edit") }, "Edit"),
      ),
      !series.ended && h(
        "section.panel.place",
        h(
          "div",
          h("p", h("strong", nextWords(series, season) || `There is no schedule, so you start each ${unit(series)}.`)),
          h("p.note", series.obstacle),
        ),
        h(
          "div.buttons",
          !series.obstacle && h("button.primary", { onclick: startNext }, startWords(series)),
          h("button", { onclick: end }, "End the series"),
        ),
      ),
    );
    patch(
      left,
      h(
        "section.panel",
        h(
          "div.inline",
          h("h2", "Members"),
          unclaimed.length > 0 && small("Download claim links", () => saveLinks(series.name, unclaimed, address)),
        ),
        members.length ? h("ul.rows", members.map(memberRow)) : empty(
          series.template.rosterOnly ? "Add a roster below." : "Nobody has joined yet. Share the public page.",
        ),
      ),
    );
    patch(
      right,
      ending && panel(`Season ${ending.season}`, tournamentRows(series, ending.tournaments, "organise")),
      panel(
        series.season ? `Season ${series.season}` : `${capital(unit(series))}s`,
        season.tournaments.length ? tournamentRows(series, season.tournaments, "organise") : empty("None yet."),
      ),
      panel(
        "Organisers",
        h("ul.rows", series.organisers.map(organiserRow)),
        h(
          "div.buttons",
          !series.ended && !isCoOrganiser() && small("Add a co-organiser", addOrganiser),
          small("Who did what", record),
        ),
      ),
    );
  }

  const refresh = refresher(
    page,
    read,
    draw,
    (found) => beingMade(found) || found.season.tournaments.length < expected,
  );
  await refresh();
  page.root.replaceChildren(top, h("div.columns.sided", h("div.stack", left, adding), right));
}
