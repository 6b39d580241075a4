// What is said at the table.

import { h } from "../kit/dom.js";
import { named } from "../kit/widgets.js";
import { keepingToEnd } from "./log.js";

const KEPT = 200;

export class Chat {
  #heard = new Set();
  #lines = h("div.lines", { role: "log", tabindex: 0, "aria-label": "Chat" });

  /** `say(text)` sends a message. */
  constructor(page, seats, say) {
    const input = h("input", { "aria-label": "Say something", placeholder: "Say something", maxlength: 500, autocomplete: "off" });
    const onsubmit = (event) => {
      event.preventDefault();
      const text = input.value.trim();
      input.value = "";
      if (text) page.report(say(text).catch((error) => ((input.value ||= text), Promise.reject(error))));
    };
    this.seats = seats;
    this.form = h("form.inline", { onsubmit }, input, h("button", "Send"));
    this.node = h("section.chat", this.#lines, this.form);
  }

  async add({ id, playerId, seat, text }) {
    if (this.#heard.has(id)) return;
    this.#heard.add(id);
    await this.seats.learn([playerId]);
    const speaker = seat === undefined ? [named(this.seats.playerName(playerId)), " (watching)"] : this.seats.who(seat);
    keepingToEnd(this.#lines, () => this.#lines.append(h("p", h("strong", speaker), " ", named(text))));
    if (this.#lines.children.length > KEPT) this.#lines.firstChild.remove();
  }
}
