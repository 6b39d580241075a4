// Tells apart the names at one table.

/**
 * @typedef {object} Name
 * @property {string} name
 * @property {string} [key] The server's `lookAlikeKey`, where there is one.
 * @property {boolean} [bot] Nobody chose this name.
 */

/** @param {string} text */
const drawn = (text) =>
  text.normalize("NFKC").replace(/\p{Default_Ignorable_Code_Point}/gu, "").replace(/[\s\u2800]+/g, " ").trim();

/**
 * Returns a different text for each name: those that look alike get their position, from 1. An empty name stays empty.
 * @param {Name[]} names
 */
export function toldApart(names) {
  const texts = names.map(({ name }) => drawn(name));
  const byText = repeated(texts);
  const byKey = repeated(names.map(({ key }) => key ?? ""));
  const numbered = names.map((_, index) => byText[index] || byKey[index]);
  // No key says that "Ana l" looks like the "Ana 1" that is made here, so whatever ends that way is numbered too.
  if (names.some(({ bot }, index) => numbered[index] && !bot)) {
    texts.forEach((text, index) => (numbered[index] ||= / \S$/u.test(text)));
  }
  while (true) {
    const made = new Set(texts.flatMap((text, index) => (numbered[index] ? [`${text} ${index + 1}`] : [])));
    const imitator = texts.findIndex((text, index) => !numbered[index] && made.has(text));
    if (imitator < 0) return names.map(({ name }, index) => (numbered[index] ? `${name} ${index + 1}` : name));
    numbered[imitator] = true;
  }
}

/** @param {string[]} values */
function repeated(values) {
  return values.map((value) => value !== "" && values.indexOf(value) !== values.lastIndexOf(value));
}
