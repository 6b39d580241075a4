// The list of a format's stages, to add to, take from and change.

import { h } from "../kit/dom.js";
import { checkField, choiceField, durationField, numberField, textField } from "./fields.js";

/** @typedef {import("./fields.js").Message} Message */

const MAX_STAGES = 10;
const [HEATS, SWISS, FINALS, DUPLICATE] = ["HEATS", "SWISS", "FINALS", "DUPLICATE"].map((kind) => `STAGE_KIND_${kind}`);
const KINDS = [[HEATS, "Heats"], [SWISS, "Swiss"], [FINALS, "Finals"]];

/**
 * The stages of a title that has no preset.
 * @param {Message} title
 */
export const plainStages = (title) => [{ kind: title.cooperative ? DUPLICATE : HEATS, rounds: 3 }];

/**
 * @param {Message} title
 * @param {Message} stage
 * @param {boolean} begun
 * @param {() => void} onclick Removes it.
 */
function stageForm(title, stage, begun, onclick) {
  const sizes = { min: title.minSeats, max: title.maxSeats, placeholder: "Automatic" };
  const parts = {
    name: textField("Stage name", stage.name, { maxlength: 40, placeholder: "Automatic" }),
    kind: choiceField("Seating", title.cooperative ? [[DUPLICATE, "Duplicate"]] : KINDS, stage.kind),
    rounds: numberField("Rounds", stage.rounds || 1, { min: 1, max: 50 }),
    tableSize: numberField(title.cooperative ? "Team size" : "Table size", stage.tableSize || undefined, sizes),
    cut: numberField("Only the best", stage.cut || undefined, { min: 2, placeholder: "Everybody" }),
    minTableSize: numberField("Smallest table", stage.minTableSize || undefined, sizes),
    minGames: numberField("Rounds needed to go through", stage.minGames, { min: 0, placeholder: "Automatic" }),
    roundTimeLimit: durationField("This stage's time limit", stage.roundTimeLimit, { placeholder: "As others" }),
    resetPoints: checkField("Points start again from nothing", stage.resetPoints),
    allowRepeats: checkField("People may meet again", stage.allowRepeats),
    simultaneous: checkField("All rounds are played at once, for slow clocks", stage.simultaneous),
    roundRobin: checkField("Everybody meets everybody, once for each round", stage.roundRobin),
  };
  const node = h(
    "fieldset.stage",
    h("legend"),
    h("div.fields.many", [parts.name, parts.kind, parts.rounds, parts.tableSize, parts.cut].map(({ node }) => node)),
    h(
      "details",
      { open: stage.simultaneous },
      h("summary", "More for this stage"),
      h("div.fields.many", parts.minTableSize.node, parts.minGames.node, parts.roundTimeLimit.node),
      h("div.checks", parts.resetPoints.node, parts.allowRepeats.node, parts.simultaneous.node, parts.roundRobin.node),
    ),
    !begun && h("button.small.quiet.remove", { type: "button", onclick }, "Remove"),
  );
  for (const part of Object.values(parts)) part.input.disabled = begun && part !== parts.roundTimeLimit;
  function fit() {
    const kind = parts.kind.read();
    parts.rounds.node.hidden = kind === FINALS;
    parts.minTableSize.node.hidden = kind === DUPLICATE;
    parts.minGames.node.hidden = !parts.cut.read();
    parts.allowRepeats.node.hidden = kind !== SWISS;
    parts.simultaneous.node.hidden = kind !== HEATS;
    parts.roundRobin.node.hidden = kind !== HEATS || !parts.simultaneous.read();
  }
  node.addEventListener("input", fit);
  fit();
  const values = () =>
    Object.fromEntries(Object.entries(parts).map(([name, { node, read }]) => [name, node.hidden ? undefined : read()]));
  const first = JSON.stringify(values());
  return {
    node,
    limit: parts.roundTimeLimit,
    read: () => JSON.stringify(values()) === first ? stage : { ...stage, ...values() },
  };
}

/**
 * @param {Message} title
 * @param {Message[]} stages
 * @param {number} begun How many can no longer be changed.
 */
export function stagesForm(title, stages, begun) {
  /** @type {Set<ReturnType<typeof stageForm>>} */
  const rows = new Set();
  const list = h("div.stack.stages");
  const onclick = () => {
    const size = [...rows].at(-1)?.read().tableSize;
    const final = { kind: FINALS, name: "Final", tableSize: size, cut: size || Math.min(4, title.maxSeats) };
    add(title.cooperative ? { kind: DUPLICATE, tableSize: size } : final).node.querySelector("input").focus();
  };
  const more = h("button.small", { type: "button", onclick }, "Add a stage");

  /** @param {Message} stage */
  function add(stage) {
    const row = stageForm(title, stage, rows.size < begun, () => {
      rows.delete(row);
      row.node.remove();
      number();
      more.focus();
    });
    rows.add(row);
    list.append(row.node);
    number();
    return row;
  }

  function number() {
    [...rows].forEach(({ node }, index) => {
      node.querySelector("legend").textContent = `Stage ${index + 1}${index < begun ? ", which has begun" : ""}`;
      if (index >= begun) node.querySelector(".remove").hidden = rows.size === 1;
    });
    more.hidden = rows.size >= MAX_STAGES;
  }

  stages.forEach(add);
  return {
    node: h(
      "div.stack",
      h(
        "p.note",
        title.cooperative
          ? "All teams play the same deals, one in each round."
          : "In heats people meet new opponents. In Swiss rounds like scores sit together. Finals are one seeded round.",
      ),
      list,
      h("div.buttons", more),
    ),
    limits: () => [...rows].map(({ limit }) => limit),
    read: () => [...rows].map(({ read }) => read()),
  };
}
