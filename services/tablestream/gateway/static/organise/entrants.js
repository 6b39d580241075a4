// The tab of entrants: adding them, handing out their links, and the list of them all.

import { h, patch } from "../kit/dom.js";
import { empty, link, panel, select } from "../kit/widgets.js";
import { counted } from "../kit/words.js";
import { toast } from "../page.js";
import { requestId } from "../transport.js";
import { copy, fullLink, saveLinks } from "./claim_links.js";
import { saveCsv } from "./csv.js";
import { awaitsClaim, entrantRow, ownName, STATUSES, statusOf } from "./entrant_acts.js";
import { ask, choiceField, numberField, textField } from "./fields.js";
import { finder } from "./finder.js";
import { ROSTER_KEY } from "./identity.js";
import { rosterImport } from "./roster.js";

/** @typedef {import("./fields.js").Message} Message */
/** @typedef {import("./direction.js").Direction} Direction */

/** @param {string} name */
const nameKey = (name) => name.normalize("NFKC").toLowerCase();

/** The rosters' other columns, by entrant. They may be addresses, so they last only as long as the browser's tab. */
class OtherColumns {
  /** @type {Record<number, [string, string][]>} */
  #cells = {};
  #key;

  /** @param {string} tournamentId */
  constructor(tournamentId) {
    this.#key = ROSTER_KEY + tournamentId;
    try {
      this.#cells = JSON.parse(sessionStorage.getItem(this.#key) ?? "{}");
    } catch {
      // With storage switched off, they last as long as the page.
    }
  }

  /**
   * @param {number[]} ids
   * @param {import("./claim_links.js").Sheet} sheet
   */
  keep(ids, { headings, rows }) {
    const names = headings.map((text, column) => headings.indexOf(text) < column ? `${text} ${column + 1}` : text);
    ids.forEach((id, row) => this.#cells[id] = names.map((name, column) => [name, rows[row][column]]));
    try {
      sessionStorage.setItem(this.#key, JSON.stringify(this.#cells));
    } catch {
      // The same goes for a roster that is too large to store.
    }
  }

  /** @param {Message[]} entrants */
  sheet(entrants) {
    const cells = entrants.map(({ id }) => new Map(this.#cells[id]));
    const headings = [...new Set(cells.flatMap((row) => [...row.keys()]))];
    return { headings, rows: cells.map((row) => headings.map((heading) => row.get(heading) ?? "")) };
  }
}

/**
 * @param {Direction} event
 * @param {Message[]} entrants
 * @returns {Promise<Message[]>}
 */
async function add(event, entrants) {
  const added = (await event.call("AddEntrants", { entrants, requestId: requestId() })).entrants;
  toast(`${counted(added.length, "entrant")} added.`);
  return added;
}

/** @param {Direction} event */
function addPerson(event) {
  const name = textField("Name", "", { required: true, maxlength: 64 });
  const group = textField(event.title.cooperative ? "Team, if any" : "Club, if any", "", { maxlength: 64 });
  const rating = numberField("Rating, if any", undefined, { step: "any" });
  const question = { heading: "Add an entrant", text: "They get a link with which to claim the place.", yes: "Add" };
  ask(event.page, { ...question, fields: [name, group, rating] }, async () => {
    const groupField = event.title.cooperative ? "team" : "club";
    await add(event, [{ name: name.read(), [groupField]: group.read(), rating: rating.read() }]);
    await event.refresh();
  });
}

/**
 * @param {Direction} event
 * @param {() => Set<string>} taken
 */
function addBots(event, taken) {
  const { botLevels, defaultBotLevel } = /** @type {Message} */ (event.page).server;
  const count = numberField("How many", 1, { required: true, min: 1, max: 1000 });
  const level = choiceField("Level", botLevels, defaultBotLevel);
  const question = { heading: "Add bots", text: "For a rehearsal, or to fill a table.", yes: "Add" };
  ask(event.page, { ...question, fields: [count, level] }, async () => {
    const names = taken();
    const bots = [];
    for (let number = 1; bots.length < Number(count.read()); number++) {
      if (!names.has(`bot ${number}`)) bots.push({ name: `Bot ${number}`, botLevel: level.read() });
    }
    await add(event, bots);
    await event.refresh();
  });
}

/** @param {Direction} event */
export function entrantsTab(event) {
  const { page, tournament: { id } } = event;
  /** @type {Message[]} */
  let everybody = [];
  /** @type {Map<string, number>} */
  let idsByName = new Map();
  let only = "";
  const others = new OtherColumns(id);
  const [links, filter, list] = [h("div"), h("div"), h("div.stack")];
  const { node: search, narrow } = finder("Find by name, club or team", draw);
  const isEntered = (/** @type {Message} */ { name }) => idsByName.has(nameKey(name));

  const roster = rosterImport(page, event.desk, async (entrants, sheet) => {
    const fresh = entrants.filter((entrant) => !isEntered(entrant));
    const added = fresh.length ? await add(event, fresh) : [];
    const ids = entrants.map((entrant) => added[fresh.indexOf(entrant)]?.id ?? idsByName.get(nameKey(entrant.name)));
    others.keep(ids, sheet);
    await event.refresh();
  }, isEntered);

  function save() {
    const rows = everybody.map((
      each,
    ) => [each.id, each.name, each.rating, each.club, each.team, STATUSES[statusOf(each)]?.[0]]);
    saveCsv(`${event.tournament.name} entrants`, ["number", "name", "rating", "club", "team", "status"], rows);
  }

  function linksPanel() {
    const waiting = everybody.filter(awaitsClaim);
    if (!waiting.length || event.over) return null;
    const sheet = others.sheet(waiting);
    const onclick = () => saveLinks(event.tournament.name, waiting, event.claimAddress, sheet);
    return panel(
      "Claim links",
      h("p", `${counted(waiting.length, "place")} to be claimed. Send each person their own link, which works once.`),
      h("div.buttons", h("button.primary", { onclick }, "Download links for a mail merge")),
      h(
        "p.note",
        sheet.headings.length
          ? `The file also has: ${sheet.headings.join(", ")}. This browser forgets those when you close the tab.`
          : "To have the roster's other columns in the file, such as e-mail addresses, choose the roster file again.",
      ),
    );
  }

  function draw() {
    const having = (/** @type {string} */ status) => everybody.filter((each) => !status || statusOf(each) === status);
    const kinds = [["", ["Everybody"]], ...Object.entries(STATUSES)];
    const choices = kinds.map(([status, [words]]) => [status, `${words} (${having(String(status)).length})`]);
    const onchange = (/** @type {Message} */ { target }) => {
      only = target.value;
      draw();
    };
    const { shown, more } = narrow(having(only), ({ name, club, team }) => `${name} ${club} ${team}`);
    adding.hidden = event.over;
    patch(links, linksPanel());
    patch(filter, select(null, choices, only, { key: "status", "aria-label": "Show", onchange }));
    patch(
      list,
      shown.length
        ? h("ul.rows", shown.map((entrant) => entrantRow(event, entrant, everybody)))
        : empty(everybody.length ? "Nobody matches." : "Nobody has entered yet."),
      more,
    );
  }

  const copySignUp = () => copy(fullLink(link("tournament", id)), "The link for signing up is copied.");
  const adding = panel(
    "Add entrants",
    roster,
    h(
      "div.buttons.other-ways",
      h("button.small", { onclick: () => addPerson(event) }, "Add one person"),
      h("button.small", { onclick: () => addBots(event, () => new Set(idsByName.keys())) }, "Add bots"),
      !event.tournament.rosterOnly && h("button.small", { onclick: copySignUp }, "Copy the sign-up link"),
    ),
  );
  const listing = h(
    "section.panel",
    h("div.inline", h("h2", "Entrants"), h("button.small", { onclick: save }, "Download the list")),
    h("div.inline", search, filter),
    list,
  );
  return {
    // Once play has begun, the list is what the organiser comes for.
    node: h("div.stack", event.tournament.round ? [listing, adding, links] : [adding, links, listing]),
    async refresh() {
      everybody = await event.entrants();
      idsByName = new Map(everybody.map(({ id, name }) => [nameKey(ownName(name, id)), id]));
      draw();
    },
  };
}
