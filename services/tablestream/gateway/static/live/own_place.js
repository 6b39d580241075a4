// The visitor's own place on a tournament's page: claiming it, signing up, checking in, and the way to their tables.

import { h } from "../kit/dom.js";
import { zoned } from "../kit/times.js";
import { confirmed, field, link, named } from "../kit/widgets.js";
import { counted } from "../kit/words.js";
import { api, asPlayer, explain, myId, nameField } from "../session.js";
import { requestId, TOURNAMENTS } from "../transport.js";
import { Claim } from "./claim.js";
import { followNow, isOver } from "./places.js";

/**
 * @typedef {import("./places.js").Entrant} Entrant
 * @typedef {{minRating?: number, maxRating?: number, minRatedMatches: number, noBotAccounts: boolean, approvalRequired: boolean}} Requirements
 * @typedef {{rosterOnly: boolean, lastEntryRound: number, roundCount: number, entryRequirements?: Requirements}} Entry
 * @typedef {import("./places.js").Tournament & Entry} Tournament
 */

export class OwnPlace {
  #page;
  #tournamentId;
  #refresh;
  #invitation;
  #problem = "";
  /** @type {Set<string>} */
  #underWay = new Set();

  /**
   * @param {import("../page.js").Page} page
   * @param {string} tournamentId
   * @param {string | undefined} code From a claim link.
   * @param {() => Promise<void>} refresh
   */
  constructor(page, tournamentId, code, refresh) {
    this.#page = page;
    this.#tournamentId = tournamentId;
    this.#refresh = refresh;
    this.#invitation = new Claim(page, link("tournament", tournamentId), code);
  }

  /**
   * @param {Tournament} tournament
   * @param {Entrant | null} entrant
   */
  draw(tournament, entrant) {
    if (isOver(tournament)) return null;
    const claiming = this.#invitation.isOpen(entrant);
    const isIn = entrant && entrant.status !== "ENTRANT_STATUS_WITHDRAWN";
    return [
      claiming ? this.#claim() : isIn ? this.#place(tournament, entrant) : this.#signUp(tournament, entrant),
      this.#problem ? h("p.problem", { role: "alert" }, this.#problem) : null,
    ];
  }

  /**
   * Returns a handler whose refusal stays on the page, since it may say what to do instead.
   * A second click is dropped, but not a click on the next step, which news can show before this one has ended.
   * @param {string} step
   * @param {(event: Event) => unknown} work
   */
  #action(step, work) {
    const run = async (/** @type {Event} */ event) => {
      this.#problem = "";
      try {
        await work(event);
      } catch (error) {
        if (/** @type {Error} */ (error).name !== "ApiError") throw error;
        this.#problem = explain(error);
      }
      await this.#refresh();
    };
    return (/** @type {Event} */ event) => {
      event.preventDefault();
      if (this.#underWay.has(step)) return;
      this.#underWay.add(step);
      this.#page.report(run(event).finally(() => this.#underWay.delete(step)));
    };
  }

  /** @param {string} method */
  #send(method, request = {}) {
    return this.#page.call(TOURNAMENTS, method, { tournamentId: this.#tournamentId, ...request });
  }

  /** @param {{claimCode?: string}} request */
  async #enter(request) {
    const { entrant } = await asPlayer(() => this.#send("EnterTournament", { ...request, requestId: requestId() }));
    this.#invitation.drop();
    followNow();
    if (request.claimCode) await this.#invitation.used(request.claimCode, entrant.name);
  }

  #submit() {
    return this.#action(
      "enter",
      (event) => this.#enter(Object.fromEntries(new FormData(/** @type {HTMLFormElement} */ (event.target)))),
    );
  }

  #claim() {
    return h(
      "section.panel.inline.claim",
      h(
        "div",
        h("h2", "A place is kept for you"),
        myId() ? h("p", "You will play it as ", h("strong", named(api.session.name)), ", who is signed in here.") : h(
          "p",
          "Claim it on the device that you will play on. If you have an account, ",
          h("a", { href: "#/account" }, "sign in"),
          " first.",
        ),
      ),
      h(
        "div.buttons",
        h(
          "button.primary",
          { onclick: this.#action("enter", () => this.#enter({ claimCode: this.#invitation.code })) },
          "Claim my place",
        ),
        h("button.quiet", { onclick: this.#action("not now", () => this.#invitation.drop()) }, "Not now"),
      ),
    );
  }

  /**
   * @param {Tournament} tournament
   * @param {Entrant} entrant
   */
  #place(tournament, { name, status, matchIds }) {
    const out = /DISQUALIFIED|REJECTED/.test(status);
    const opens = tournament.round === 0 && api.now() < Date.parse(tournament.checkInTime ?? "") &&
      tournament.checkInTime;
    const more = {
      ENTRANT_STATUS_PENDING: "The organiser has yet to approve your entry.",
      ENTRANT_STATUS_NOT_CHECKED_IN: opens
        ? `Check-in opens ${zoned(opens, tournament.timeZone)}.`
        : "Check in to get a seat.",
      ENTRANT_STATUS_PRESENT: !matchIds.length &&
        "Keep this site open. Any page of it tells you when you have a table.",
    }[status];
    const words = {
      ENTRANT_STATUS_DISQUALIFIED: "You have been disqualified.",
      ENTRANT_STATUS_REJECTED: "The organiser has turned your entry down.",
      ENTRANT_STATUS_PENDING: ["You have signed up as ", h("strong", named(name)), "."],
    }[status] ?? ["You are entered as ", h("strong", named(name)), "."];
    const withdraw = async () =>
      (await confirmed("Withdraw from the rounds to come?", "Withdraw")) &&
      this.#send("Withdraw", { afterRound: true });
    const table = (/** @type {string} */ id) =>
      h(
        "a.button.primary",
        { href: link("match", tournament.title, id) },
        matchIds.length > 1 ? `Table ${id.match(/-t(\d+)(-replay\d+)?$/)?.[1]}` : "Go to your table",
      );
    return h(
      "section.panel",
      h(
        "div.inline",
        h("div", { role: "status" }, h("p", words), more ? h("p.note", more) : null),
        h(
          "div.buttons",
          matchIds.map(table),
          status === "ENTRANT_STATUS_NOT_CHECKED_IN" && !opens &&
            h("button.primary", { onclick: this.#action("check in", () => this.#send("CheckIn")) }, "Check in"),
          !out && h("button", { onclick: this.#action("withdraw", withdraw) }, "Withdraw"),
        ),
      ),
      status !== "ENTRANT_STATUS_DISQUALIFIED" && !matchIds.length &&
        h(
          "details",
          { key: name },
          h("summary", "I have a claim code"),
          h("form.inline", { onsubmit: this.#submit() }, codeField(true), h("button", "Claim")),
        ),
    );
  }

  /**
   * @param {Tournament} tournament
   * @param {Entrant | null} withdrawn
   */
  #signUp(tournament, withdrawn) {
    const { round, lastEntryRound, roundCount, rosterOnly } = tournament;
    // A code works to the end, since it may be for a new device.
    const byCode = (rosterOnly && !withdrawn) || (round > 0 && round >= (lastEntryRound || roundCount));
    const side = this.#page.title(tournament.title).cooperative ? "Team" : "Club";
    const needs = byCode ? "" : requirements(tournament.entryRequirements);
    return h(
      "details.panel",
      { open: round === 0 },
      h(
        "summary",
        byCode ? "Enter with a claim code" : withdrawn ? "You have withdrawn. Enter again" : "Enter this tournament",
      ),
      needs ? h("p.needs", needs) : null,
      h(
        "form.inline",
        { onsubmit: this.#submit() },
        nameField(),
        !byCode && field(`${side}, if any`, h("input", { name: side.toLowerCase() })),
        codeField(byCode),
        h("button.primary", "Enter"),
      ),
    );
  }
}

/** @param {boolean} required */
const codeField = (required) =>
  field(
    required ? "Claim code" : "Claim code, if any",
    h("input", { name: "claimCode", required, autocomplete: "off", autocapitalize: "characters", spellcheck: "false" }),
  );

/** @param {Requirements} [given] */
function requirements(given) {
  if (!given) return "";
  const { minRating: least, maxRating: most, minRatedMatches: matches } = given;
  const bounds = [least !== undefined && `at least ${least}`, most !== undefined && `at most ${most}`].filter(Boolean);
  const needs = [
    bounds.length && `a rating of ${bounds.join(" and ")}`,
    matches && `to have played ${counted(matches, "rated game")}`,
  ].filter(Boolean);
  return [
    needs.length && `To sign up you need ${needs.join(", and ")}.`,
    given.noBotAccounts && "Bot accounts can't enter.",
    given.approvalRequired && "The organiser approves each entry.",
  ].filter(Boolean).join(" ");
}
