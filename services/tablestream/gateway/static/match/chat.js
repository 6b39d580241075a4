// What is said at the table.

import { h } from "../kit/dom.js";
import { toldApart } from "../kit/names.js";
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
    const speaker = seat === undefined ? [h("bdi", { "data-spectator": playerId }), " (watching)"] : this.seats.who(seat);
    keepingToEnd(this.#lines, () => this.#lines.append(h("p", h("strong", speaker), " ", named(text))));
    if (this.#lines.children.length > KEPT) this.#lines.firstChild.remove();
    if (seat === undefined) this.#nameSpectators();
  }

  /** A newcomer may look like one who spoke earlier, so the earlier lines are named again too. */
  #nameSpectators() {
    const nodes = [...this.#lines.querySelectorAll("[data-spectator]")];
    const ids = [...new Set(nodes.map((node) => node.dataset.spectator))];
    const names = toldApart(ids.map((id) => this.seats.player(id)));
    for (const node of nodes) {
      const name = names[ids.indexOf(node.dataset.spectator)];
      if (node.textContent !== name) node.textContent = name;
    }
  }
}
