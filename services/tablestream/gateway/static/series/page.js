// Shows the page of a series that the address names.

import { load } from "../start.js";

/**
 * @param {import("../page.js").Page} page
 * @param {string[]} parts `[]`, `["new"]`, or a series' id and then `organise`, `edit`, `claim` and a code, or a season.
 */
export async function show(page, ...parts) {
  const [id, what = "", code = ""] = parts;
  page.root.classList.add("series");
  if (!id) return (await load("./series/list.js")).show(page);
  if (id === "new" || what === "edit") return (await load("./series/plan_form.js")).show(page, id === "new" ? "" : id);
  if (what === "organise") return (await load("./series/organise.js")).show(page, id);
  const { show } = await load("./series/season.js");
  return what === "claim" ? show(page, id, 0, code) : show(page, id, Number.parseInt(what) || 0, "");
}
