// The tab of each round's tables and results, where time is added, tables are replayed and results corrected.

import { h, patch } from "../kit/dom.js";
import { empty, link, named, select } from "../kit/widgets.js";
import { ordinal, rounded } from "../kit/words.js";
import { range } from "../pages/table_settings.js";
import { checkField, choiceField, durationField, numberField } from "./fields.js";
import { finder } from "./finder.js";

/** @typedef {import("./fields.js").Message} Message */
/** @typedef {import("./direction.js").Direction} Direction */

/**
 * @param {Direction} event
 * @param {string} whom
 * @param {Message} only The `table` or the `entrantId`, unless it is for all.
 */
export function extend(event, whom, only = {}) {
  const time = durationField("Time to add", "600s", { required: true });
  const text = "The time limit moves by this much, and so does the time in reserve.";
  const question = { heading: ["More time for ", named(whom)], text, fields: [time], yes: "Add time" };
  event.ask(question, () => ({ extend: { duration: time.read(), ...only } }), "The time is added.");
}

/**
 * @param {Direction} event
 * @param {number} round
 * @param {number} table 0 for all.
 */
function replay(event, round, table) {
  const heading = `Play ${table ? `table ${table}` : "every table"} again?`;
  const text = "What has been played is dropped, with its result. The same people start afresh, with a new deal.";
  const act = () => ({ replay: { round, table, allTables: !table } });
  event.ask({ heading, text, yes: "Play again", danger: true }, act, "It starts again.");
}

/**
 * @param {Direction} event
 * @param {number} round
 * @param {Message} table
 */
function correct(event, round, table) {
  const team = event.title.cooperative;
  /** @type {Message[]} */
  const seats = table.seats;
  const scores = (team ? seats.slice(0, 1) : seats).map(({ name, score }) =>
    numberField(team ? "The team's score" : `Score of ${name}`, score, { required: true })
  );
  const places = seats.map(({ name }) =>
    numberField("Place", undefined, {
      min: 1,
      max: seats.length,
      "aria-label": `Place of ${name}`,
      placeholder: "Auto",
    })
  );
  const pardons = seats.map(({ name }) => checkField(["Lift the forfeit of ", named(name)]));
  const won = choiceField("The game was", [["", "As recorded"], ["won", "Won"], ["lost", "Lost"]]);
  const fields = [
    ...team
      ? [...scores, won]
      : seats.map((_, seat) => ({ node: h("div.score", scores[seat].node, places[seat].node) })),
    ...pardons.filter((_, seat) => seats[seat].forfeited),
  ];
  function act() {
    const typed = seats.map((_, seat) => scores[team ? 0 : seat].read());
    const ranks = places.map(({ read }) => read()).filter(Boolean);
    if (ranks.length && ranks.length < seats.length) throw new RangeError("Give everybody's place, or nobody's.");
    const change = {
      scores: typed.some((score, seat) => score !== seats[seat].score) ? typed : [],
      places: ranks,
      pardonedSeats: pardons.flatMap(({ read }, seat) => read() ? [seat] : []),
    };
    if (!won.read() && !Object.values(change).flat().length) throw new RangeError("Nothing has been changed.");
    return { correct: { round, table: table.number, ...change, won: won.read() ? won.read() === "won" : undefined } };
  }
  const text = `${team ? "" : "Places follow the scores unless you give them. "}No round is seated again.`;
  const question = { heading: `Correct table ${table.number} of round ${round}`, text, fields, yes: "Correct" };
  event.ask(question, act, "It is corrected. The standings follow in a moment.");
}

/**
 * @param {Direction} event
 * @param {number} round
 * @param {Message} table
 */
function tableCard(event, round, table) {
  const { number, finished, aborted, revision, replays, seats } = table;
  const button = (/** @type {string} */ label, /** @type {() => void} */ onclick) =>
    h("button.small", { key: label, onclick, "aria-label": `${label}: table ${number}` }, label);
  const seatRow = (/** @type {Message} */ { name, score, place, points, forfeited }) =>
    h(
      "li",
      { class: place === 1 && "first" },
      h(
        "div",
        named(name),
        " ",
        forfeited && h("span.tag.bad", "Forfeited"),
        place > 0 && h("small", `${ordinal(place)}, ${rounded(points)} pt`),
      ),
      h("span.number", score),
    );
  const state = aborted ? "Stopped" : !finished ? "Playing" : revision > 1 ? "Corrected" : "Finished";
  const open = event.status !== "CANCELLED";
  return h(
    "section.card",
    { key: `${round} ${number}` },
    h(
      "header",
      h(
        "h3",
        aborted ? `Table ${number}` : h("a", { href: link("match", event.title.id, table.matchId) }, `Table ${number}`),
      ),
      h("span.tags", replays > 0 && h("span.tag", "Replayed"), h("span.tag", { class: !finished && "good" }, state)),
    ),
    h("ul", seats.map(seatRow)),
    h(
      "div.buttons",
      open && !finished && button("Add time", () => extend(event, `table ${number}`, { table: number })),
      open && revision > 0 && !aborted && button("Correct", () => correct(event, round, table)),
      open && round === event.tournament.round && button("Play again", () => replay(event, round, number)),
    ),
  );
}

/** @param {Direction} event */
export function tablesTab(event) {
  /** @type {Message | null} */
  let played = null;
  let chosen = 0;
  const [head, body] = [h("div.inline"), h("div.stack")];
  const { node: search, narrow } = finder("Find a table or a player", draw);

  function draw() {
    search.hidden = !played;
    if (!played) return patch(body, empty("No round has been seated yet."));
    const { round, stage, byes, warnings } = played;
    const rounds = [[0, "The latest round"], ...range(1, event.tournament.round).map((n) => [n, `Round ${n}`])];
    const onchange = (/** @type {Message} */ { target }) => {
      chosen = Number(target.value);
      event.refresh();
    };
    const names = (/** @type {Message[]} */ seats) => seats.map(({ name }) => name);
    const { shown, more } = narrow(
      /** @type {Message[]} */ (played.tables),
      (each) => `table ${each.number} ${names(each.seats)}`,
    );
    patch(
      head,
      h("h2", `Round ${round} · `, named(stage)),
      select(null, rounds, chosen, { "aria-label": "Round", onchange }),
    );
    patch(
      body,
      h("div.stack", warnings.map((/** @type {string} */ text) => h("p.warning", text))),
      shown.length ? h("div.cards", shown.map((table) => tableCard(event, round, table))) : empty("None matches."),
      more,
      byes.length > 0 && h("p.note", "Byes: ", names(byes).map((name, index) => [index ? ", " : "", named(name)])),
      round === event.tournament.round && event.status !== "CANCELLED" &&
        h("div.buttons", h("button.small", { onclick: () => replay(event, round, 0) }, "Play every table again")),
    );
  }

  async function refresh() {
    const unseated = (/** @type {Message} */ error) => error.code === "not_found" ? null : Promise.reject(error);
    played = event.tournament.round ? await event.whole("GetRound", "tables", { round: chosen }).catch(unseated) : null;
    draw();
  }
  return { node: h("section.panel", head, search, body), refresh };
}
