// Tells an entrant their tournaments' news, on whichever page they are.

/** Starts following the tournaments of whoever is signed in. Call it once. */
export function start() {}
