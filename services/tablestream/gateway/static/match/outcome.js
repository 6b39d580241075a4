// The panel that says how a match ended, by the result that counts.

import { h } from "../kit/dom.js";
import { attendance, hasLeft } from "../kit/leavers.js";
import { ordinal, spoken } from "../kit/words.js";

/**
 * @typedef {import("./seats.js").Seats} Seats
 * @typedef {{scores: number[], places: number[], winners: number[]}} Standing
 * @typedef {Standing & {
 *   countedScores: number[], countedPlaces: number[], countedWinners: number[],
 *   endings: import("../kit/leavers.js").Ending[], endReason: string, outcome: string, timeCalled: boolean,
 * }} Result
 */

/**
 * @param {object} parts
 * @param {{result: Result, seat?: number}} parts.update
 * @param {{cooperative: boolean}} parts.title
 * @param {Seats} parts.seats
 * @param {unknown} parts.buttons
 */
export function outcome({ update: { result, seat }, title, seats, buttons }) {
  const word = result.endReason === "END_REASON_ABORTED" ? stopped : title.cooperative ? ofTeam : ofRivals;
  const [heading, ...body] = word(result, seats, seat);
  return [h("div.status.over", h("h2", { role: "status" }, heading)), body, h("div.buttons", buttons)];
}

/**
 * A result that Tablestream 0.1 stored has only the board's figures.
 * @param {Result} result
 * @returns {Standing}
 */
function counted(result) {
  if (!result.countedPlaces.length) return result;
  return { scores: result.countedScores, places: result.countedPlaces, winners: result.countedWinners };
}

/** @typedef {(result: Result, seats: Seats, viewer?: number) => unknown[]} Wording The heading, and what follows. */

/** @type {Wording} */
const stopped = (result, seats, viewer) => {
  const caller = result.endings.findIndex(({ calledOff }) => calledOff);
  return [
    caller < 0 ? "The match was stopped" : [caller === viewer ? "You" : seats.who(caller), " called the match off"],
    h("p.ending", "Nobody wins, and it counts for nothing."),
  ];
};

/** @type {Wording} */
const ofTeam = (result, seats) => {
  const { scores, winners } = counted(result);
  const unearned = result.winners.length > 0 && !winners.length;
  const people = result.endings.flatMap((_, seat) => (seatNote(result, seat) ? [seat] : []));
  return [
    winners.length ? "The team wins" : unearned ? "The bots' win doesn't count" : "The team has lost",
    h("p.question.result", result.outcome && `${spoken(result.outcome)}. `, "Score: ", h("strong", scores[0])),
    explanation(
      result,
      scores[0] !== result.scores[0] &&
        `The team keeps the score that it had reached, not the ${result.scores[0]} on the board.`,
    ),
    h("ul.attendance", people.map((seat) => h("li", seats.who(seat), " ", seatNote(result, seat)))),
  ];
};

/** @type {Wording} */
const ofRivals = (result, seats, viewer) => {
  const { scores, places, winners } = counted(result);
  const order = places.map((_, seat) => seat).sort((a, b) => places[a] - places[b]);
  const walkover = result.endReason === "END_REASON_WALKOVER";
  const isBot = (/** @type {number} */ seat) => result.endings[seat].occupancy === "OCCUPANCY_BOT";
  let heading;
  if (!winners.length) heading = "Nobody wins";
  else if (winners.length > 1) heading = [seats.list(winners), " share the win"];
  else heading = winners[0] === viewer ? "You win" : [seats.who(winners[0]), " wins"];
  const row = (/** @type {number} */ seat) =>
    h("li", h("span", ordinal(places[seat])), seats.who(seat), h("strong", scores[seat]), seatNote(result, seat));
  return [
    [heading, walkover && winners.length > 0 && !winners.some(isBot) && " by walkover"],
    explanation(
      result,
      walkover && "The last player claimed a walkover, as the others had left.",
      walkover && order.some(isBot) && "That concedes the match to the bots that played from the start.",
      result.endings.some(hasLeft) && result.countedPlaces.length > 0 && "Leavers come last, whatever their scores.",
    ),
    h("ol.result", order.map(row)),
  ];
};

/**
 * @param {Result} result
 * @param {(string | false)[]} more
 */
function explanation(result, ...more) {
  const people = result.endings.filter(({ occupancy }) => occupancy !== "OCCUPANCY_BOT");
  const sentences = [
    result.endReason === "END_REASON_FINISHED_BY_BOTS" &&
    (result.timeCalled ? "Time was called, and bots finished the match." : "Bots finished the match."),
    people.length > 1 && people.every(hasLeft) && "Everybody left.",
    ...more,
  ].filter(Boolean);
  return sentences.length > 0 && h("p.ending", sentences.join(" "));
}

/**
 * @param {Result} result
 * @param {number} seat
 */
function seatNote(result, seat) {
  const left = hasLeft(result.endings[seat]);
  const text = attendance(result.endings[seat], left);
  return text !== "" && h("small", { class: left && "leaver" }, text);
}
