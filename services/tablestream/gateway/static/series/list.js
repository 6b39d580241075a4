// The list of series.

import { h } from "../kit/dom.js";
import { empty, link, named } from "../kit/widgets.js";
import { paged } from "../pages/paging.js";
import { SERIES } from "../transport.js";
import { outline } from "./parts.js";

/** @typedef {import("./parts.js").Message} Message */

/** @param {import("../page.js").Page} page */
export async function show(page) {
  const row = (/** @type {Message} */ series) =>
    h(
      "li",
      h("div", h("strong", named(series.name)), outline(page, series)),
      h("a.button", { href: link("series", series.id), "aria-label": `Open ${series.name}` }, "Open"),
    );
  /**
   * @param {Message[]} all
   * @param {Node} more
   */
  const draw = (all, more) =>
    page.show(
      h(
        "header.inline",
        h("h1", "Series and leagues"),
        h("a.button", { href: "#/series/new" }, "New series or league"),
      ),
      h("section.panel", all.length ? h("ul.rows", all.map(row)) : empty("There are none yet."), more),
    );
  page.name("Series and leagues");
  await paged(page, [SERIES, "ListSeries", {}], "series", draw);
}
