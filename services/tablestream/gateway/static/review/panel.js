// A finished match's review, above its board: the chart, and one seat's costliest choices.

import { h, patch } from "../kit/dom.js";
import { explain } from "../session.js";
import { REVIEWS } from "../transport.js";
import { chart, outOfHundred, pointAt } from "./chart.js";
import { playOn } from "./fork.js";

export class ReviewPanel {
  #heading = h("h2", { id: "review-heading", tabindex: -1 }, "Review");
  #status = h("p.note", { role: "status" });
  #body = h("div.review-body");
  #node = h(
    "section.review",
    { "aria-labelledby": "review-heading" },
    h("header", this.#heading, this.#status),
    this.#body,
  );
  /** @type {import("./chart.js").Review | null} */
  #review = null;
  #asking = false;
  #version = Infinity;
  #width = 0;

  /**
   * @param {object} parts
   * @param {import("../page.js").Page} parts.page
   * @param {import("./fork.js").Match} parts.match
   * @param {import("../match/seats.js").Seats} parts.seats
   * @param {number | undefined} parts.viewer
   * @param {(version: number) => void} parts.seek Moves the replay.
   */
  constructor({ page, match, seats, viewer, seek }) {
    this.page = page;
    this.match = match;
    this.seats = seats;
    this.seat = viewer ?? 0;
    this.seek = seek;
  }

  /** A review costs the server seconds, so it is asked for only by this. */
  button() {
    return h("button.small", { onclick: () => this.#open() }, "Review");
  }

  /**
   * Follows the replay.
   * @param {number} version
   */
  note(version) {
    this.#version = version;
    this.#draw();
  }

  async #open() {
    this.page.root.prepend(this.#node);
    this.#heading.focus();
    if (this.#review || this.#asking) return;
    this.#asking = true;
    this.#status.textContent = "Asking for the review…";
    const request = { title: this.match.title, matchId: this.match.id };
    try {
      for await (const { started, progress, review } of this.page.follow(REVIEWS, "WatchReview", request)) {
        if (review) return this.#accept(review);
        const status = started ? "Going through the match…" : "Waiting for its turn…";
        if (this.#status.textContent !== status) this.#status.textContent = status;
        patch(this.#body, h("progress", { "aria-label": "The review's progress", value: started && progress }));
      }
    } catch (error) {
      this.#status.textContent = explain(error);
      patch(this.#body);
    } finally {
      this.#asking = false;
    }
  }

  /** @param {import("./chart.js").Review} review */
  #accept(review) {
    this.#review = review;
    this.#status.textContent = review.cutShort
      ? "The review reached its time limit, so some choices weren't judged."
      : "Each seat's prospects, from 0 to 100, judged only on what it knew.";
    this.#draw();
    new ResizeObserver(([{ contentRect }]) => {
      this.#width = Math.floor(contentRect.width);
      this.#draw();
    }).observe(this.#body.querySelector(".plot"));
  }

  #draw() {
    const review = this.#review;
    if (!review) return;
    const { page, match, seats, seat } = this;
    const last = review.versions[review.versions.length - 1];
    const version = Math.min(this.#version, last);
    const seek = (/** @type {number} */ to) => (this.note(to), this.seek(to));
    const name = (/** @type {number} */ each) => seats.name(each);
    const choose = (/** @type {number} */ each) => () => {
      this.seat = each;
      this.#draw();
    };
    const { mistakes, choices } = review.seats[seat];
    patch(
      this.#body,
      h(
        "div.over-time",
        h("div.plot", this.#width > 0 && chart({ review, width: this.#width, seat, version, name, seek })),
        h(
          "div.seat-keys",
          { role: "group", "aria-label": "Whose choices to show" },
          review.seats.map(({ prospects }, each) =>
            h(
              "button.small",
              { "aria-pressed": String(each === seat), onclick: choose(each) },
              seats.who(each),
              " ",
              h("span.value", outOfHundred(prospects[pointAt(review, version)])),
            )
          ),
        ),
        version === last ? h("p.note", "Pick a move on the chart to see it, or to play on from there.") : h(
          "button.small",
          { onclick: page.action(() => playOn(page, match, seat, version)) },
          `Play on from move ${version} as ${name(seat)}`,
        ),
      ),
      h(
        "div.costliest",
        h("h3", `Costliest choices of ${name(seat)}`),
        mistakes.length
          ? h("ol", mistakes.map((mistake, rank) => this.#mistake(mistake, rank, version, seek)))
          : h("p.note", choices ? "No choice was clearly worse than another." : "This seat made no choice of its own."),
      ),
    );
  }

  /**
   * @param {import("./fork.js").Mistake} mistake
   * @param {number} rank
   * @param {number} shown The version that the replay is at.
   * @param {(version: number) => void} seek
   */
  #mistake(mistake, rank, shown, seek) {
    const { page, match, seats, seat } = this;
    const { version, played, better, reason, cost } = mistake;
    const show = () => {
      seek(version);
      page.root.querySelector(".board").scrollIntoView({ block: "nearest" });
    };
    const tryIt = page.action(() => playOn(page, match, seat, version, mistake));
    return h(
      "li",
      { "aria-current": version === shown && "step" },
      h("span.numeral", { "aria-hidden": "true" }, rank + 1),
      h(
        "div",
        h("p", h("strong", `Move ${version} cost ${outOfHundred(cost)}.`), ` Played: ${seats.plain(played.label)}.`),
        h("p", h("strong", `Better: ${seats.plain(better.label)}.`), " ", seats.plain(reason)),
      ),
      h(
        "div.buttons",
        h("button.small", { "aria-label": `Show move ${version}`, onclick: show }, "Show"),
        h("button.small.primary", { "aria-label": `Try it from move ${version}`, onclick: tryIt }, "Try it"),
      ),
    );
  }
}
