// A series' schedule: the common kinds of cron expression, as words and as a form.

import { h } from "../kit/dom.js";
import { ordinal } from "../kit/words.js";
import { choiceField, numberField, textField, zoneField } from "../organise/fields.js";

const DAYS = Object.fromEntries(
  ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
    .map((day) => [day.slice(0, 3).toUpperCase(), day]),
);
const WEEKS = ["first", "second", "third", "fourth"];
const KINDS = [
  ["", "I start each one myself"],
  ["daily", "Every day"],
  ["weekly", "Every week"],
  ["weekday", "Every month, on a weekday"],
  ["date", "Every month, on a date"],
  ["cron", "By a cron expression"],
];

/** @param {string} schedule */
function parse(schedule) {
  const usual = { kind: schedule ? "cron" : "", time: "19:00", day: "TUE", week: "1", date: 1 };
  const found = /^(\d\d?) (\d\d?) (?:\* \* (?:\*|([A-Z]{3})(?:#([1-4]))?)|(\d\d?) \* \*)$/.exec(schedule.toUpperCase());
  if (!found || Number(found[5]) > 28) return usual;
  const [, minute, hour, day, week, date] = found;
  return {
    kind: date ? "date" : week ? "weekday" : day ? "weekly" : "daily",
    time: `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}`,
    day: day ?? usual.day,
    week: week ?? usual.week,
    date: Number(date ?? usual.date),
  };
}

/**
 * "Every Tuesday at 19:30, Europe/Berlin time".
 * @param {import("../organise/fields.js").Message} series
 */
export function scheduleWords({ schedule, timeZone }) {
  const { kind, time, day, week, date } = parse(schedule);
  if (!kind) return "Started by the organiser";
  const words = {
    daily: `Every day at ${time}`,
    weekly: `Every ${DAYS[day]} at ${time}`,
    weekday: `The ${WEEKS[Number(week) - 1]} ${DAYS[day]} of each month at ${time}`,
    date: `The ${ordinal(date)} of each month at ${time}`,
  }[kind];
  return `${words ?? `On the schedule ${schedule}`}, ${timeZone.replaceAll("_", " ")} time`;
}

/** @param {string} [timeZone] */
export function scheduleForm(schedule = "", timeZone) {
  const given = parse(schedule);
  const kind = choiceField("Repeats", KINDS, given.kind);
  const week = choiceField("Week of the month", WEEKS.map((name, index) => [index + 1, `The ${name}`]), given.week);
  const day = choiceField("Weekday", Object.entries(DAYS), given.day);
  const date = numberField("Day of the month", given.date, { min: 1, max: 28, required: true });
  const time = textField("Time of day", given.time, { type: "time", required: true });
  const example = { placeholder: "30 19 * * TUE,THU", required: true };
  const cron = textField("Cron expression", schedule, example, "Minute, hour, day, month and weekday.");
  const zone = zoneField(timeZone);
  const parts = [week, day, date, time, cron];

  function fit() {
    const used = { daily: [time], weekly: [day, time], weekday: [week, day, time], date: [date, time], cron: [cron] };
    for (const part of parts) {
      const shown = Object.entries(used).some(([name, fields]) =>
        name === kind.read() && fields.some((each) => each === part)
      );
      part.node.hidden = part.input.disabled = !shown;
    }
  }

  function expression() {
    const [hour, minute] = time.read().split(":").map(Number);
    const days = {
      daily: "* * *",
      weekly: `* * ${day.read()}`,
      weekday: `* * ${day.read()}#${week.read()}`,
      date: `${date.read()} * *`,
    }[kind.read()];
    return days ? `${minute} ${hour} ${days}` : kind.read() && cron.read();
  }

  kind.input.onchange = fit;
  fit();
  return {
    node: h("div.stack", h("div.fields", kind.node, zone.node), h("div.fields.many", parts.map(({ node }) => node))),
    read: () => ({ schedule: expression(), timeZone: zone.read() }),
  };
}
