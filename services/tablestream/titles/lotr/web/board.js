// Draws Lord of the Rings: the shared board, the supplies, the hobbits and the viewer's hand.

import { h } from "../../kit/dom.js";
import { capital, counted, spoken } from "../../kit/words.js";
import { icon } from "./icons.js";
import { cardOf, tileOf } from "./lookup.js";
import { moment } from "./moment.js";
import { corruption, events, journey, lines } from "./scenario.js";

export const hasWindows = true;

const TOKENS = ["TOKEN_RING", "TOKEN_HEART", "TOKEN_SUN"];
const SHOWN_TILES = 3;

const is = (kind) => (action) => action.kind === kind;

export function draw(table) {
  return h("div.lotr",
    journey(table),
    corruption(table),
    lines(table),
    events(table),
    supplies(table),
    moment(table),
    h("div.hobbits", table.view.players.map((player, seat) => hobbit(table, player, seat))),
    table.view.own && hand(table));
}

function supplies(table) {
  const { view, catalogue } = table;
  const tile = (kind, state) => {
    const { name, description } = tileOf(table, kind);
    return h("span.tile", { class: state, title: `${capital(name)}: ${description}` }, icon(kind, name));
  };
  const supply = (attributes, symbol, name, note) => h("div.supply", attributes, icon(symbol, ""), h("b", name), h("small", note));
  const foreseen = view.own?.foreseenTiles ?? [];
  const ringNote = view.ringUsed ? "used here" : view.strict ? "must be used" : "once a board";
  const plainCall = (action) => action.kind === "callGandalf" && !action.hope;
  const gandalf = catalogue.gandalfCards.map(({ card, name, description }) => {
    const attributes = { class: !view.gandalfCards.includes(card) && "used", title: capital(description) };
    // For the active player it is the pick; for anybody else with the shields, a call that hopes for it.
    const names = (action) => (action.kind === "useGandalfCard" ? action : action.hope)?.card === card;
    return h("span.spell", table.offer(names, attributes), name);
  });
  return h("section.supplies",
    h("div.piles",
      supply(table.offer(is("turnUpTile")), "sundial", "Tiles", view.inScenario ? `${view.tilesLeft} left` : "none yet"),
      h("div.tiles", { role: "group", "aria-label": "The latest tiles" }, view.turnedTiles.slice(-SHOWN_TILES).map((kind) => tile(kind))),
      supply(table.offer(is("drawCards")), "card", "Deck", counted(view.deckSize, "card")),
      supply(table.offer(is("putOnRing"), { class: view.ringUsed && "used" }), "ring", "The Ring", ringNote)),
    h("div.gandalf", supply(table.offer(plainCall, { title: "To say what you hope for, choose one of his cards." }), "hat", "Gandalf", counted(catalogue.gandalfPrice, "shield")), h("div", gandalf)),
    foreseen.length > 0 && h("div.tiles.foreseen", h("small", "You foresee"), foreseen.map((kind) => tile(kind))));
}

function hobbit(table, player, seat) {
  const { view, catalogue } = table;
  const { name, description } = catalogue.hobbits[seat];
  const own = seat === table.seat;
  const tokens = TOKENS.map((token) => {
    const count = player.tokens.filter((each) => each === token).length;
    const label = counted(count, `${spoken(token, "TOKEN_").toLowerCase()} token`);
    const attributes = table.offer((action) => own && action.token === token, { class: !count && "lacking", title: label });
    return h("span", attributes, icon(token, label), count > 1 && count);
  });
  const known = player.knownCards.map((card) => cardOf(table, card).name).join(", ");
  return h("section.hobbit", { class: [!player.alive && "out", seat === view.active && "active"] },
    table.heading(seat),
    h("h3", name, player.alive ? seat === view.ringBearer && h("span.bearing", icon("ring", ""), "Ring-bearer") : h("small", "is out")),
    h("p", { title: capital(description) }, capital(description)),
    h("div.holdings",
      h("span", { title: known ? `Known to hold ${known}` : "Cards" }, icon("card", "Cards"), player.handSize),
      h("span", table.offer((action) => own && action.kind === "pledgeShields", { title: "Shields" }), icon("shield", "Shields"), player.shields),
      h("span.gap"),
      tokens));
}

function hand(table) {
  const { hand } = table.view.own;
  const cards = [...new Set(hand)].map((card) => {
    const { name, colour, symbol, symbolCount, description } = cardOf(table, card);
    const copies = hand.filter((each) => each === card).length;
    const shade = spoken(colour, "COLOUR_");
    // Throwing a card away is always open, and stays in the list so that it is never done by accident.
    const uses = (action) => action.card === card && action.kind !== "discardCard";
    return h(`div.hand-card.${shade.toLowerCase()}`, table.offer(uses, { key: card, title: capital(description) || null }),
      h("small", shade, copies > 1 && h("b", `×${copies}`)),
      symbol ? h("div", Array.from({ length: symbolCount }, () => icon(symbol))) : h("p", capital(description)),
      h("b", name.replace(/^(white|grey) /, "")));
  });
  return h("div.hand", { role: "group", "aria-label": "Your hand", "data-together": true }, cards.length ? cards : h("small", "You have no cards."));
}
