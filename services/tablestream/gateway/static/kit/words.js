// Numbers, times and the API's names, as people read them.

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** `spoken("TABLE_STATE_OPEN", "TABLE_STATE_")` is "Open", and `spoken("start_player")` is "Start player". */
export const spoken = (name, prefix = "") => capital(name.slice(prefix.length).replaceAll("_", " ").toLowerCase());

export const rounded = (number) => String(Math.round(number * 100) / 100);

export const ordinal = (number) =>
  number + ({ one: "st", two: "nd", few: "rd" }[new Intl.PluralRules("en", { type: "ordinal" }).select(number)] ?? "th");

export const when = (time) => new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

/** A clock's face: "1:05", or "3 h 20 min". */
export function timeLeft(seconds) {
  const whole = Math.max(0, Math.ceil(seconds));
  const [days, hours, minutes] = [whole / 86_400, (whole / 3600) % 24, (whole / 60) % 60].map(Math.floor);
  if (days) return `${days} d ${hours} h`;
  return hours ? `${hours} h ${minutes} min` : `${minutes}:${String(whole % 60).padStart(2, "0")}`;
}

export const clockWords = (clock) => (clock?.allowance ? `${timeLeft(parseFloat(clock.allowance))} a turn` : "No clock");

/** The options that differ from the title's defaults, or that divide its rankings. */
export const optionWords = (title, options) =>
  (title?.options ?? [])
    .filter(({ name, defaultChoice, ranksApart }) => options[name] && (ranksApart || options[name] !== defaultChoice))
    .map(({ name }) => `${spoken(name)}: ${options[name]}`);

/** An AI level's name for people. `server` is the answer of `ListTitles`. */
export const levelName = (server, level) => server.levels.find(({ id }) => id === level)?.name ?? level;

/** The levels of some seats' bots, each once; or false if there are none. */
export function levelWords(server, levels) {
  const names = [...new Set(levels.filter(Boolean))].map((level) => levelName(server, level));
  return names.length > 0 && `Bots: ${names.join(", ")}`;
}
