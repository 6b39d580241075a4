// Saves rows as a file that a spreadsheet opens, in which users' text stays text.

import { download } from "../account/downloads.js";

/** @typedef {string | number | boolean | undefined} Cell */

const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]+/gu;

/**
 * Puts an apostrophe wherever a spreadsheet could start a formula, as the command line does. That is after each
 * separator too: a spreadsheet set to another separator than the file's ignores the quotes, and begins a cell there.
 * @param {string} text
 */
function guarded(text) {
  let [written, atStart] = ["", true];
  for (const character of text.replace(UNPRINTABLE, " ")) {
    const [plain] = character.normalize("NFKC");
    written += atStart && "=+-@".includes(plain) ? `'${character}` : character;
    atStart = ",;".includes(plain) || (atStart && /["\p{Zs}\p{Cf}]/u.test(character));
  }
  return written;
}

/** @param {Cell} cell */
function written(cell) {
  if (typeof cell === "string") return `"${guarded(cell).replaceAll('"', '""')}"`;
  return typeof cell === "boolean" ? (cell ? "yes" : "no") : String(cell ?? "");
}

/**
 * @param {string} name The file's name, without its extension.
 * @param {string[]} headings
 * @param {Cell[][]} rows
 */
export function saveCsv(name, headings, rows) {
  const lines = [headings, ...rows].map((cells) => `${cells.map(written).join(",")}\r\n`);
  // Without the byte order mark, Excel reads the file in the machine's old code page.
  download(`${name.replace(/[^\p{L}\p{M}\p{N}]+/gu, "-")}.csv`, `\ufeff${lines.join("")}`, "text/csv");
}
