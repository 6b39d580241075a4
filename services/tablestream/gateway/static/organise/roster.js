// Imports a roster: the server reads the file, and the organiser sees what it made of it and can choose the columns.

import { h, patch } from "../kit/dom.js";
import { field, named } from "../kit/widgets.js";
import { counted } from "../kit/words.js";
import { choiceField, form } from "./fields.js";

/** @typedef {import("./fields.js").Message} Message */
/** @typedef {import("./claim_links.js").Sheet} Sheet */

// A request may have 4 MB, and base64 adds a third.
const MAX_BYTES = 3_000_000;
const ROWS_SHOWN = 6;
const HEADER_LINES = 20;
const ENCODINGS = [
  ["", "Automatic"],
  ["utf-8", "Unicode (UTF-8)"],
  ["cp1252", "Western European"],
  ["mac_roman", "Western European, from a Mac"],
  ["cp1250", "Central European"],
  ["cp1257", "Baltic"],
  ["cp1254", "Turkish"],
  ["cp1251", "Cyrillic"],
  ["cp1253", "Greek"],
  ["cp1255", "Hebrew"],
  ["cp1256", "Arabic"],
  ["cp874", "Thai"],
  ["gb18030", "Chinese, simplified"],
  ["big5", "Chinese, traditional"],
  ["cp932", "Japanese"],
  ["cp949", "Korean"],
];

/**
 * @param {File} file
 * @returns {Promise<string>}
 */
const base64 = (file) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = () => reject(new RangeError("That file can't be opened."));
    reader.readAsDataURL(file);
  });

/** @param {Message} preview */
const headingsOf = ({ headings }) =>
  /** @type {string[]} */ (headings).map((text, index) => text.replace(/\s+/g, " ").trim() || `Column ${index + 1}`);

/**
 * What a column, from 1, is used as. Empty if it is ignored.
 * @param {Message} columns
 * @param {number} column
 */
const useOf = (columns, column) =>
  ["name", "rating", "club", "team"].find((use) => [columns[use]].flat().includes(column)) ?? "";

/**
 * All that a letter might use beside the entrant's whole name, such as an address or a given name.
 * @param {Message} preview
 * @returns {Sheet}
 */
function sheetOf(preview) {
  const wanted = (/** @type {string} */ _, /** @type {number} */ index) =>
    String(preview.columns.name) !== `${index + 1}`;
  const rows = preview.rows.map((/** @type {Message} */ { cells }) => cells.filter(wanted));
  return { headings: headingsOf(preview).filter(wanted), rows };
}

/** @param {Message} preview */
function columnFields(preview) {
  const { name = [], rating, club, team } = preview.columns ?? {};
  const choices = [[0, "None"], ...headingsOf(preview).map((text, index) => [index + 1, text])];
  const parts = Array.from({ length: Math.max(2, name.length) }, (_, index) => {
    const label = ["Name column", "Rest of the name"][index] ?? `Part ${index + 1} of the name`;
    return choiceField(label, choices, name[index]);
  });
  const others = {
    rating: choiceField("Rating column", choices, rating),
    club: choiceField("Club column", choices, club),
    team: choiceField("Team column", choices, team),
  };
  return {
    node: h("div.fields.many", [...parts, ...Object.values(others)].map(({ node }) => node)),
    read: () => ({
      name: parts.map(({ read }) => Number(read())).filter(Boolean),
      ...Object.fromEntries(Object.entries(others).map(([use, { read }]) => [use, Number(read())])),
    }),
  };
}

/** @param {Message} preview */
function findings(preview) {
  const { entrants, rows, warnings, problem } = preview;
  const columns = headingsOf(preview).map((text, index) => ({ text, use: useOf(preview.columns ?? {}, index + 1) }));
  const listed = (/** @type {typeof columns} */ some) =>
    some.length ? some.map(({ text, use }, index) => [index ? ", " : "", named(text), use && ` (${use})`]) : "none";
  const row = (/** @type {Message} */ { line, cells }, /** @type {number} */ index) =>
    h(
      "tr",
      h("td.number", line),
      h("th", { scope: "row" }, named(entrants[index]?.name ?? "–")),
      columns.map(({ use }, column) => h("td", { class: !use && "ignored" }, named(cells[column] ?? ""))),
    );
  const head = h(
    "tr",
    h("th.number", "Row"),
    h("th", "Entrant"),
    columns.map(({ text, use }) => h("th", h("span.tag", { class: use && "good" }, use || "ignored"), named(text))),
  );
  const refusal = problem ? h("p.problem", { role: "alert" }, problem) : null;
  if (!columns.length) return refusal;
  return [
    refusal,
    h("p.used", h("strong", "Used: "), listed(columns.filter(({ use }) => use)), "."),
    h(
      "p.unused",
      h("strong", "Ignored: "),
      listed(columns.filter(({ use }) => !use)),
      ". ",
      h("span.note", "The server keeps no ignored column. They go into the file of claim links, for a mail merge."),
    ),
    warnings.map((/** @type {string} */ text) => h("p.warning", text)),
    h(
      "div.scrolls",
      { tabindex: 0, role: "region", "aria-label": "The roster's first rows" },
      h("table.grid.preview", h("thead", head), h("tbody", rows.slice(0, ROWS_SHOWN).map(row))),
    ),
    entrants.length > ROWS_SHOWN && h("p.note", `…and ${entrants.length - ROWS_SHOWN} more.`),
  ];
}

/**
 * @param {import("../page.js").Page} page
 * @param {import("./identity.js").Desk} desk
 * @param {(entrants: Message[], sheet: Sheet) => unknown} add Is given every row, also of those who are entered.
 * @param {(entrant: Message) => boolean} isEntered Tells who will be left as they are.
 */
export function rosterImport(page, desk, add, isEntered = () => false) {
  const [choices, found, buttons] = [h("div"), h("div.stack"), h("div.buttons")];
  const chooser = h("input", { type: "file", accept: ".csv,.tsv,.txt,.xlsx,.xls,.ods" });
  const encoding = choiceField("Alphabet", ENCODINGS);
  const layout = h("div.fields.many");
  /** What the organiser has said of the file's `sheet` and `headerLine`. @type {Message} */
  let told = {};
  /** @type {Message | null} */
  let preview = null;
  let latest = 0;

  function clear() {
    preview = null;
    for (const part of [layout, choices, found, buttons]) part.replaceChildren();
  }

  /** @param {Message} [columns] Unless they are given, the server works them out. */
  async function read(columns) {
    const [file, mine] = [chooser.files[0], ++latest];
    if (!columns) clear();
    preview = null;
    patch(buttons);
    if (!file) return;

    try {
      if (file.size > MAX_BYTES) throw new RangeError("That file has over 3 MB. Save just the sheet with the roster.");
      const answer = await desk.call("PreviewRoster", {
        file: await base64(file),
        encoding: encoding.read(),
        ...told,
        columns,
      });
      if (mine === latest) draw(preview = answer, !columns);
    } catch (error) {
      if (mine === latest) patch(found, h("p.problem", { role: "alert" }, /** @type {Error} */ (error).message));
    }
  }

  /**
   * @param {Message} answer
   * @param {boolean} guessed
   */
  function draw(answer, guessed) {
    if (guessed) {
      const columns = columnFields(answer);
      columns.node.addEventListener("change", () => read(columns.read()));
      if (answer.headings.length) choices.replaceChildren(columns.node);
      drawLayout(answer);
    }
    const entered = answer.entrants.filter(isEntered).length;
    const fresh = answer.entrants.length - entered;
    patch(found, findings(answer));
    patch(
      buttons,
      answer.entrants.length > 0 &&
        h("button.primary", fresh ? `Add ${counted(fresh, "entrant")}` : "Use these columns for the mail merge"),
      entered > 0 && h("span.note", `Already entered under the same name, and left as they are: ${entered}.`),
    );
  }

  /** @param {Message} answer */
  function drawLayout({ sheets, sheet, headerLine }) {
    const which = choiceField("Sheet", sheets, sheet);
    const lines = Array.from(
      { length: Math.max(HEADER_LINES, headerLine) },
      (_, index) => [index + 1, `Row ${index + 1}`],
    );
    const header = choiceField("Headings are in", [[0, "No row"], ...lines], headerLine);
    /** @param {Message} choice */
    function choose(choice) {
      told = choice;
      read();
    }
    which.input.onchange = () => choose({ sheet: which.read() });
    header.input.onchange = () => choose({ sheet, headerLine: Number(header.read()) });
    layout.replaceChildren(
      ...sheets.length > 1 ? [which.node] : [],
      header.node,
      ...sheets.length ? [] : [encoding.node],
    );
  }

  async function submit() {
    if (!preview) return;
    await add(preview.entrants, sheetOf(preview));
    chooser.value = "";
    clear();
  }

  chooser.onchange = () => {
    encoding.input.value = "";
    told = {};
    read();
  };
  encoding.input.onchange = () => read();
  clear();
  const help = "CSV, .xlsx or .ods, such as the answers to a sign-up form.  A preview comes first.";
  return form(
    page,
    submit,
    h("div.fields", field("Roster file", chooser, help), layout),
    choices,
    found,
    buttons,
  );
}
