// Who this browser plays as, and the one client through which every page calls.

import { h } from "./kit/dom.js";
import { field } from "./kit/widgets.js";
import { Client, MATCHMAKING } from "./transport.js";

const KEY = "tablestream.session.v1";

function stored() {
  try {
    return JSON.parse(localStorage.getItem(KEY));
  } catch {
    return null;
  }
}

function store(session) {
  try {
    localStorage.setItem(KEY, JSON.stringify(session));
  } catch {
    // With storage switched off, the player lasts as long as the page.
  }
  showAccount();
}

function showAccount() {
  document.getElementById("account").textContent = api.session?.name ?? "Sign in";
}

export const api = new Client({ baseUrl: new URL(".", import.meta.url).href, session: stored(), onSession: store });

addEventListener("storage", () => {
  api.session = stored();
  showAccount();
});
showAccount();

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
  const register = () => api.register(name || `Guest ${1000 + Math.floor(Math.random() * 9000)}`);
  // A player whose answer was lost is never used, so one more try does no harm.
  await register().catch((error) => (error.code === "unavailable" ? register() : Promise.reject(error)));
}

/** Runs `work` as a player, and as a new one if this server no longer knows the stored one. */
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
