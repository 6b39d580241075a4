// The tab where an event is edited, gets co-organisers, and is ended early.

import { h, patch } from "../kit/dom.js";
import { named, panel, tags } from "../kit/widgets.js";
import { changedFields, eventForm } from "./event_form.js";
import { form, textField } from "./fields.js";

/** @typedef {import("./fields.js").Message} Message */
/** @typedef {import("./direction.js").Direction} Direction */

/**
 * Fills `place` with the form, and again with what the server made of each change.
 * @param {Direction} event
 * @param {HTMLElement} place
 */
async function showForm(event, place) {
  const fields = await eventForm(event.page, event.desk, event.tournament);
  const before = fields.read();
  const reason = textField(
    "Reason for the change, if any",
    "",
    { maxlength: 300 },
    "Anybody can read it in the record.",
  );
  async function save() {
    const tournament = fields.read();
    const changed = changedFields(before, tournament);
    if (!changed.length) throw new RangeError("Nothing has been changed.");
    await event.direct({ edit: { tournament, fields: changed }, reason: reason.read() }, "The changes are saved.");
    await showForm(event, place);
    scrollTo(0, 0);
  }
  const buttons = h("div.panel.inline.saving", reason.node, h("button.primary", "Save changes"));
  place.replaceChildren(form(event.page, save, fields.node, buttons));
}

/** @param {Direction} event */
const isCoOrganiser = ({ tournament, desk }) =>
  tournament.organisers.slice(1).some((/** @type {Message} */ { id }) => id === desk.id);

/**
 * @param {Direction} event
 * @param {Message} organiser
 * @param {number} index
 */
function organiserRow(event, { id, name }, index) {
  const question = { heading: ["Remove ", named(name), "?"], text: "They can no longer direct this event." };
  const act = () => ({ removeOrganiser: { accountId: id } });
  const onclick = () => event.ask({ ...question, yes: "Remove", danger: true }, act, `${name} is removed.`);
  return h(
    "li",
    { key: id },
    h("div", h("strong", named(name || id)), " ", tags(!index && "Made the event", id === event.desk.id && "You")),
    index > 0 && (id === event.desk.id || !isCoOrganiser(event)) &&
      h("button.small", { onclick, "aria-label": `Remove ${name}` }, "Remove"),
  );
}

/** @param {Direction} event */
function endings(event) {
  const finish = () => {
    const question = { heading: "Finish the event now?", text: "No more rounds are played. The standings are final." };
    event.ask({ ...question, yes: "Finish", danger: true }, () => ({ finish: {} }), "The event is finished.");
  };
  const cancel = () => {
    const text = "Its matches are stopped, and it has no winner. This can't be undone.";
    const question = { heading: "Call the event off?", text, yes: "Call it off", danger: true };
    event.ask(question, () => ({ cancel: {} }), "The event is called off.");
  };
  return panel(
    "End it early",
    h("p.note", "Between rounds you can finish with the standings as they are. Calling it off leaves no winner."),
    h(
      "div.buttons",
      event.status === "BETWEEN_ROUNDS" && h("button", { onclick: finish }, "Finish now"),
      h("button", { onclick: cancel }, "Call the event off"),
    ),
  );
}

/** @param {Direction} event */
export async function settingsTab(event) {
  const [editing, organisers, ending] = [h("div"), h("ul.rows"), h("div")];
  const help = "They find it under Your events. A player's id will do, so a helper needs no credential.";
  const account = textField("Co-organiser's id", "", { required: true, autocomplete: "off" }, help);
  async function add() {
    await event.direct({ addOrganiser: { accountId: account.read() } }, "They are a co-organiser now.");
    account.input.value = "";
  }
  const adding = form(event.page, add, account.node, h("div.buttons", h("button", "Add co-organiser")));
  await showForm(event, editing);
  function refresh() {
    editing.hidden = event.over;
    adding.hidden = isCoOrganiser(event);
    patch(
      organisers,
      /** @type {Message[]} */ (event.tournament.organisers).map((each, i) => organiserRow(event, each, i)),
    );
    patch(ending, !event.over && endings(event));
    return Promise.resolve();
  }
  return { node: h("div.stack", editing, h("div.columns", panel("Organisers", organisers, adding), ending)), refresh };
}
