// Keeps the keyboard's place, and a phone's view, on what can be done next.

let byKeyboard = false;
addEventListener("keydown", () => (byKeyboard = true), true);
addEventListener("pointerdown", () => (byKeyboard = false), true);

const CHOICE = ".choice, .option";

/** On a phone the panel lies over the foot of the page, and scrolling must allow for it. */
export function makeRoom(root) {
  document.documentElement.style.setProperty("--prompt-height", `${root.querySelector(".prompt")?.offsetHeight ?? 0}px`);
}

/** Call after drawing new options. It never takes the focus from something else, such as the chat. */
export function attend(root) {
  const next = root.querySelector(".narrowed .option") ?? root.querySelector(".hinted, .lit") ?? root.querySelector(".asking > .options .option");
  if (!next || document.activeElement.matches("input, select")) return;
  makeRoom(root);
  const lost = document.activeElement.matches("body, main, .board :not(.lit)") || root.querySelector(".narrowed");
  if (byKeyboard && lost) next.focus();
  else if (next.matches(".choice")) (next.closest("[data-together]") ?? next).scrollIntoView({ block: "nearest" });
}

/** The arrow keys go round the options, on the board and in the list. */
export function arrowKeys(event) {
  const by = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
  if (!by || !event.target.matches(CHOICE)) return;
  const all = [...event.currentTarget.querySelectorAll(CHOICE)].filter((node) => !node.closest("details:not([open])"));
  all.at((all.indexOf(event.target) + by) % all.length).focus();
  event.preventDefault();
}
