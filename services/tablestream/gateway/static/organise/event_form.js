// The form that makes an event, and later changes it.

import { h } from "../kit/dom.js";
import { panel } from "../kit/widgets.js";
import { checkField, choiceField, numberField, textField, timeField, valuesOf, zoneField } from "./fields.js";
import { formatForm, same } from "./format_form.js";

/** @typedef {import("./fields.js").Message} Message */

const MAX_ROUNDS = 50;

/** @param {Message} given */
function scheduleForm({ timeZone, roundStartTimes = [], round = 0, manualRounds, createTime }) {
  const zone = zoneField(timeZone);
  /** @type {ReturnType<typeof timeField>[]} */
  const starts = [];
  const list = h("div.fields.many.times");
  const more = h("button.small", { type: "button", onclick: () => add().input.focus() }, "Add a later round's time");
  const manual = checkField("Rounds with no time wait until I start them", manualRounds);

  function add() {
    const number = round + starts.length + 1;
    const help = number === 1 ? "Leave it empty to start by hand." : "";
    const start = timeField(`Round ${number} starts`, roundStartTimes[number - 1], timeZone, help);
    starts.push(start);
    list.append(start.node);
    more.hidden = number >= MAX_ROUNDS;
    return start;
  }

  function times() {
    const all = starts.map(({ read }) => read(zone.read()));
    const coming = all.slice(0, all.findLastIndex(Boolean) + 1);
    const gap = coming.findIndex((time) => !time);
    if (gap >= 0) throw new RangeError(`Give round ${round + gap + 1} a start time too, since a later round has one.`);
    // The list begins at round 1, though the server ignores what it says of rounds that have started.
    const past = Array.from({ length: round }, (_, index) => roundStartTimes[index] ?? createTime);
    return coming.length ? [...past, ...coming] : roundStartTimes.slice(0, round);
  }

  do add(); while (round + starts.length < roundStartTimes.length);
  return {
    node: panel("When", h("div.fields", zone.node), list, h("div.buttons", more), manual.node),
    zone: zone.read,
    read: () => ({ timeZone: zone.read(), roundStartTimes: times(), manualRounds: manual.read() }),
  };
}

/**
 * What signing up can depend on, in an event and in a series alike.
 * @param {Message} needs
 */
export function requirementFields(needs) {
  const any = { placeholder: "Any", step: "any" };
  const whole = { ...any, min: 0, step: 1 };
  return {
    minRating: numberField("Lowest rating", needs.minRating, any),
    maxRating: numberField("Highest rating", needs.maxRating, any),
    minRatedMatches: numberField("Fewest rated matches", needs.minRatedMatches || undefined, whole),
    noBotAccounts: checkField("No bot accounts", needs.noBotAccounts),
  };
}

/**
 * @param {Message} given
 * @param {() => string} zone
 */
function entryForm({ entryRequirements: needs = {}, ...given }, zone) {
  const ways = [["", "Anybody may sign up"], ["roster", "Only those I add"]];
  const who = choiceField("Who may enter", ways, given.rosterOnly ? "roster" : "");
  const most = numberField("Most entrants", given.maxEntrants, { min: 2, placeholder: "No limit" });
  const checkIn = checkField("Entrants must check in to be seated", given.checkInRequired);
  const opens = timeField("Check-in opens", given.checkInTime, given.timeZone, "Leave it empty to open at once.");
  const last = numberField("Sign-up closes at round", given.lastEntryRound || undefined, {
    min: 1,
    placeholder: "The cut",
  });
  const required = {
    ...requirementFields(needs),
    approvalRequired: checkField("I approve each entrant", needs.approvalRequired),
  };
  const signUp = h(
    "div.stack",
    h("div.fields.many", required.minRating.node, required.maxRating.node, required.minRatedMatches.node, last.node),
    h("div.checks", required.approvalRequired.node, required.noBotAccounts.node),
  );
  const node = panel("Entry", h("div.fields", who.node, most.node), signUp, checkIn.node, h("div.fields", opens.node));
  function fit() {
    signUp.hidden = Boolean(who.read());
    opens.node.parentElement.hidden = !checkIn.read();
  }
  node.addEventListener("change", fit);
  fit();
  const read = () => ({
    rosterOnly: Boolean(who.read()),
    maxEntrants: most.read(),
    lastEntryRound: last.read(),
    checkInRequired: checkIn.read(),
    checkInTime: checkIn.read() ? opens.read(zone()) : undefined,
    entryRequirements: valuesOf(required),
  });
  return { node, read };
}

/**
 * @param {import("../page.js").Page} page
 * @param {import("./identity.js").Desk} desk
 * @param {Message} [tournament] The one to edit.
 */
export async function eventForm(page, desk, tournament) {
  const name = textField("Event name", tournament?.name, { required: true, maxlength: 100 });
  const about = { rows: 3, maxlength: 2000, placeholder: "What entrants should know" };
  const description = textField("Description", tournament?.description, about);
  const seed = textField(
    "Pairing seed",
    "",
    { maxlength: 128, placeholder: "Random" },
    "Fixes the seating, but no deal.",
  );
  const format = await formatForm(page, desk, tournament, [seed.node]);
  const schedule = scheduleForm(tournament ?? {});
  const entry = entryForm(tournament ?? {}, schedule.zone);
  const read = () => ({
    name: name.read(),
    description: description.read(),
    ...schedule.read(),
    ...entry.read(),
    ...format.read(),
  });
  const node = h("div.stack", panel("About", name.node, description.node), schedule.node, entry.node, format.node);
  return { node, read, pairingSeed: seed.read };
}

/**
 * The paths of the fields that differ, as an edit names them. Sending no others spares a co-organiser's changes.
 * @param {Message} before
 * @param {Message} after
 * @param {string[]} nested The fields whose parts are named one by one.
 * @returns {string[]}
 */
export function changedFields(before, after, nested = ["format"]) {
  return Object.keys(after).filter((name) => !same(before[name], after[name])).flatMap((name) =>
    nested.includes(name)
      ? changedFields(before[name], after[name], []).map((inner) => `${name}.${inner}`)
      : name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)
  );
}
