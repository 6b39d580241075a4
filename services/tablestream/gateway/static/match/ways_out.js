// What a player can do, short of resigning, about a match that others don't play. The server says when.

import { h } from "../kit/dom.js";
import { confirmed } from "../kit/widgets.js";
import { api } from "../session.js";
import { timeUntil } from "./seats.js";

/**
 * @typedef {{seat: number, takeOverTime?: string}} Awaited
 * @typedef {{occupancy: string, canCallOff: boolean, canClaimWalkover: boolean, canResume: boolean}} SeatStatus
 * @typedef {{seat?: number, seats: SeatStatus[], awaited: Awaited[]}} Update
 */

/** @param {Awaited} awaited */
const isDue = ({ takeOverTime }) => takeOverTime !== undefined && Date.parse(takeOverTime) <= api.now();

export class WaysOut {
  #seats;
  #send;
  /** @type {{playerId: string, botLevel: string}[]} */
  #holders;
  #dueWhenDrawn = 0;

  /**
   * @param {import("./seats.js").Seats} seats
   * @param {(control: object) => void} send
   */
  constructor(seats, send) {
    this.#seats = seats;
    this.#send = send;
    this.#holders = seats.match.seats;
  }

  /**
   * Whether a silence has become long enough since `notes` was drawn. No update comes to say so.
   * @param {Update} update
   */
  areStale(update) {
    return update.awaited.filter(isDue).length !== this.#dueWhenDrawn;
  }

  /**
   * The lines of the move's panel on absent players, with their buttons.
   * @param {Update} update
   */
  notes(update) {
    this.#dueWhenDrawn = update.awaited.filter(isDue).length;
    const silent = update.awaited.filter(({ takeOverTime }) => takeOverTime);
    return h(
      "div.ways-out",
      update.seat !== undefined && update.seats[update.seat].canClaimWalkover && this.#walkover(),
      update.seat !== undefined && update.seats[update.seat].canResume && this.#pause(),
      silent.map((awaited) => this.#silence(update, awaited)),
    );
  }

  callOffButton() {
    const question = "Call the match off? Nobody wins, and it counts for nothing.";
    return h("button.small.quiet", this.#asking(question, "Call off", { callOff: {} }), "Call off");
  }

  #pause() {
    const resume = h("button.small", { onclick: () => this.#send({ resume: {} }) }, "Resume");
    return h("p", h("span", "The site that made this table has paused it."), resume);
  }

  #walkover() {
    const question = this.#holders.some(({ botLevel }) => botLevel)
      ? "End the match now? You will place below every bot that had a seat from the start, whatever the scores."
      : "End the match now, as a walkover?";
    const asking = this.#asking(question, "End the match", { claimWalkover: {} });
    return h("p", h("span", "The other players have left."), h("button.small", asking, "Claim a walkover"));
  }

  /**
   * @param {Update} update
   * @param {Awaited} awaited
   */
  #silence({ seat: viewer, seats: statuses }, awaited) {
    const { seat } = awaited;
    const line = (/** @type {unknown[]} */ ...words) => h("p", h("span", words));
    const time = isDue(awaited) ? "now" : ["in ", timeUntil(awaited.takeOverTime)];
    if (viewer !== undefined && this.#holders[seat].playerId === this.#holders[viewer].playerId) {
      return line("Unless you move, the others can have a bot take your seat ", time, ".");
    }
    const who = this.#seats.who(seat);
    if (viewer === undefined || statuses[viewer].occupancy !== "OCCUPANCY_PLAYER") {
      return line("Unless ", who, " moves, the other players can have a bot take the seat ", time, ".");
    }
    if (!isDue(awaited)) return line("Unless ", who, " moves, you can have a bot take the seat ", time, ".");
    const question = "Hand the silent seat to a bot? Its player can come back and reclaim it.";
    const asking = this.#asking(question, "Hand it to a bot", { takeOver: { seat } });
    return h("p", h("span", who, " has been silent for too long."), h("button.small", asking, "Let a bot take over"));
  }

  /**
   * @param {string} question
   * @param {string} yes
   * @param {object} control
   */
  #asking(question, yes, control) {
    return { onclick: async () => (await confirmed(question, yes)) && this.#send(control) };
  }
}
