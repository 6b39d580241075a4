// One entrant's line in a list, and all that an organiser can do about them.

import { h } from "../kit/dom.js";
import { named } from "../kit/widgets.js";
import { rounded } from "../kit/words.js";
import { copyLink, fullLink } from "./claim_links.js";
import { ask, choiceField, numberField, showDialog, textField } from "./fields.js";
import { extend } from "./tables.js";

/** @typedef {import("./fields.js").Message} Message */
/** @typedef {import("./direction.js").Direction} Direction */

/** Each status in words, and its colour. @type {Record<string, [string, string]>} */
export const STATUSES = {
  PRESENT: ["Ready", "good"],
  UNCLAIMED: ["Not claimed", "warn"],
  NOT_CHECKED_IN: ["Not checked in", "warn"],
  PENDING: ["To approve", "bad"],
  WITHDRAWN: ["Withdrawn", ""],
  DISQUALIFIED: ["Disqualified", ""],
  REJECTED: ["Rejected", ""],
};

/** @param {Message} entrant */
export const statusOf = ({ status }) => /** @type {string} */ (status).replace("ENTRANT_STATUS_", "");

/** @param {Message} entrant */
export const awaitsClaim = (entrant) => entrant.claimCode && !["WITHDRAWN", "DISQUALIFIED"].includes(statusOf(entrant));

/**
 * The name without the number that tells it from a look-alike.
 * @param {string} name
 * @param {number | string} id
 */
export const ownName = (name, id = "\\d+") => name.replace(new RegExp(` \\(#${id}\\)$`), "");

// For each act that needs only an entrant: its button, what it does, and what to say afterwards.
/** @type {Record<string, [string, string, string]>} */
const PLAIN = {
  noShow: [
    "No-show",
    "They forfeit at every table that they have in this round, and a bot takes over. They play again once they check in.",
    "forfeits",
  ],
  withdraw: ["Withdraw", "They keep their points, and forfeit a match that they are playing.", "is withdrawn"],
  disqualify: ["Disqualify", "They lose their rank and their seat. The others' results stand.", "is disqualified"],
  reinstate: ["Reinstate", "They are back in, with the points that they had.", "is back in"],
  reject: ["Reject", "They won't play, unless you approve them after all.", "is rejected"],
};

/**
 * @param {Direction} event
 * @param {string} kind
 * @param {Message} entrant
 */
export function askAbout(event, kind, { id, name }) {
  const [yes, text, done] = PLAIN[kind];
  const question = { heading: [`${yes}: `, named(name)], text, yes, danger: kind !== "reinstate" };
  event.ask(question, () => ({ [kind]: { entrantId: id } }), `${name} ${done}.`);
}

/**
 * @param {Direction} event
 * @param {Message} entrant
 */
function edit(event, entrant) {
  const before = {
    name: ownName(entrant.name, entrant.id),
    club: entrant.club,
    team: ownName(entrant.team),
    rating: entrant.rating,
  };
  const parts = {
    name: textField("Name", before.name, { required: true, maxlength: 64 }),
    club: textField("Club", before.club, { maxlength: 64 }),
    team: textField("Team", before.team, { maxlength: 64 }),
    rating: numberField("Rating", before.rating, { step: "any" }),
  };
  parts.team.node.hidden = !event.title.cooperative;
  function act() {
    const changed = Object.entries(parts).filter(([name, { read }]) =>
      read() !== /** @type {Message} */ (before)[name]
    );
    if (!changed.length) throw new RangeError("Nothing has been changed.");
    const clearRating = before.rating !== undefined && parts.rating.read() === undefined;
    const values = Object.fromEntries(changed.map(([name, { read }]) => [name, read()]));
    return { editEntrant: { entrantId: entrant.id, clearRating, ...values } };
  }
  event.ask(
    { heading: ["Edit ", named(entrant.name)], fields: Object.values(parts), yes: "Save" },
    act,
    "It is saved.",
  );
}

/**
 * @param {Direction} event
 * @param {Message} entrant
 */
function reissue(event, { id, name }) {
  const text = "Their old link stops working. Whoever opens the new one takes over the place, with its points.";
  ask(event.page, { heading: ["New link for ", named(name)], text, yes: "Make a new link", danger: true }, async () => {
    const { entrant } = await event.direct({ reissueCode: { entrantId: id } });
    const address = event.claimAddress(entrant);
    const shown = textField(
      "Claim link",
      fullLink(address),
      { readonly: true },
      `The code alone: ${entrant.claimCode}`,
    );
    const close = h("button.small", { onclick: () => dialog.close() }, "Close");
    const body = h("div.stack", shown.node, h("div.buttons", copyLink(address, name), close));
    const dialog = showDialog(event.page, ["Send this to ", named(name)], body);
    shown.input.select();
  });
}

/**
 * @param {Direction} event
 * @param {Message} entrant
 */
function penalise(event, { id, name, penaltyPoints }) {
  const help = penaltyPoints ? `They have ${rounded(penaltyPoints)} so far. A negative number gives points back.` : "";
  const points = numberField("Points to take off", undefined, { required: true, step: "any" }, help);
  const question = { heading: ["Penalise ", named(name)], fields: [points], yes: "Penalise", danger: true };
  event.ask(question, () => ({ penalise: { entrantId: id, points: points.read() } }), "The penalty is recorded.");
}

/**
 * @param {Direction} event
 * @param {Message} entrant
 * @param {Message[]} everybody
 * @param {boolean} lifted
 */
function keepApart(event, { id, name, keptApartIds }, everybody, lifted) {
  const others = everybody.filter((other) => other.id !== id && keptApartIds.includes(other.id) === lifted);
  const choices = others.sort((a, b) => a.name.localeCompare(b.name)).map((other) => [other.id, other.name]);
  const other = choiceField(lifted ? "May meet" : "Must not meet", [["", "Choose an entrant"], ...choices]);
  other.input.required = true;
  const text = "This holds from the next round that is seated. The public record doesn't say who.";
  const act = () => ({ keepApart: { entrantIds: [id, Number(other.read())], lifted } });
  const question = { heading: named(name), text, fields: [other], yes: lifted ? "Let them meet" : "Keep apart" };
  event.ask(question, act, lifted ? "They may meet again." : "They will be kept apart.");
}

/**
 * @param {Direction} event
 * @param {Message} entrant
 * @param {Message[]} everybody
 */
function showActs(event, entrant, everybody) {
  const [status, going] = [statusOf(entrant), !event.over];
  const entered = ["PRESENT", "UNCLAIMED", "NOT_CHECKED_IN"].includes(status);
  const plain = (/** @type {string} */ kind) => [PLAIN[kind][0], () => askAbout(event, kind, entrant)];
  const approve = () => event.quickly({ approve: { entrantId: entrant.id } }, `${entrant.name} is approved.`);
  const acts = [
    ["Edit details", () => edit(event, entrant)],
    going && entered && !entrant.botLevel && ["New claim link", () => reissue(event, entrant)],
    going && entered && ["Keep apart…", () => keepApart(event, entrant, everybody, false)],
    going && entrant.keptApartIds.length > 0 && ["Let meet again…", () => keepApart(event, entrant, everybody, true)],
    entrant.matchId && ["Add time", () => extend(event, entrant.name, { entrantId: entrant.id })],
    going && entered && event.tournament.round > 0 && !entrant.botLevel && plain("noShow"),
    !["PENDING", "REJECTED"].includes(status) && ["Penalise", () => penalise(event, entrant)],
    going && status === "REJECTED" && ["Approve", approve],
    going && status === "PENDING" && plain("reject"),
    going && entered && plain("withdraw"),
    (entered || status === "WITHDRAWN") && plain("disqualify"),
    ["WITHDRAWN", "DISQUALIFIED"].includes(status) && plain("reinstate"),
  ].filter(Boolean);
  const buttons = acts.map(([label, act]) => h("button", { onclick: () => (dialog.close(), act()) }, label));
  const close = h("div.buttons", h("button.quiet", { onclick: () => dialog.close() }, "Close"));
  const dialog = showDialog(event.page, named(entrant.name), h("div.menu", buttons), close);
}

/**
 * @param {Direction} event
 * @param {Message} entrant
 * @param {Message[]} everybody
 */
export function entrantRow(event, entrant, everybody) {
  const { id, name, club, team, rating, botLevel, penaltyPoints, keptApartIds } = entrant;
  const status = statusOf(entrant);
  const [words, colour] = STATUSES[status] ?? [status, ""];
  const quick = (/** @type {string} */ label, /** @type {string} */ kind, /** @type {string} */ done) => {
    const onclick = () => event.quickly({ [kind]: { entrantId: id } }, `${name} ${done}.`);
    return !event.over && h("button.small", { key: kind, onclick, "aria-label": `${label} ${name}` }, label);
  };
  const apart = keptApartIds.map((/** @type {number} */ other) => everybody.find(({ id }) => id === other)?.name);
  const facts = [
    club,
    team && `Team ${team}`,
    rating !== undefined && `Rated ${rounded(rating)}`,
    botLevel && `Bot, ${botLevel}`,
    penaltyPoints && `Penalty ${rounded(penaltyPoints)}`,
    apart.length && `Kept apart from ${apart.join(", ")}`,
  ].filter(Boolean);
  return h(
    "li.entrant",
    { key: id },
    h("div", h("strong", named(name)), h("small", facts.map((text, index) => [index ? " · " : "", named(text)]))),
    h("span.tag", { class: colour }, words),
    h(
      "div.buttons",
      awaitsClaim(entrant) && !event.over ? copyLink(event.claimAddress(entrant), name) : null,
      status === "NOT_CHECKED_IN" && quick("Check in", "checkIn", "is checked in"),
      status === "PENDING" && quick("Approve", "approve", "is approved"),
      h(
        "button.small",
        { onclick: () => showActs(event, entrant, everybody), "aria-label": `More for ${name}` },
        "More",
      ),
    ),
  );
}
