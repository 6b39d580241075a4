// Follows the player's tournaments. One tab does that for all, so it takes one of the browser's six connections.

import { api, myId } from "../session.js";
import { TOURNAMENTS } from "../transport.js";

/**
 * @typedef {object} Tournament The fields of the API's message that are used here.
 * @property {string} id
 * @property {string} name
 * @property {string} title
 * @property {string} status
 * @property {number} round
 * @property {boolean} paused
 * @property {string} pauseReason
 * @property {string} timeZone
 * @property {string} [checkInTime]
 * @property {{time: string, organiserName: string, announce: {text: string}}} [announcement]
 * @property {{clock?: {allowance?: string}}} format
 *
 * @typedef {{id: number, name: string, status: string, matchIds: string[]}} Entrant
 * @typedef {{tournament: Tournament, entrant: Entrant, call?: {id: number}}} Place
 */

/** Most players are in no tournament. They hold no connection open, and ask again after so long. */
const IDLE_MS = 60_000;
/** A stream is opened again after 75 silent seconds, so a leader who says nothing for longer has been frozen or killed. */
const LOST_MS = 90_000;

const tabs = new BroadcastChannel("tablestream.tournaments");
const changes = new EventTarget();
/** @type {Place[]} */
let known = [];
/** @type {string | undefined} */
let playerId;
/** @type {AbortController | null} */
let leading = null;
let [claimed, heard] = [0, 0];

export const places = () => known;

/** @param {{status: string}} tournament */
export const isOver = ({ status }) => /FINISHED|CANCELLED/.test(status);

/**
 * @param {() => void} listener
 * @param {AbortSignal} [signal]
 */
export const onPlaces = (listener, signal) => changes.addEventListener("change", listener, { signal });

/** Has this tab take the following over, and start afresh. Call it after entering a tournament. */
export function followNow() {
  leading?.abort();
  leading = null;
  if (playerId !== myId()) {
    [playerId, known] = [myId(), []];
    changes.dispatchEvent(new Event("change"));
  }
  if (!playerId) return;
  claimed = Math.max(Date.now(), claimed + 1) + Math.random();
  tabs.postMessage({ playerId, claimed, hidden: document.hidden });
  follow((leading = new AbortController()).signal);
}

export function startFollowing() {
  tabs.onmessage = ({ data }) => {
    if (data.playerId !== playerId) return;
    heard = Date.now();
    if (data.tournaments) accept(data.tournaments);
    else if (data.left) followNow();
    else if (data.claimed > claimed) {
      leading?.abort();
      [leading, claimed] = [null, data.claimed];
      if (data.hidden && !document.hidden) followNow();
    }
  };
  // A phone freezes hidden tabs, so the one in view leads.
  document.addEventListener("visibilitychange", () => document.hidden || followNow());
  addEventListener("pagehide", () => leading && tabs.postMessage({ playerId, left: true }));
  const check = () => (playerId !== myId() || (playerId && !leading && Date.now() - heard > LOST_MS)) && followNow();
  addEventListener("storage", check);
  setInterval(check, 1000);
  followNow();
}

/** @param {AbortSignal} signal */
async function follow(signal) {
  const own = playerId;
  while (!signal.aborted) {
    try {
      for await (const { tournaments } of api.follow(TOURNAMENTS, "WatchMyTournaments", () => ({}), { signal })) {
        if (signal.aborted || own !== myId()) return;
        tabs.postMessage({ playerId, tournaments });
        accept(tournaments);
        if (known.every(({ tournament }) => isOver(tournament))) break;
      }
    } catch (error) {
      // A refusal, such as a ban, is for the page itself to explain.
      if (!signal.aborted && /** @type {Error} */ (error).name !== "ApiError") throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, IDLE_MS * (0.75 + Math.random() / 4)));
  }
}

/** @param {Place[]} latest */
function accept(latest) {
  // The server tells of an end only once.
  const ids = latest.map(({ tournament }) => tournament.id);
  known = [...latest, ...known.filter(({ tournament }) => isOver(tournament) && !ids.includes(tournament.id))];
  changes.dispatchEvent(new Event("change"));
}
