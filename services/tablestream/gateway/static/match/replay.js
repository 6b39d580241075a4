// The slider through a finished match.

import { h } from "../kit/dom.js";

const STEP_MS = 600;

/** `fetchVersion(n)` gives that version's update, and `show(update)` draws it. Returns the slider's `node`, and `seek(n)`. */
export function replaySlider(page, last, fetchVersion, show) {
  const slider = h("input", { type: "range", min: 1, max: last, value: last, "aria-label": "Replay", oninput: () => page.report(load()) });
  const position = h("output", `${last} / ${last}`);
  let [loading, shown] = [false, last];

  // One call at a time, for wherever the slider has got to by then.
  async function load() {
    position.textContent = `${slider.value} / ${last}`;
    if (loading) return;
    loading = true;
    try {
      while (shown !== slider.valueAsNumber) {
        const update = await fetchVersion((shown = slider.valueAsNumber));
        show(update);
      }
    } finally {
      loading = false;
    }
  }

  function move(by) {
    slider.valueAsNumber += by;
    page.report(load());
  }

  const play = h("button.small", { onclick: () => setPlaying(play.textContent === "Play") }, "Play");
  function setPlaying(on) {
    play.textContent = on ? "Pause" : "Play";
    if (on && slider.valueAsNumber === last) move(1 - last);
  }
  page.every(STEP_MS, () => {
    if (play.textContent === "Pause" && !loading) slider.valueAsNumber === last ? setPlaying(false) : move(1);
  });

  const step = (text, label, by) => h("button.small", { "aria-label": label, onclick: () => move(by) }, text);
  const node = h("div.replay", slider, play, step("‹", "One move back", -1), step("›", "One move on", 1), position);
  return { node, seek: (version) => move(version - slider.valueAsNumber) };
}
