// The journey, the corruption line, and the current board with its lines and events.

import { h } from "../../kit/dom.js";
import { mark } from "../../kit/marks.js";
import { capital, spoken } from "../../kit/words.js";
import { icon } from "./icons.js";
import { JOURNEY, boardOf, cardOf, challengeOf, havenOf, hobbitName } from "./lookup.js";

export function journey(table) {
  const here = JOURNEY.indexOf(table.view.location);
  const stops = JOURNEY.map((location, index) =>
    h("li", { class: index < here && "done", "aria-current": index === here && "step" },
      h("span", (boardOf(table, location) ?? havenOf(table, location)).name)));
  return h("div.journey", h("ol", stops), h("p", "Score ", h("b", table.view.score)));
}

export function corruption(table) {
  const { players, sauron, ringBearer } = table.view;
  const spaces = Array.from({ length: table.catalogue.lastCorruptionSpace + 1 }, (_, space) => {
    const here = players.flatMap((player, seat) => (player.alive && player.position === space ? [seat] : []));
    return h("li", { class: space >= sauron && "fallen", role: "none" },
      h("small", space),
      h("div", here.map((seat) => h("span", { class: seat === ringBearer && "bearer", title: hobbitName(table, seat) }, mark(seat))),
        space === sauron && icon("eye", "Sauron")));
  });
  const places = players.flatMap((player, seat) => (player.alive ? [`${hobbitName(table, seat)} on ${player.position}`] : []));
  return h("ol.corruption", { role: "img", "aria-label": `Corruption line: ${places.join(", ")}; Sauron on ${sauron}` }, spaces);
}

/** The board being played, or in a safe haven the one that comes next. */
function shownBoard(table) {
  return JOURNEY.slice(JOURNEY.indexOf(table.view.location)).map((location) => boardOf(table, location)).find(Boolean);
}

export function lines(table) {
  const board = shownBoard(table);
  const ahead = board.location !== table.view.location;
  const longest = Math.max(...board.lines.map(({ spaces }) => spaces.length));
  const rows = board.lines.map(({ line, spaces }) => {
    const reached = ahead ? 0 : (table.view.markers.find((marker) => marker.line === line)?.space ?? 0);
    const name = spoken(line, "SYMBOL_");
    const marker = h("li.marker", icon(line, "The marker"));
    const cells = spaces.map(({ kind, card }, index) => {
      const lost = card && !table.view.unclaimedCards.includes(card);
      const label = card ? cardOf(table, card).name : spoken(kind, "SPACE_KIND_");
      return index + 1 === reached ? marker : h("li", { class: (index < reached || lost) && "passed", title: label }, icon(kind, label));
    });
    // A card is chosen first, and then its line.
    const moves = (action) => action.line === line && (action.kind !== "playCard" || table.narrowed);
    return h("div.line", table.offer(moves),
      h("div", icon(line, ""), h("b", name), h("small", line === board.mainLine ? "main · " : "", `${reached}/${spaces.length}`)),
      h("ol", reached ? h("li.start") : marker, cells, Array.from({ length: longest - spaces.length }, () => h("li.none"))));
  });
  return h("section.tracks", { class: ahead && "ahead", "data-together": true }, h("h3", ahead ? `Next: ${board.name}` : board.name), rows);
}

export function events(table) {
  const { view, match } = table;
  const haven = havenOf(table, view.location);
  const item = ({ name, description }, state) => h("li", { class: state }, h("b", name), h("span", `${capital(description)}.`));
  if (haven) {
    const steps = haven.steps.filter(({ option }) => !option || match.options[option] === "on");
    return h("section.events", h("h3", `${haven.name}, a safe haven`), h("ol", steps.map((step) => item(step, ""))));
  }
  const paying = (challenge) => view.agenda.some(({ payment }) => payment?.challenge === challenge);
  const state = (challenge, index) => (paying(challenge) ? "now" : index < view.eventsPassed ? "past" : index === view.eventsPassed && "next");
  return h("section.events", h("h3", "Events"),
    h("ol", boardOf(table, view.location).events.map((challenge, index) => item(challengeOf(table, challenge), state(challenge, index)))));
}
