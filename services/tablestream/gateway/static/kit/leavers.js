// Words who left a match, and how much of it each player missed.

/**
 * A `SeatEnding` or a `RecordedSeat`.
 * @typedef {object} Ending
 * @property {string} occupancy
 * @property {boolean} leaver
 * @property {boolean} heldUp
 * @property {boolean} [calledOff]
 * @property {{missedShare: number}} [decisions]
 */

/** @type {Record<string, string>} */
const GONE = { OCCUPANCY_RESIGNED: "resigned", OCCUPANCY_TIMED_OUT: "timed out" };

/** @param {number} share From 0 to 1. */
export const percent = (share) => `${Math.round(share * 1000) / 10}%`;

/**
 * A result that Tablestream 0.1 stored tells a leaver only by the seat's occupancy.
 * @param {Ending} ending
 */
export const hasLeft = ({ leaver, occupancy }) => leaver || occupancy in GONE;

/**
 * Such as "resigned". Empty for a seat that is a leaver by its missed share alone, or is none.
 * @param {Ending} ending
 */
const howLeft = ({ occupancy, heldUp }) => GONE[occupancy] ?? (heldUp ? "held the table up" : "");

/**
 * Such as "Leaver: resigned, missed 80% of decisions". Empty for a bot's seat.
 * @param {Ending} ending
 * @param {boolean} left
 */
export function attendance(ending, left) {
  const missed = ending.decisions ? `${percent(ending.decisions.missedShare)} of decisions` : "";
  if (!left) return missed && `Missed ${missed}`;
  return `Leaver: ${[howLeft(ending), missed && `missed ${missed}`].filter(Boolean).join(", ")}`;
}
