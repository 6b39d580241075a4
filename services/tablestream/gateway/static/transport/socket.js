// One `Play` stream on a WebSocket. It carries one watch and that match's commands, and is never opened again.

/**
 * @typedef {import("./protobuf.js").Message} Message
 * @typedef {{code: number, reason: string, message: string, metadata: Record<string, string>}} Refusal
 * @typedef {object} Host What a socket needs of the client.
 * @property {string} baseUrl
 * @property {() => Promise<string | undefined>} token Renews the token if that is due.
 * @property {(fields?: object) => Error} error Makes an `ApiError` from a Connect error; with none, that of a break.
 */

const ANSWER_MS = 10_000;
const SILENCE_MS = 75_000;
const RENEWALS_APART_MS = 5000;
const MAX_UNREAD = 1000;
const CODES = `ok canceled unknown invalid_argument deadline_exceeded not_found already_exists permission_denied
  resource_exhausted failed_precondition aborted out_of_range unimplemented internal unavailable data_loss
  unauthenticated`.split(/\s+/);

export class PlaySocket {
  #host;
  #socket;
  #token;
  #renewedAt = 0;
  #heard = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  /** @type {Set<{requestId: string, resolve: (answer: object) => void, reject: (error: unknown) => void}>} */
  #commands = new Set();
  /** @type {object[]} */
  #unread = [];
  /** @type {{error?: Error} | undefined} How the watch ended. */
  #end;
  #wake = () => {};

  /**
   * @param {Host} host
   * @param {URL} url
   * @param {Message[]} types Those of `PlayRequest` and `PlayResponse`.
   * @param {{token: string, watch?: object}} first
   */
  constructor(host, url, [request, response], first) {
    const greeting = request.write(first);
    this.request = request;
    this.#host = host;
    this.#token = first.token;
    this.#socket = new WebSocket(url);
    this.#socket.binaryType = "arraybuffer";
    this.#socket.onopen = () => this.#socket.send(greeting);
    this.#socket.onclose = this.#socket.onerror = this.#drop;
    this.#socket.onmessage = ({ data }) => {
      try {
        this.#receive(response.read(new Uint8Array(data)));
      } catch {
        this.#drop();
      }
    };
    globalThis.addEventListener?.("online", this.#drop); // The old connection may be dead without knowing it.
    this.#expect(ANSWER_MS);
  }

  /** Whether it takes commands. */
  get live() {
    return this.#heard && !this.#end;
  }

  /** Returns whether the server has answered at all, if only to refuse. */
  async reached() {
    while (!this.#heard && !this.#end) await this.#news();
    return this.#heard;
  }

  /** Yields the watch's `{updates, notices}`. */
  async *messages() {
    while (this.#unread.length || !this.#end) {
      if (this.#unread.length) yield this.#unread.shift();
      else await this.#news();
    }
    if (this.#end.error) throw this.#end.error;
  }

  /**
   * Sends an encoded command, and returns its `ActResponse`.
   * @param {string} requestId
   * @param {Uint8Array<ArrayBuffer>} bytes
   * @param {AbortSignal} signal
   */
  act(requestId, bytes, signal) {
    signal.throwIfAborted();
    if (!this.#commands.size) this.#expect(ANSWER_MS);
    let abandon = () => {};
    return new Promise((resolve, reject) => {
      const command = { requestId, resolve, reject };
      abandon = () => {
        this.#commands.delete(command);
        reject(signal.reason);
        this.#closeIfDone();
      };
      this.#commands.add(command);
      signal.addEventListener("abort", abandon);
      this.#socket.send(bytes);
    }).finally(() => signal.removeEventListener("abort", abandon));
  }

  /**
   * Goes on under this token, if it is a new one.
   * @param {string | undefined} token
   */
  renew(token) {
    if (!token || token === this.#token || !this.live) return;
    [this.#token, this.#renewedAt] = [token, Date.now()];
    this.#socket.send(this.request.write({ token }));
  }

  /** Ends the watch. The socket closes once its commands are answered. */
  leave = () => {
    this.#unread = [];
    this.#finish(this.#host.error());
  };

  /** @param {any} response */
  #receive({ updates, notices, acknowledgements, ended, error }) {
    this.#heard = true;
    if (!this.#end && (updates.length || notices.length)) this.#unread.push({ updates, notices });
    for (const { requestId, version, error } of acknowledgements) {
      const command = [...this.#commands].find((each) => each.requestId === requestId);
      if (!command) continue;
      this.#commands.delete(command);
      error ? command.reject(this.#refusal(error)) : command.resolve({ version });
    }
    this.#expect(this.#commands.size ? ANSWER_MS : SILENCE_MS);
    if (ended.length) this.#finish(ended[0].error && this.#refusal(ended[0].error));
    // A token of another account ends the stream, though it is good for a new one.
    if (error && error.metadata.field !== "token") this.#finish(this.#refusal(error));
    if (error) this.#drop();
    if (this.#unread.length >= MAX_UNREAD) this.#finish(this.#host.error());
    this.#wake();
    this.#closeIfDone();
    // The server's heartbeat brings this round in time, even in a hidden tab, whose timers are held back.
    if (this.live && Date.now() - this.#renewedAt > RENEWALS_APART_MS) {
      this.#host.token().then((token) => this.renew(token), () => (this.#renewedAt = Date.now()));
    }
  }

  /** @param {Refusal} refusal */
  #refusal({ code, reason, message, metadata }) {
    const details = [{ type: "google.rpc.ErrorInfo", debug: { reason, metadata } }];
    return this.#host.error({ code: CODES[code] ?? "unknown", message, details });
  }

  #news() {
    return new Promise((resolve) => (this.#wake = () => resolve(undefined)));
  }

  /** @param {number} milliseconds */
  #expect(milliseconds) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(this.#drop, milliseconds);
  }

  // Whatever ended the stream, a command without an answer may have been carried out, so it fails as in any break.
  #drop = () => {
    for (const { reject } of this.#commands) reject(this.#host.error());
    this.#commands.clear();
    this.#finish(this.#host.error());
  };

  /** @param {Error} [error] */
  #finish(error) {
    this.#end ??= { error };
    this.#wake();
    this.#closeIfDone();
  }

  #closeIfDone() {
    if (!this.#end || this.#commands.size) return;
    clearTimeout(this.#timer);
    globalThis.removeEventListener?.("online", this.#drop);
    this.#socket.onmessage = this.#socket.onclose = this.#socket.onerror = null;
    this.#socket.close(1000);
  }
}
