// Draws El Grande: the rounds, the map, the players, the cards on offer and the viewer's power cards.

import { h } from "../../kit/dom.js";
import { counted } from "../../kit/words.js";
import { map } from "./map.js";

const cardOf = ({ catalogue }, card) => catalogue.actionCards.find((info) => info.card === card);

export const repeats = ({ kind, left }) => kind === "whereToPlace" && { kind: "placeCaballero", most: left, label: "Place at once" };

export function draw(table) {
  return h("div.elgrande",
    map(table),
    h("div.roster", rounds(table), table.view.players.map((player, seat) => playerPanel(table, player, seat))),
    offer(table),
    table.view.own && hand(table));
}

function rounds({ view, catalogue, match }) {
  const { rounds } = catalogue.lengths.find(({ length }) => length === match.options.length);
  const steps = rounds.map((round) => {
    const scored = catalogue.scoringRounds.includes(round);
    return h("li", {
      class: [round < view.round && "done", scored && "scored"],
      "aria-current": round === view.round && "step",
      title: scored ? `Round ${round}, and then a general scoring` : `Round ${round}`,
    }, round);
  });
  return h("div.rounds", h("span", "Round"), h("ol", steps));
}

function playerPanel(table, player, seat) {
  const { view } = table;
  const figure = (label, value, attributes = {}) => h("div", attributes, h("b", value), h("span", label));
  const fromCourt = (action) => action.kind === "dismissCaballero" && action.owner === seat && !action.region;
  const notes = [
    player.diskSet && "Disk set",
    ...view.vetoes.filter((veto) => veto.seat === seat).map(({ lastRound }) => `Veto to round ${lastRound}`),
    player.actionCard && cardOf(table, player.actionCard).name,
    !player.actionCard && seat === view.startPlayer && "Starts the round",
  ];
  return h(`section.player.seat-${seat}`, { class: table.awaited.some((each) => each.seat === seat) && "awaited" },
    table.heading(seat),
    h("div.figures",
      figure("points", player.score, { class: "score" }),
      figure("court", player.court, table.offer(fromCourt)),
      figure("province", player.province),
      figure("power", player.powerCard ?? "–", { title: `${counted(player.powerCardsHeld, "power card")} in hand` })),
    h("p", notes.filter(Boolean).join(" · ")));
}

function offer(table) {
  const { view } = table;
  const strict = table.match.options.rules === "strict";
  const cards = [1, 2, 3, 4, 5].map((stack) => {
    const inStack = (card) => card && cardOf(table, card).stack === stack;
    const taker = view.players.findIndex((player) => inStack(player.actionCard));
    const card = view.offer.find(inStack) ?? view.players[taker]?.actionCard;
    if (!card) return h("div.action-card.gone", h("header", h("b", stack)));
    const { name, description } = cardOf(table, card);
    const takes = (action) => action.kind === "takeActionCard" && action.card === card;
    return h("div.action-card", table.offer(takes, { class: taker >= 0 && (taker === view.actor ? "in-use" : "gone") }),
      h("header", h("b", { title: strict ? `Place ${counted(stack, "caballero")}` : `Place up to ${counted(stack, "caballero")}` }, stack), h("h3", name)),
      h("p", description),
      h("footer", taker >= 0 ? ["Taken by ", table.who(taker)] : strict ? `Place ${stack}` : `Place up to ${stack}`));
  });
  return h("div.offer", { role: "group", "aria-label": "Action cards", "data-together": true }, cards);
}

function hand(table) {
  const cards = table.catalogue.powerCards.map(({ value, caballeros }) => {
    const held = table.view.own.powerCards.includes(value);
    const attributes = { class: !held && "spent", title: `Power card ${value}${held ? "" : ", spent"}: ${caballeros} to court` };
    return h("div.power-card", table.offer((action) => action.value === value, attributes), h("b", value), h("span", `+${caballeros}`));
  });
  return h("div.powers", { role: "group", "aria-label": "Your power cards", "data-together": true }, h("span", "Your power cards"), cards);
}
