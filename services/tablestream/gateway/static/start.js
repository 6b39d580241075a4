// Loads the page's modules. A browser never asks again for one that it failed to fetch, so only a reload mends that.

const KEY = "tablestream.reloaded";
const RELOAD_EVERY_MS = 10_000;

export async function load(url) {
  try {
    return await import(url);
  } catch (error) {
    const reachable = await fetch(url).then((response) => response.ok, () => false);
    if (!reachable || Date.now() - sessionStorage.getItem(KEY) < RELOAD_EVERY_MS) {
      throw new Error("A part of this page couldn't be loaded. Try again.", { cause: error });
    }
    sessionStorage.setItem(KEY, Date.now());
    location.reload();
    return new Promise(() => {});
  }
}

load("./app.js").catch((error) => {
  document.querySelector("main").textContent = error.message;
  throw error.cause;
});
