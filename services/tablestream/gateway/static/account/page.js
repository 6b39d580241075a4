// The visitor's own account: their name, other devices, their credential and their data.

import { h, patch } from "../kit/dom.js";
import { confirmed, field, link, named, panel } from "../kit/widgets.js";
import { toast } from "../page.js";
import { api, endedNotice, forget, isDevice, nameField, signedIn } from "../session.js";
import { MATCHMAKING } from "../transport.js";
import { noteSaved, saveCredential, saveData } from "./downloads.js";
import { become, mayLeave, present } from "./leaving.js";
import { signInForm } from "./sign_in.js";

/**
 * @typedef {import("../page.js").Page} Page
 * @typedef {import("./leaving.js").Session} Session
 */

/** @param {Page} page */
export async function show(page) {
  const id = present()?.id;
  // A banned player is refused this, and must still be able to sign out.
  const found = id && await page.call(MATCHMAKING, "BatchGetPlayers", { ids: [id] }, {}).catch(() => null);
  const session = present();
  page.root.className = "page account";
  page.root.replaceChildren();
  if (!session) return showSignIn(page);
  page.name("Your account");
  page.show(
    h(
      "div.inline",
      h("h1", "Your account"),
      h(
        "div.buttons",
        h("a.button", { href: link("player", session.id) }, "Your results"),
        h("button", { onclick: page.action(() => signOut(page, session)) }, "Sign out"),
      ),
    ),
    panel(
      "Name",
      found?.players[0]?.nameLocked
        ? h("p", "You play as ", h("strong", named(found.players[0].displayName)), ". Only your site can change that.")
        : nameForm(page),
    ),
    !isDevice(session) && credentialPanel(session),
    devicesPanel(page, session),
    panel("Sign in as somebody else", signInForm(page)),
    dataPanel(page, session),
  );
}

/** @param {Page} page */
function showSignIn(page) {
  const notice = endedNotice();
  page.name("Sign in");
  page.show(
    h("h1", "Sign in"),
    notice && h("p.panel", { role: "status" }, notice),
    panel(
      "If you have played before",
      h("p", "Give a code from your site or from your account on another device, or the credential that you saved."),
      signInForm(page),
    ),
    panel("If you are new", nameForm(page)),
  );
}

/** @param {Page} page */
function nameForm(page) {
  const onsubmit = page.action(async () => {
    await signedIn();
    await show(page);
    toast("Your name is saved.");
  });
  return h("form.inline", { onsubmit }, nameField(), h("button", "Save"));
}

/**
 * @param {Page} page
 * @param {Session} session
 */
async function signOut(page, session) {
  if (!await mayLeave(["Sign ", named(session.name), " out?"], "Sign out")) return;
  await become(null);
  await show(page);
  toast("You are signed out.");
}

/** @param {Session} session */
function credentialPanel({ credential, saved }) {
  const SAVED = "You have saved it.";
  const state = h("p", { role: "status" }, saved ? SAVED : h("strong", "You haven't saved it yet."));
  const after = (/** @type {() => void} */ work) => () => {
    work();
    patch(state, SAVED);
  };
  return panel(
    "Your credential",
    h("p", "It is your only way back in if this browser forgets you. Whoever has it can play as you."),
    state,
    h("div.buttons", h("button.primary", { onclick: after(saveCredential) }, "Save my credential")),
    h("details", h("summary", "Show it"), field("Your credential", toCopy(credential, after(noteSaved)))),
  );
}

/**
 * @param {string} value
 * @param {() => void} [oncopy]
 */
function toCopy(value, oncopy) {
  const onfocus = (/** @type {{target: HTMLInputElement}} */ { target }) => target.select();
  return h("input", { key: value, readonly: true, value, onfocus, oncopy });
}

/**
 * @param {Page} page
 * @param {Session} session
 */
function devicesPanel(page, session) {
  if (session.ofApp) return panel("Other devices", h("p", "To play on another device, sign in to your site there."));
  const shown = h("div.sign-in-code", { role: "status" });
  const create = page.action(async () => {
    const { code, expireTime } = await page.call(MATCHMAKING, "CreateSignInCode", {}, {});
    const until = new Date(expireTime).toLocaleTimeString([], { timeStyle: "short" });
    patch(
      shown,
      h("p", "On the other device, choose Sign in and type this code, or open the link."),
      h("p.code", `${code.slice(0, 5)}-${code.slice(5)}`),
      field("Sign-in link", toCopy(new URL(link("sign-in", code), location.href).href)),
      h("p.note", `It works once, until ${until}. Give it to nobody else.`),
    );
  });
  const revoke = page.action(async () => {
    if (!await confirmed("Sign out every device that you signed in with a code or a link?", "Sign them out")) return;
    await page.call(MATCHMAKING, "RevokeTokens", { accountId: session.id }, {});
    api.keep({ ...api.session, expireTime: null }); // This browser's token has gone with the others.
    patch(shown);
    toast("Your other devices are signed out.");
  });
  return panel(
    "Other devices",
    h(
      "div.buttons",
      h("button", { onclick: create }, "Sign in on another device"),
      !isDevice(session) && h("button", { onclick: revoke }, "Sign out other devices"),
    ),
    shown,
  );
}

/**
 * @param {Page} page
 * @param {Session} session
 */
function dataPanel(page, { id, name }) {
  const progress = h("span.note", { role: "status" });
  const save = page.action(async () => {
    progress.textContent = "Collecting it…";
    await saveData(page).finally(() => (progress.textContent = ""));
  });
  const remove = page.action(async () => {
    if (!await confirmed(`Delete ${name} for good? This can't be undone.`, "Delete for good")) return;
    await page.call(MATCHMAKING, "DeletePlayer", { playerId: id }, {});
    forget();
    await show(page);
    toast("Your player is deleted.");
  });
  return panel(
    "Your data",
    h("div.buttons", h("button", { onclick: save }, "Download my data"), progress),
    h("p", "Deleting removes your name, your chat and your credentials. Your matches stay, with no name on your seat."),
    h("div.buttons", h("button.danger", { onclick: remove }, "Delete me")),
  );
}
