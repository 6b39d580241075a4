// Loads the page's modules and style sheets, and mends their loss. A browser drops the requests that wait for a
// connection whenever the device's network changes, and a busy gateway sheds some.

const KEY = "tablestream.reloads";
const PAUSES_MS = [250, 500, 1000, 2000, 4000, 8000];
const RELOADS_COUNT_FOR_MS = 60_000;

let reloadAfter;
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Imports a module. A browser never asks again for one that it failed to fetch, so only a reload mends that. */
export async function load(url) {
  try {
    return await import(url);
  } catch (error) {
    const page = document.querySelector("main > *");
    const wait = (await comesBack(url)) && (reloadAfter ??= nextReload());
    if (wait) await pause(wait);
    // A visitor who has gone on to another page may be typing there.
    if (!wait || page?.isConnected === false) {
      throw new Error("A part of this page couldn't be loaded. Try again.", { cause: error });
    }
    location.reload();
    return new Promise(() => {});
  }
}

/** Returns whether a file can be fetched, after waiting some seconds for a network or a server that is away. */
async function comesBack(url) {
  for (const wait of PAUSES_MS) {
    const response = await fetch(url, { method: "HEAD" }).catch(() => null);
    if (response && response.status < 500 && response.status !== 429) return response.ok;
    await pause(wait);
  }
  return false;
}

/** Counts a reload and returns the pause before it, or nothing if this tab has had too many, or can't count them. */
function nextReload() {
  try {
    const recent = JSON.parse(sessionStorage.getItem(KEY) ?? "[]").filter((time) => Date.now() - time < RELOADS_COUNT_FOR_MS);
    if (recent.length < PAUSES_MS.length) sessionStorage.setItem(KEY, JSON.stringify([...recent, Date.now()]));
    return PAUSES_MS[recent.length];
  } catch {
    return undefined;
  }
}

/** Asks again for the style sheet of a `link` that has failed. */
export async function loadAgain(link) {
  for (const wait of PAUSES_MS) {
    await pause(wait);
    if (!(await comesBack(link.href))) return false;
    const again = link.cloneNode();
    const loaded = new Promise((resolve) => ([again.onload, again.onerror] = [() => resolve(true), () => resolve(false)]));
    link.replaceWith(again);
    link = again;
    if (await loaded) return true;
  }
  return false;
}

function isLost(link) {
  try {
    return !link.sheet.cssRules.length;
  } catch {
    return true;
  }
}

// index.html names this file twice, since nothing else could mend its own loss.
if (!document.documentElement.dataset.started) {
  document.documentElement.dataset.started = "true";
  // A module runs only after the page's style sheets have loaded or failed.
  const lost = [...document.querySelectorAll("link[rel=stylesheet]")].filter(isLost);
  Promise.all(lost.map(loadAgain)).then(() => load("./app.js")).catch((error) => {
    document.querySelector("main").textContent = error.message;
    throw error.cause;
  });
}
