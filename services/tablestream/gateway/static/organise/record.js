// The tab that says who did what, in sentences.

import { h, patch } from "../kit/dom.js";
import { zoned } from "../kit/times.js";
import { empty, named } from "../kit/widgets.js";
import { counted, rounded } from "../kit/words.js";
import { saveCsv } from "./csv.js";
import { durationWords, fieldWords } from "./fields.js";
import { finder } from "./finder.js";

/** @typedef {import("./fields.js").Message} Message */
/** @typedef {{entrant: (id: number) => string, zone: string}} Names */

const listed = (/** @type {string[]} */ words) => new Intl.ListFormat("en-GB").format(words);

// Keeps a name from turning the direction of the sentence around it.
const isolated = (/** @type {string} */ text) => `\u2068${text}\u2069`;

/**
 * @param {Message} edit
 * @param {Names} names
 */
function edited({ fields, tournament }, { zone }) {
  const starts = fields.includes("round_start_times") && tournament?.roundStartTimes || [];
  const times = starts.map((/** @type {string} */ time, /** @type {number} */ i) =>
    `round ${i + 1} on ${zoned(time, zone)}`
  );
  // A format's description goes with its stages.
  const paths = fields.filter((/** @type {string} */ path) => path !== "format.description" || fields.length === 1);
  const what = listed(paths.map((/** @type {string} */ path) => fieldWords(path).replace(/^(?!the |a )/, "the ")));
  return `changed ${what}${times.length ? `: ${times.join("; ")}` : ""}`;
}

/** @param {Message} correct */
function corrected({ round, table, scores, places, won, pardonedSeats }) {
  const changes = [
    scores.length && `scores ${scores.join(", ")}`,
    places.length && `places ${places.join(", ")}`,
    won !== undefined && `the game was ${won ? "won" : "lost"}`,
    ...pardonedSeats.map((/** @type {number} */ seat) => `seat ${seat + 1} is pardoned`),
  ];
  return `corrected table ${table} of round ${round}: ${changes.filter(Boolean).join("; ")}`;
}

/** @type {Record<string, (act: Message, names: Names) => string>} */
const SENTENCES = {
  startRound: ({ round }) => `started round ${round}`,
  pause: () => "paused the event",
  resume: () => "resumed the event",
  extend: ({ duration, table, entrantId }, { entrant }) =>
    `gave ${entrantId ? entrant(entrantId) : table ? `table ${table}` : "every table"} ${durationWords(duration)} more`,
  replay: ({ round, table, allTables }) =>
    `had ${allTables ? "every table" : `table ${table}`} of round ${round} played again`,
  correct: corrected,
  checkIn: ({ entrantId }, { entrant }) => `checked in ${entrant(entrantId)}`,
  withdraw: ({ entrantId }, { entrant }) => `withdrew ${entrant(entrantId)}`,
  noShow: ({ entrantId }, { entrant }) => `marked ${entrant(entrantId)} as a no-show`,
  disqualify: ({ entrantId }, { entrant }) => `disqualified ${entrant(entrantId)}`,
  reinstate: ({ entrantId }, { entrant }) => `reinstated ${entrant(entrantId)}`,
  approve: ({ entrantId }, { entrant }) => `approved ${entrant(entrantId)}`,
  reject: ({ entrantId }, { entrant }) => `rejected ${entrant(entrantId)}`,
  reissueCode: ({ entrantId }, { entrant }) => `made a new claim link for ${entrant(entrantId)}`,
  editEntrant: ({ entrantId }, { entrant }) => `changed the details of ${entrant(entrantId)}`,
  penalise: ({ entrantId, points }, { entrant }) => {
    const amount = counted(Number(rounded(Math.abs(points))), "point");
    return points < 0 ? `gave ${amount} back to ${entrant(entrantId)}` : `took ${amount} off ${entrant(entrantId)}`;
  },
  keepApart: ({ entrantIds, lifted }, { entrant }) => {
    const pair = entrantIds.length ? listed(entrantIds.map(entrant)) : "two entrants";
    return lifted ? `let ${pair} meet again` : `kept ${pair} apart`;
  },
  entrantsAdded: ({ firstEntrantId, count }, { entrant }) =>
    `added ${count === 1 ? entrant(firstEntrantId) : `${count} entrants`}`,
  edit: edited,
  announce: ({ text }) => `announced “${isolated(text)}”`,
  addOrganiser: ({ accountId, name }) => `made ${isolated(name || accountId)} a co-organiser`,
  removeOrganiser: ({ accountId, name }) => `removed ${isolated(name || accountId)} as a co-organiser`,
  answerCall: () => "answered a player's call",
  finish: () => "finished the event",
  cancel: () => "called the event off",
};

/** @param {import("./direction.js").Direction} event */
export function recordTab(event) {
  /** @type {{time: string, who: string, what: string, reason: string}[]} */
  let lines = [];
  const body = h("div.stack");
  const { node: search, narrow } = finder("Find in the record", draw);

  function draw() {
    const { shown, more } = narrow(lines.toReversed(), ({ who, what, reason }) => `${who} ${what} ${reason}`);
    const rows = shown.map(({ time, who, what, reason }) =>
      h(
        "li",
        h("p", h("strong", named(who)), ` ${what}${what.endsWith("”") ? "" : "."}`),
        reason && h("p.note", "Reason: ", named(reason)),
        h("small", zoned(time, event.tournament.timeZone)),
      )
    );
    patch(
      body,
      rows.length ? h("ol.record", rows) : empty(lines.length ? "Nothing matches." : "Nothing has been done yet."),
      more,
    );
  }

  async function refresh() {
    const [{ acts }, entrants] = await Promise.all([event.whole("ListOrganiserActs", "acts"), event.entrants()]);
    const entrantNames = new Map(entrants.map(({ id, name }) => [id, name]));
    /** @type {Names} */
    const names = {
      entrant: (id) => isolated(entrantNames.get(id) ?? `entrant ${id}`),
      zone: event.tournament.timeZone,
    };
    lines = /** @type {Message[]} */ (acts).map((act) => {
      const kind = Object.keys(SENTENCES).find((name) => name in act);
      const what = kind ? SENTENCES[kind](act[kind], names) : "did something that this page can't tell";
      return {
        time: act.time,
        who: act.organiserName || act.organiserId,
        what,
        reason: act.reason,
      };
    });
    draw();
  }

  function save() {
    const rows = lines.map(({ time, who, what, reason }) => [time, who, what.replace(/[\u2068\u2069]/g, ""), reason]);
    saveCsv(`${event.tournament.name} record`, ["time", "organiser", "act", "reason"], rows);
  }
  const head = h("div.inline", search, h("button.small", { onclick: save }, "Download the record"));
  return { node: h("section.panel", head, body), refresh };
}
