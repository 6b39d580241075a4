// What is being settled just now: a payment with its pledges, a window, or an ordinary step.

import { h } from "../../kit/dom.js";
import { capital, counted, spoken } from "../../kit/words.js";
import { icon } from "./icons.js";
import { boardOf, cardOf, challengeOf, faceOf, gandalfCardOf, hobbitName, tileOf } from "./lookup.js";

const told = ({ name, description }) => [capital(name), `${capital(description)}.`];
const rolled = (table, seat, face) => `${hobbitName(table, seat)} has rolled ${faceOf(table, face).name}`;

// For each frame that the game can wait at: its icon, a heading, and perhaps a sentence.
const FRAMES = {
  tilePhase: (table, { seat }) => ["sundial", `${hobbitName(table, seat)} turns up a tile`, "Tiles are turned up until one moves a line."],
  cardPhase: (table, { seat, firstColour }) => [
    "card", `${hobbitName(table, seat)} plays ${firstColour ? "a second card" : "cards"}`,
    firstColour ? "Or ends the turn." : "Up to one white and one grey card; or else draws 2, or heals 1.",
  ],
  lineChoice: (table, { seat, steps, byRing }) => [
    "travel", `${hobbitName(table, seat)} chooses a line`,
    byRing && table.view.strict ? `It moves ${counted(steps, "space")}, and the space that it lands on counts.` : `It moves ${counted(steps, "space")}.`,
  ],
  rest: (table, { seat }) => ["heal", `${hobbitName(table, seat)} rests`, "Draws 2 cards, or heals 1."],
  gift: (table, { seat }) => ["card", `${hobbitName(table, seat)} may pass a card`, "It goes face down."],
  sharing: (table, { seat }) =>
    ["card", `${hobbitName(table, seat)} shares out cards`, table.view.cardsToShare.map((card) => cardOf(table, card).name).join(", ")],
  gandalfPick: (table, { caller }) => ["hat", `${hobbitName(table, caller)} has called Gandalf`, "The active player picks his card."],
  tileOrdering: (table, { seat }) => ["hat", `${hobbitName(table, seat)} has Foresight`, "The coming tiles go back in any order."],
  pendingTile: (table, { tile }) => [tile, `The ${tileOf(table, tile).name} tile is up`, told(tileOf(table, tile))[1]],
  lull: () => ["sundial", "Play is about to go on"],
  pendingEvent: (table) => {
    const [name, terms] = told(challengeOf(table, boardOf(table, table.view.location).events[table.view.eventsPassed]));
    return ["sundial", `About to happen: ${name}`, terms];
  },
  pendingRoll: (table, { seat, forRing }) => ["die", `${hobbitName(table, seat)} is about to roll`, forRing && "The roll decides how far the Ring moves a line."],
  rollResult: (table, { seat, face }) => ["die", rolled(table, seat, face)],
  tokenCheck: () => ["heart", "Life tokens are about to be counted", "Each missing kind is a step towards Sauron."],
  rescue: (table, { seat }) => ["eye", `${hobbitName(table, seat)} can't pay, and is about to be out`],
  payment: (table, { challenge }) => ["shield", ...told(challengeOf(table, challenge))],
};

const WITHIN_PAYMENT = ["payment", "rescue", "gandalfPick"];

export function moment(table) {
  const { agenda, outcome } = table.view;
  const [kind, frame] = Object.entries(agenda.at(-1) ?? {})[0] ?? [];
  const ending = outcome && [outcome === "ENDING_RING_DESTROYED" ? "ring" : "eye", spoken(outcome, "ENDING_")];
  const [symbol, heading, sentence] = ending || (FRAMES[kind]?.(table, frame) ?? ["sundial", "The journey goes on"]);
  const payment = WITHIN_PAYMENT.includes(kind) && agenda.findLast((each) => each.payment)?.payment;
  const row = (label, ...content) => h("p", h("small", label), content);
  const inOrder = (seats, between) => seats.map((seat, index) => [index ? between : "", table.who(seat)]);
  return h("section.moment", { class: (payment || frame?.waiting?.length > 0) && !outcome && "tense" },
    icon(symbol, ""),
    h("div", h("h3", heading), h("p", sentence)),
    !outcome && h("div.terms",
      frame?.hope && row("Hoping for", hope(table, frame.hope)),
      payment && row("Still owed", cost(table, payment.owed)),
      payment && table.view.pledges.length > 0 && row("Pledged", table.view.pledges.map((each) => pledge(table, each))),
      frame?.waiting?.length ? row("May step in", inOrder(frame.waiting, ", ")) : payment && row(payment.secondRound ? "Last round" : "Asked", inOrder(payment.seats, " › "))));
}

/** What the caller hopes for, which the active player can grant with one click. */
function hope(table, hoped) {
  const grants = (action) => action.kind === "useGandalfCard" && ["card", "beneficiary", "line"].every((field) => action[field] === hoped[field]);
  return h("span.spell", table.offer(grants), pick(table, hoped));
}

function pick(table, { card, beneficiary, line }) {
  const { name } = gandalfCardOf(table, card);
  if (beneficiary !== undefined) return `${name} for ${hobbitName(table, beneficiary)}`;
  return line ? `${name} on the ${spoken(line, "SYMBOL_")} line` : name;
}

function cost(table, { symbols, cards, card, tokens, anyTokens, shields, corruption, rolls }) {
  const words = [
    card && cardOf(table, card).name, cards && counted(cards, "card"), anyTokens && counted(anyTokens, "life token"),
    shields && counted(shields, "shield"), corruption && `${counted(corruption, "step")} towards Sauron`, rolls && counted(rolls, "roll"),
  ];
  return [[...symbols, ...tokens].map((each) => icon(each)), h("b", words.filter(Boolean).join(", "))];
}

function pledge(table, { seat, card, symbols, token, shields }) {
  const what = card ? cardOf(table, card).name : token ? icon(token) : counted(shields, "shield");
  return h("span.pledge", table.who(seat), ": ", what, symbols.map((symbol) => icon(symbol)));
}
