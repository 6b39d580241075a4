// A player's totals and matches, and for the visitor their own name and credential.

import { h, patch } from "../kit/dom.js";
import { attendance } from "../kit/leavers.js";
import { company, empty, field, grid, link, named, panel, playerLink } from "../kit/widgets.js";
import { ordinal, rounded, when } from "../kit/words.js";
import { toast } from "../page.js";
import { api, myId, nameField, signedIn } from "../session.js";
import { SCORING } from "../transport.js";
import { paged } from "./paging.js";

export async function show(page, playerId = myId()) {
  const own = playerId === myId() && account(page);
  if (!playerId) return page.name("Sign in"), page.show(h("h1", "Sign in"), own);
  const { displayName, titles } = await page.call(SCORING, "GetPlayerStatistics", { playerId });
  const nameOf = (id) => page.server.titles.find((title) => title.id === id)?.name ?? id;
  const totals = (each) =>
    [nameOf(each.title), each.matchCount, each.winCount, rounded(each.meanScore), each.bestScore, each.rating?.value ?? "–"];

  function row(result) {
    const seat = result.seats.findIndex((each) => each.playerId === playerId);
    const together = page.server.titles.find(({ id }) => id === result.title)?.cooperative;
    const outcome = result.winners.includes(seat) ? "Won" : together ? "Lost" : ordinal(result.places[seat]);
    const held = result.seats[seat];
    const stopped = result.endReason === "END_REASON_ABORTED";
    const walkover = result.endReason === "END_REASON_WALKOVER" && " (walkover)";
    const note = !stopped && attendance(held, held.leaver);
    const other = (each) => [playerLink(each), each.leaver && !stopped && [" ", h("span.note", { title: attendance(each, true) }, "(left)")]];
    return [
      nameOf(result.title),
      [held.annulled ? "Annulled" : stopped ? "Stopped" : [outcome, walkover], note && h("small", { class: held.leaver && "leaver" }, note)],
      result.scores[seat],
      company(result.seats.filter((_, index) => index !== seat), other),
      when(result.endTime),
      h("a", { href: link("match", result.title, result.matchId) }, "Replay"),
    ];
  }

  const matches = h("div");
  page.name(displayName || "A player");
  page.root.replaceChildren();
  page.show(
    h("h1", named(displayName || "A player")),
    titles.length > 0 && panel("Totals", grid(["Game", "#Played", "#Won", "~#Mean score", "#Best", "#Rating"], titles.map(totals))),
    panel("Finished matches", matches),
    own,
  );
  await paged(page, [SCORING, "ListResults", { playerId, pageSize: 20 }], "results", (results, more) =>
    patch(matches, results.length ? grid(["Game", "Result", "#Score", "~With", "~When", "Match"], results.map(row)) : empty("None yet."), more));
}

function account(page) {
  const save = page.action(async () => {
    await signedIn();
    toast("Your name is saved.");
  });
  const signIn = page.action(async (event) => {
    await api.signIn(event.target.credential.value.trim());
    page.go("#/");
  });
  return panel("This browser",
    h("form.inline", { onsubmit: save }, nameField(), h("button", "Save")),
    api.session && h("details",
      h("summary", "Play as yourself on another device"),
      field("Your credential", h("input", { readonly: true, value: api.session.credential }),
        "Sign in with it there. Whoever has it can play as you.")),
    h("form.inline", { onsubmit: signIn },
      field("Sign in with a credential", h("input", { name: "credential", type: "password", required: true, autocomplete: "off" })),
      h("button", "Sign in")));
}
