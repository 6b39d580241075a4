// A seat's mark: a shape as well as a colour, so that nobody needs to tell colours apart.

import { s } from "./dom.js";

const SHAPES = [
  ["circle", "M-17 0a17 17 0 1 0 34 0a17 17 0 1 0-34 0z"],
  ["square", "M-15-15h30v30h-30z"],
  ["diamond", "M0-20l20 20-20 20-20-20z"],
  ["triangle", "M0-23l21 37h-42z"],
  ["cross", "M-10-18h20v8h8v20h-8v8h-20v-8h-8v-20h8z"],
];

/** For use inside an SVG: about 40 units across, centred on 0,0, with a short text on it. */
export function piece(seat, text = "") {
  const kind = seat % SHAPES.length;
  return s(
    `g.piece.seat-${kind}`,
    s("path", { d: SHAPES[kind][1] }),
    text !== "" && s("text", { y: 7, class: String(text).length > 1 && "long" }, text),
  );
}

/** For use in a line of text. */
export function mark(seat, text = "") {
  const label = SHAPES[seat % SHAPES.length][0];
  return s("svg.mark", { viewBox: "-23 -24 46 46", "aria-hidden": "true", "data-shape": label }, piece(seat, text));
}
