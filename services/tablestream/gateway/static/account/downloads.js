// The files that a player can take away: their credential, and their data.

import { h } from "../kit/dom.js";
import { api } from "../session.js";
import { MATCHMAKING } from "../transport.js";

/**
 * @param {string} name
 * @param {string} text
 * @param {string} type
 */
export function download(name, text, type) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function noteSaved() {
  api.keep({ ...api.session, saved: true });
}

export function saveCredential() {
  download("tablestream-credential.txt", `${api.session.credential}\n`, "text/plain");
  noteSaved();
}

/** @param {import("../page.js").Page} page */
export async function saveData(page) {
  /** @type {Record<string, unknown>} */
  const data = {};
  let pageToken = "";
  do {
    const { nextPageToken, ...part } = await page.call(MATCHMAKING, "ExportPlayerData", { pageToken }, {});
    for (const [name, value] of Object.entries(part)) {
      const earlier = data[name];
      data[name] = Array.isArray(earlier) ? earlier.concat(value) : earlier || value;
    }
    pageToken = nextPageToken;
  } while (pageToken);
  download("tablestream-data.json", JSON.stringify(data, null, 2), "application/json");
}
