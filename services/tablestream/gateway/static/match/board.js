// Loads a title's drawing code.

import { h } from "../kit/dom.js";
import { load, loadAgain } from "../start.js";

const styles = new Map();

/** Returns the title's `board.js`, once its style sheet is in place too. */
export async function loadBoard(titleId) {
  const folder = new URL(`../titles/${titleId}/`, import.meta.url);
  if (!styles.has(titleId)) {
    styles.set(titleId, new Promise((done) => {
      const onerror = ({ target }) => loadAgain(target).then((loaded) => (loaded || styles.delete(titleId), done()));
      document.head.append(h("link", { rel: "stylesheet", href: new URL("board.css", folder), onload: done, onerror }));
    }));
  }
  return (await Promise.all([load(new URL("board.js", folder)), styles.get(titleId)]))[0];
}
