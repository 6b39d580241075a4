// What has happened, in sentences.

import { h } from "../kit/dom.js";
import { timeLeft } from "../kit/words.js";
import { unwrap } from "./choices.js";

const LEFT = { OCCUPANCY_RESIGNED: "resigns", OCCUPANCY_TIMED_OUT: "has run out of time too often", OCCUPANCY_RELIEVED: "is relieved" };

// In seconds. While a server is overloaded, every move comes with a short one.
const SHORTEST_OUTAGE_TOLD = 5;

const MATCH_EVENTS = {
  timedOut: ({ seat, strike }) => strike && `{${seat}} is out of time, so default moves finish the turn.`,
  occupancyChanged: ({ seat, occupancy }, { clock }) => {
    const why = occupancy === "OCCUPANCY_TIMED_OUT" && !clock?.allowance ? "has been silent for too long" : LEFT[occupancy];
    return why ? `{${seat}} ${why}, and a bot takes the seat.` : `{${seat}} takes the seat back.`;
  },
  moveUndone: ({ seat }) => `{${seat}} takes a move back.`,
  firstHintTaken: ({ seat }) => `{${seat}} is playing with hints.`,
  matchPaused: () => "The match is paused.",
  matchResumed: () => "The match goes on.",
  clockExtended: ({ seat, duration, outage }) =>
    (!outage || parseFloat(duration) >= SHORTEST_OUTAGE_TOLD) &&
    `${seat === undefined ? "Everybody" : `{${seat}}`} gets ${timeLeft(parseFloat(duration))} more${outage ? ", as the server was away" : ""}.`,
  matchRestored: () => "The match was brought back from a backup.",
};

/** Keeps a list scrolled to its end while `change` adds to it, unless the reader has scrolled up. */
export function keepingToEnd(list, change, always = false) {
  const atEnd = always || list.scrollHeight - list.scrollTop - list.clientHeight < 40;
  change();
  if (atEnd) list.scrollTop = list.scrollHeight;
}

export class Log {
  #lines = [];
  #seats;
  node = h("div.lines", { role: "log", tabindex: 0, "aria-label": "What has happened" });

  constructor(seats) {
    this.#seats = seats;
    // The panel above grows and shrinks with each question.
    new ResizeObserver(() => (this.node.scrollTop = this.node.scrollHeight)).observe(this.node);
  }

  add(updates) {
    keepingToEnd(this.node, () => {
      for (const { version, sentences, matchEvents, seat, autoAnsweredSeat } of updates) {
        const events = matchEvents.map(unwrap);
        this.#forgetAfter(events.find(({ kind }) => kind === "moveUndone")?.toVersion ?? version - 1);
        const answered = seat !== undefined && seat === autoAnsweredSeat && "A question is answered for you.";
        for (const text of [...events.map((event) => MATCH_EVENTS[event.kind]?.(event, this.#seats.match)), answered, ...sentences].filter(Boolean)) {
          this.#lines.push({ version, text, node: this.node.appendChild(h("p", this.#seats.tell(text))) });
        }
      }
    });
  }

  get latest() {
    return this.#lines.at(-1)?.text;
  }

  showUpTo(last) {
    keepingToEnd(this.node, () => this.#lines.forEach(({ version, node }) => (node.hidden = version > last)), true);
  }

  #forgetAfter(version) {
    while (this.#lines.at(-1)?.version > version) this.#lines.pop().node.remove();
  }
}
