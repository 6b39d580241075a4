// The map: regions with their values and pieces, and the Castillo.

import { s } from "../../kit/dom.js";
import { piece } from "../../kit/marks.js";
import { ABROAD, REGIONS, outline } from "./geography.js";

const CASTILLO = "AREA_CASTILLO";
const PATHS = Object.fromEntries(Object.entries(REGIONS).map(([region, [names]]) => [region, outline(names)]));
const NEIGHBOURS = ABROAD.map(outline);
const WALLS = "M-102 82V-72h14v12h12v-12h14v12h12v-12h14v30h14v-12h14v12h16v-12h14v12h14v-30h14v12h12v-12h14v12h12v-12h14V82z";

const at = (x, y, scale = 1) => ({ transform: `translate(${x} ${y}) scale(${scale})` });
const spread = (index, count, gap) => (index - (count - 1) / 2) * gap;

const crown = () => s("path.crown", { d: "M-19 14l-4-28 13 11 10-17 10 17 13-11-4 28z" });

const grande = (seat) => s("g.grande", s("path.pole", { d: "M-17-21h34v44l-17-8-17 8z" }), s("g", at(0, -4, 0.68), piece(seat, "G")));

const targetOf = (action) => action.destination ?? action.area ?? action.region;

export function map(table) {
  const { view } = table;
  // Its contents could be worked out from the view, but keeping count is part of the game.
  const castillo = { region: CASTILLO, values: infoOf(table, CASTILLO).values, caballeros: [] };
  return s("svg.map", { viewBox: "0 0 900 690", role: "group", "aria-label": "The map", "data-together": true },
    s("path.waves", { d: [[770, 340], [826, 392], [60, 650], [420, 666], [596, 650]].map(([x, y]) => `M${x} ${y}q8-8 16 0t16 0t16 0`).join("") }),
    s("g.coast", [...Object.values(PATHS), ...NEIGHBOURS].map((d) => s("path", { d }))),
    NEIGHBOURS.map((d) => s("path.abroad", { d })),
    [...view.regions, castillo].map((region) => area(table, region)),
    s("g.legend", { "aria-hidden": "true" },
      s("g", at(48, 366, 0.6), crown()), s("text", { x: 68, y: 373 }, "King"),
      s("g", at(48, 402, 0.6), s("path.pole", { d: "M-17-21h34v44l-17-8-17 8z" })), s("text", { x: 68, y: 408 }, "Grande")));
}

const infoOf = ({ catalogue }, area) => catalogue.areas.find((info) => info.area === area);

function area(table, { region, values, caballeros, scoreboard }) {
  const { view, catalogue, question, events } = table;
  const { name } = infoOf(table, region);
  const [, [x, y], colour] = REGIONS[region] ?? [null, [780, 582], "#cfc8bb"];
  const paid = catalogue.paidPlaces.find(({ players }) => players === view.players.length).places;
  const present = caballeros.flatMap((count, seat) => (count ? [{ count, seat }] : []));
  const grandes = view.players.flatMap((player, seat) => (player.grande === region ? [seat] : []));
  const royal = view.king === region;
  const summary = [
    `${name}, worth ${values.slice(0, paid).join(", ")}`,
    royal && "the King is here",
    region === CASTILLO && "its contents are hidden",
    ...grandes.map((seat) => `${table.name(seat)}'s Grande`),
    ...present.map(({ count, seat }) => `${table.name(seat)} has ${count}`),
  ].filter(Boolean).join("; ");
  const attributes = table.offer((action) => targetOf(action) === region, {
    class: [royal && "royal", question.source === region && "source", events.some((event) => targetOf(event) === region) && "touched"],
    role: "img",
    "aria-label": summary,
    "data-area": region,
  });
  const shape = region === CASTILLO ? { d: WALLS, ...at(x, y) } : { d: PATHS[region] };
  const clip = `eg-${region}`;

  return s("g.area", attributes,
    s("title", summary),
    s("clipPath", { id: clip }, s("path", shape)),
    s("path.land", { ...shape, fill: colour }),
    s("g", { "clip-path": `url(#${clip})` }, s("path.rim", shape)),
    s("g", at(x, region === CASTILLO ? y + 18 : y),
      s("text.name", { y: -30 }, name),
      s("g.values", { class: scoreboard && "moved" },
        s("rect", { x: -43, y: -21, width: 86, height: 28, rx: scoreboard ? 3 : 14 }),
        values.map((value, place) => s("text", { x: spread(place, 3, 25), y: 1, class: place >= paid && "unpaid" }, value))),
      region === CASTILLO && s("text.name", { y: 44 }, "?"),
      royal && s("g", at(-67, -6, 0.92), crown()),
      s("g", grandes.map((seat, index) => s("g", at(64 + index * Math.min(24, 40 / grandes.length + 4), -5, 0.86), grande(seat)))),
      s("g", present.map(({ count, seat }, index) =>
        s("g", { ...at(spread(index, present.length, present.length > 4 ? 37 : 43), 35, present.length > 4 ? 0.95 : 1.08), key: seat },
          s("g.stack", { key: count }, piece(seat, count))))),
      view.own?.disk === region &&
        s("g.disk", at(0, 68), s("rect", { x: -56, y: -15, width: 112, height: 28, rx: 14 }), s("text", { y: 6 }, "Your disk"))));
}
