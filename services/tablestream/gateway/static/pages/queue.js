// Asks the queue for a match, and waits for it. The ticket's id is in the address, so a reload keeps the place.

import { h } from "../kit/dom.js";
import { mark } from "../kit/marks.js";
import { field, link, select, tags } from "../kit/widgets.js";
import { capital, clockWords, optionWords } from "../kit/words.js";
import { asPlayer, nameField } from "../session.js";
import { MATCHMAKING, requestId } from "../transport.js";
import { chosenOptions, optionFields, range } from "./table_settings.js";

export async function show(page, titleId, ticketId) {
  const title = page.title(titleId);
  page.name(`Find players for ${title.name}`);
  await (ticketId ? wait(page, title, ticketId) : ask(page, title));
}

async function ask(page, title) {
  const { clockClasses, defaultClockClass } = await page.call(MATCHMAKING, "ListClockClasses");
  const clocks = clockClasses.map(({ id, clock }) => [id, `${capital(id)}: ${clockWords(clock)}`]);
  const join = page.action(async (event) => {
    const form = new FormData(event.target);
    const request = {
      title: title.id,
      seatCounts: form.get("seats") ? [Number(form.get("seats"))] : [],
      clockClass: form.get("clock"),
      options: chosenOptions(title, form),
      rated: form.has("rated"),
      allowBots: form.has("bots"),
      requestId: requestId(),
    };
    try {
      const { ticket } = await asPlayer(() => page.call(MATCHMAKING, "CreateTicket", request));
      page.go(link("queue", title.id, ticket.id));
    } catch (error) {
      if (error.reason !== "ALREADY_QUEUED") throw error;
      page.go(link("queue", title.id, error.metadata.ticket_id));
    }
  });
  // Somebody who can wait a day for players seldom wants bots after half a minute.
  const onchange = ({ target }) => (target.form.bots.checked = !clockClasses.find(({ id }) => id === target.value).slow);
  page.show(
    h("form.panel.narrow", { onsubmit: join },
      h("h1", `Find players for ${title.name}`),
      h("p.note", "You meet those who ask for the same clock and options."),
      h("div.fields",
        nameField(),
        field("Seats", select("seats", [["", "Any number"], ...range(title.minSeats, title.maxSeats)], "")),
        field("Clock", select("clock", clocks, defaultClockClass, { onchange })),
        optionFields(title)),
      !title.cooperative && h("label.check", h("input", { type: "checkbox", name: "rated", checked: true }), "Rated"),
      h("label.check", h("input", { type: "checkbox", name: "bots", checked: true }), "Let bots fill in after a wait"),
      h("div.buttons", h("button.primary", "Join the queue"), h("a.button", { href: "#/" }, "Cancel"))),
  );
}

async function wait(page, asked, ticketId) {
  const leave = page.action(() => page.call(MATCHMAKING, "CancelTicket", { ticketId }));
  const { clockClasses } = await page.call(MATCHMAKING, "ListClockClasses");
  for await (const { ticket } of page.follow(MATCHMAKING, "WatchTicket", { ticketId })) {
    if (ticket.matchId) return page.go(link("match", ticket.title, ticket.matchId), { replace: true });
    if (ticket.error) throw new Error(ticket.error.message);
    const title = page.title(ticket.title);
    const slow = clockClasses.find(({ id }) => id === ticket.clockClass)?.slow;
    page.show(
      h("section.panel.narrow.centred",
        h("div.seeking", range(0, 4).map((seat) => mark(seat))),
        h("h1", { role: "status" }, "Looking for players…"),
        tags(title.name, `${capital(ticket.clockClass)} clock`, ticket.rated && "Rated", optionWords(title, ticket.options)),
        h("p.note", slow ? "You can close this page: you stay in the queue for a day, and the lobby will show your match. " : "Keep this page open. ",
          ticket.allowBots && "If nobody comes, bots will fill the table."),
        h("button", { onclick: leave }, "Leave the queue")),
    );
  }
  page.go(link("queue", asked.id), { replace: true });
}
