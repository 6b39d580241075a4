// How an event is played: its game, a preset to start from, and then its stages, clocks and points.

import { h } from "../kit/dom.js";
import { panel } from "../kit/widgets.js";
import { spoken } from "../kit/words.js";
import { checkField, choiceField, durationField, numberField, textField } from "./fields.js";
import { plainStages, stagesForm } from "./stages_form.js";

/** @typedef {import("./fields.js").Message} Message */

/** @type {Record<string, string>} */
export const TIE_BREAKS = {
  TIE_BREAK_POINTS: "Points",
  TIE_BREAK_WINS: "Wins",
  TIE_BREAK_SHARE: "Share of the score",
  TIE_BREAK_OPPONENTS_POINTS: "Opponents' points",
};

/**
 * @param {unknown} one
 * @param {unknown} other
 */
export const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** @param {string} typed */
function pointsFrom(typed) {
  return typed.split("\n").filter((line) => line.trim()).map((line) => {
    const byPlace = line.split(/[\s,;]+/).filter(Boolean).map(Number);
    if (!byPlace.every(Number.isFinite)) throw new RangeError("Write points by place as numbers, as in 10, 6, 3, 1.");
    return { byPlace };
  });
}

/**
 * @param {Message} title
 * @param {Message} format
 */
function scoringForm(title, { points = [], tieBreaks = Object.keys(TIE_BREAKS), ...format }) {
  const lines = points.map((/** @type {Message} */ { byPlace }) => byPlace.join(", ")).join("\n");
  const help = "A line for each size of table. Otherwise first gets 13 and last gets 1, in even steps.";
  const byPlace = textField("Points by place", lines, { rows: 2, placeholder: "13, 9, 5, 1" }, help);
  const bye = numberField("Points for a bye", format.byePoints, { min: 0, step: "any", placeholder: "The average" });
  const order = ["Rank by", "Then by", "Thirdly by", "Lastly by"].map((label, index) =>
    choiceField(label, [["", "Nothing"], ...Object.entries(TIE_BREAKS)], tieBreaks[index])
  );
  const leaver = numberField(
    "Forfeit after missing, in %",
    format.leaverShare === undefined ? undefined : Math.round(format.leaverShare * 100),
    { min: 0, max: 100, placeholder: "The server's rule" },
    "The share of their decisions that a player may miss in a match.",
  );
  const rated = checkField("Matches change players' ratings", format.rated);
  const apart = checkField("Keep club-mates apart", format.keepClubsApart);
  return {
    node: h(
      "div.stack",
      !title.cooperative && h("div.fields", byPlace.node, bye.node),
      h("div.fields.many", order.map(({ node }) => node)),
      h("div.fields", leaver.node, h("div.checks", rated.node, apart.node)),
    ),
    read: () => ({
      points: pointsFrom(byPlace.read()),
      byePoints: bye.read(),
      tieBreaks: order.map(({ read }) => read()).filter(Boolean),
      leaverShare: leaver.read() === undefined ? undefined : Number(leaver.read()) / 100,
      rated: rated.read(),
      keepClubsApart: apart.read(),
    }),
  };
}

/**
 * @param {Message} format
 * @param {Node[]} more
 */
function advancedForm({ spectating = {}, botPace }, more) {
  const closed = checkField("No spectators", spectating.forbidden);
  const delay = durationField("Spectators see moves late by", spectating.delay, { placeholder: "No delay" });
  const seconds = { min: 0, max: 60, step: 0.001, placeholder: "No wait" };
  const pace = numberField("Seconds that a bot waits to move", botPace && parseFloat(botPace), seconds);
  (closed.input.onchange = () => delay.node.hidden = closed.read())();
  return {
    node: h(
      "details.panel",
      h("summary", "Advanced"),
      h("div.stack", closed.node, h("div.fields.many", delay.node, pace.node, more)),
    ),
    read: () => ({
      spectating: {
        forbidden: closed.read(),
        delay: closed.read() || delay.read() === "0s" ? undefined : delay.read(),
      },
      botPace: pace.read() === undefined ? undefined : `${pace.read()}s`,
    }),
  };
}

/**
 * @param {Message} title
 * @param {Message} format
 * @param {number} stagesBegun
 * @param {boolean} fromPreset
 * @param {Node[]} more
 */
function detailsForm(title, format, stagesBegun, fromPreset, more = []) {
  const { clock = { allowance: "60s", bank: "300s" } } = format;
  const stages = stagesForm(title, format.stages, stagesBegun);
  const turn = durationField("Time for each turn", clock.allowance, { required: true });
  const bank = durationField("Time in reserve", clock.bank, {}, "Each player's, for a whole match.");
  const limitHelp = "Then bots finish the open matches.";
  const limit = durationField("A round's time limit", format.roundTimeLimit, { placeholder: "Automatic" }, limitHelp);
  const rest = durationField("Break between rounds", format.roundBreak, { placeholder: "None" });
  const options = /** @type {Message[]} */ (title.options).map(({ name, choices, defaultChoice, description }) => ({
    name,
    ...choiceField(
      `Game option: ${spoken(name).toLowerCase()}`,
      choices,
      format.options?.[name] ?? defaultChoice,
      description,
    ),
  }));
  const scoring = scoringForm(title, format);
  const advanced = advancedForm(format, more);
  const firstOptions = options.map(({ read }) => read());

  // A preset's limits were meant for its own clock. Given none, the server fits one to the new clock.
  for (const { node } of fromPreset ? [turn, bank] : []) {
    node.addEventListener("input", () => {
      for (const { input } of [limit, ...stages.limits()]) if (input.value === input.defaultValue) input.value = "";
    });
  }

  const read = () => ({
    ...format,
    description: same(stages.read(), format.stages) ? format.description : "",
    stages: stages.read(),
    clock: {
      ...clock,
      allowance: turn.read(),
      bank: bank.read(),
      window: turn.read() === clock.allowance ? clock.window : undefined,
    },
    roundTimeLimit: limit.read(),
    roundBreak: rest.read(),
    options: {
      ...format.options,
      ...Object.fromEntries(options.filter(({ read }, i) => read() !== firstOptions[i]).map((o) => [o.name, o.read()])),
    },
    ...scoring.read(),
    ...advanced.read(),
  });
  const nodes = [
    panel("Stages", stages.node),
    panel("Clocks", h("div.fields.many", turn.node, bank.node, limit.node, rest.node)),
    h(
      "details.panel",
      { hidden: stagesBegun > 0 },
      h("summary", "Points, tie-breaks and the game's options"),
      h("div.stack", scoring.node, h("div.fields", options.map(({ node }) => node))),
    ),
    advanced.node,
  ];
  return { nodes, read };
}

/**
 * @param {import("../page.js").Page} page
 * @param {import("./identity.js").Desk} desk
 * @param {Message} [given] The `title`, `format` and `stagesBegun` of what is being edited.
 * @param {Node[]} more Fields of the caller's own for the advanced section of a new format.
 * @returns {Promise<{node: HTMLElement, read: () => {title: string, format: Message}}>}
 */
export async function formatForm(page, desk, given, more = []) {
  if (given) {
    const { nodes, read } = detailsForm(page.title(given.title), given.format, given.stagesBegun ?? 0, false);
    return { node: h("div.stack", nodes), read: () => ({ title: given.title, format: read() }) };
  }
  /** @type {Message[]} */
  const presets = (await desk.call("ListTournamentPresets")).presets;
  /** @type {Message[]} */
  const titles = /** @type {Message} */ (/** @type {unknown} */ (page.server)).titles;
  const game = choiceField("Game", titles.map(({ id, name }) => [id, name]));
  const [offered, rest] = [h("div.presets", { role: "radiogroup", "aria-label": "Preset" }), h("div.stack")];
  /** @type {() => Message} */
  let read;

  /** @param {Message} format */
  function startFrom(format) {
    const details = detailsForm(page.title(game.read()), format, 0, true, more);
    rest.replaceChildren(...details.nodes);
    read = details.read;
  }

  function offer() {
    const own = presets.filter(({ title }) => title === game.read());
    offered.hidden = !own.length;
    offered.replaceChildren(...own.map(({ name, format }, index) =>
      h(
        "label.preset",
        h("input", { type: "radio", name: "preset", checked: !index, onchange: () => startFrom(format) }),
        h("span", h("strong", name.length > 3 ? spoken(name) : name.toUpperCase()), h("small", format.description)),
      )
    ));
    startFrom(own[0]?.format ?? { stages: plainStages(page.title(game.read())) });
  }

  game.input.onchange = offer;
  offer();
  return {
    node: h("div.stack", panel("Game and format", h("div.fields", game.node), offered), rest),
    read: () => ({ title: game.read(), format: read() }),
  };
}
