// What the pages that open tables have in common.

import { field, link, select } from "../kit/widgets.js";
import { capital, spoken } from "../kit/words.js";

export const BOT_PACE = "0.700s";

/** No clock, and time to read a window's question. */
export const UNHURRIED = { window: "120s" };

export const NO_CLOCK_NOTE = "With no clock, the others can have a bot take over a seat that stays silent (for a day, by default).";

export const usualSeats = (title) => Math.min(Math.max(title.minSeats, 4), title.maxSeats);

export const range = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index);

export const optionFields = (title) =>
  title.options.map(({ name, choices, defaultChoice, description }) =>
    field(spoken(name), select(`option:${name}`, choices.map((choice) => [choice, capital(choice)]), defaultChoice), description));

export const chosenOptions = (title, form) =>
  Object.fromEntries(title.options.map(({ name }) => [name, form.get(`option:${name}`)]));

export function goToTable(page, table, options) {
  page.go(table.matchId ? link("match", table.title, table.matchId) : link("table", table.id), options);
}
