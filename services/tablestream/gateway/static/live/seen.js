// Remembers, for all of a browser's tabs, which notices its player has seen and which tables they have been to.

import { myId } from "../session.js";

const KEY = "tablestream.seen.v1";
const MOST = 300;

/** @type {string[]} */
let seen = [];

function load() {
  try {
    seen = [...JSON.parse(localStorage.getItem(KEY) ?? "[]")];
  } catch {
    // With storage switched off, it is remembered for as long as the page lasts.
  }
}

/** @param {string} what */
export const hasSeen = (what) => seen.includes(`${myId()} ${what}`);

/** @param {string} what */
export function markSeen(what) {
  if (hasSeen(what)) return;
  seen = [...seen.slice(1 - MOST), `${myId()} ${what}`];
  try {
    localStorage.setItem(KEY, JSON.stringify(seen));
  } catch {
    // As above.
  }
  dispatchEvent(new Event("noticeseen"));
}

addEventListener(
  "storage",
  ({ key }) => (key === KEY || key === null) && (load(), dispatchEvent(new Event("noticeseen"))),
);
load();
