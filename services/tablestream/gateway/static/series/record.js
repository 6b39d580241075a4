// Says who did what to a series, in sentences.

import { h } from "../kit/dom.js";
import { zoned } from "../kit/times.js";
import { named } from "../kit/widgets.js";
import { showDialog } from "../organise/fields.js";
import { unit } from "./parts.js";

/** @typedef {import("./parts.js").Message} Message */

/**
 * @param {import("../page.js").Page} page
 * @param {{series: Message, members: Message[]}} found
 * @param {Message[]} acts
 */
export function showRecord(page, { series, members }, acts) {
  const names = new Map(members.map(({ id, name }) => [id, name]));

  /** @param {Message} act */
  function words({ kind, memberId, number, coOrganiser }) {
    const member = named(names.get(memberId) ?? `member ${memberId}`);
    const account = named(coOrganiser?.name || coOrganiser?.id || "");
    /** @type {Record<string, unknown[]>} */
    const sentences = {
      create: ["created the series"],
      edit: ["changed the settings"],
      start_next: [`made ${unit(series)} ${number}`],
      end: ["ended the series"],
      add_members: ["added ", member, number > 1 ? ` and ${number - 1} more` : ""],
      remove: ["removed ", member],
      reinstate: ["reinstated ", member],
      reissue_code: ["made a new claim link for ", member],
      edit_member: ["changed the details of ", member],
      add_organiser: ["made ", account, " a co-organiser"],
      remove_organiser: ["removed ", account, " as a co-organiser"],
    };
    return sentences[kind] ?? ["did something that this page can't tell"];
  }

  const rows = acts.toReversed().map((act) =>
    h(
      "li",
      h("p", h("strong", named(act.organiser.name || "The operator")), " ", words(act), "."),
      h("small", zoned(act.time, series.timeZone)),
    )
  );
  const close = h("button", { onclick: () => dialog.close() }, "Close");
  const dialog = showDialog(page, "Who did what", h("div.buttons", close), h("ol.record", rows));
}
