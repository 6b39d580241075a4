// Who this browser plays as, and the one client through which every page calls.

import { h } from "./kit/dom.js";
import { confirmed, field } from "./kit/widgets.js";
import { ApiError, Client, MATCHMAKING } from "./transport.js";

const KEY = "tablestream.session.v1";
const ENDED_KEY = "tablestream.ended.v1";
const BASE_URL = new URL(".", import.meta.url).href;

function stored(key = KEY) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

// `ended` is who this browser was until the server stopped accepting their credential.
let [last, ended] = [stored(), stored(ENDED_KEY)];

function store(session) {
  const ending = last && !session;
  ended = session ? null : ending ? { name: last.name, ofApp: last.ofApp } : ended;
  last = session;
  try {
    localStorage.setItem(ENDED_KEY, JSON.stringify(ended));
    localStorage.setItem(KEY, JSON.stringify(session));
  } catch {
    // With storage switched off, the player lasts as long as the page.
  }
  showAccount();
  if (ending) dispatchEvent(new Event("sessionended"));
}

function showAccount() {
  document.getElementById("account").textContent = api.session?.name ?? "Sign in";
}

export const api = new Client({ baseUrl: BASE_URL, session: last, onSession: store });

/** A client that sends no token, and whose refusals can't touch the present player. */
export const stranger = () => new Client({ baseUrl: BASE_URL });

addEventListener("storage", ({ key }) => {
  if (key !== KEY && key !== null) return;
  const shown = myId();
  [last, ended] = [stored(), stored(ENDED_KEY)];
  api.session = last;
  showAccount();
  // Another tab has signed out or changed the player, so this one mustn't go on showing their hand.
  if (shown && shown !== myId() && !ended) {
    history.replaceState(null, "", "#/");
    dispatchEvent(new Event("hashchange"));
  }
});
showAccount();

/** Whether a session came from a sign-in code, and so has a credential that is good for this browser alone. */
export const isDevice = (session) => session.credential?.startsWith("tsd1.");

/** Signs out on purpose. */
export function forget() {
  last = ended = null;
  api.keep(null);
}

/** If the server has ended this browser's session: a sentence that says what to do. */
export function endedNotice() {
  if (!ended) return null;
  const remedy = ended.ofApp
    ? "go back to your site and open a new sign-in link"
    : "choose Sign in, and give your credential or a code from another device";
  return `Your session as ${ended.name} has ended. To go on as that player, ${remedy}.`;
}

/** What to tell the visitor of a failure. */
export const explain = (error) => (error.reason?.startsWith("TOKEN_") && endedNotice()) || error.message;

export const myId = () => api.session?.id;

export const nameField = () =>
  field("Your name", h("input", { id: "name", value: api.session?.name, placeholder: "Guest", autocomplete: "nickname" }));

/** Makes sure that there is a player, with the name in the page's name field if it has one. */
export async function signedIn() {
  const name = document.getElementById("name")?.value.trim();
  if (api.session && name && name !== api.session.name) {
    try {
      const { player } = await api.call(MATCHMAKING, "RenamePlayer", { displayName: name });
      api.keep({ ...api.session, name: player.displayName });
    } catch (error) {
      if (api.session) throw error;
    }
  }
  if (api.session) return;
  const notice = endedNotice();
  if (notice && !(await confirmed(notice, "Be a new player"))) throw new ApiError({ code: "unauthenticated", message: notice });
  if (api.session) return;
  const register = () => api.register(name || `Guest ${1000 + Math.floor(Math.random() * 9000)}`);
  // A player whose answer was lost is never used, so one more try does no harm.
  await register().catch((error) => (error.code === "unavailable" ? register() : Promise.reject(error)));
}

/** Runs `work` as a player, and if the visitor agrees as a new one if this server no longer knows the stored one. */
export async function asPlayer(work) {
  await signedIn();
  try {
    return await work();
  } catch (error) {
    if (api.session) throw error;
    await signedIn();
    return work();
  }
}
