// Puts a client's watches and commands on WebSockets, and leaves to Connect what can't go on one.

import { Schema } from "./protobuf.js";
import { PlaySocket } from "./socket.js";

/** @typedef {{matchId: string, requestId?: string}} Request */

const DESCRIPTORS_MS = 30_000;
const BLOCKED_FOR_MS = 300_000;
// The server's answer to a message that is too large names no command.
const MAX_COMMAND_BYTES = 16_384;

export class Play {
  #host;
  /** @type {Map<PlaySocket, string>} Updates don't name their watch, so each watch has a socket of its own. */
  #sockets = new Map();
  /** @type {Map<string, number>} By service: until when no socket is tried. */
  #blocked = new Map();

  /** @param {import("./socket.js").Host} host */
  constructor(host) {
    this.#host = host;
  }

  /**
   * Yields a watch's messages until it ends or breaks.
   * @param {string} service
   * @param {Request} request
   * @param {AbortSignal | undefined} signal
   * @param {(signal?: AbortSignal) => AsyncIterable<object>} overConnect
   */
  async *watch(service, request, signal, overConnect) {
    const token = await this.#host.token();
    if (!token || Date.now() < (this.#blocked.get(service) ?? 0)) return yield* overConnect(signal);
    const own = new AbortController();
    const either = AbortSignal.any([own.signal, signal ?? own.signal]);
    const open = () => this.#open(service, { token, watch: request }, either);
    const socket = await open();
    try {
      if (socket) {
        this.#sockets.set(socket, `${service}/${request.matchId}`);
        return yield* socket.messages();
      }
      // A browser doesn't say why a socket failed. Only if one fails while Connect works is it blocked.
      let probe;
      for await (const message of overConnect(either)) {
        probe ??= open().then((opened) => {
          if (opened) own.abort();
          else if (!either.aborted) this.#blocked.set(service, Date.now() + BLOCKED_FOR_MS);
        });
        yield message;
      }
    } catch (error) {
      throw either.aborted ? this.#host.error() : error;
    } finally {
      own.abort();
      if (socket) this.#sockets.delete(socket);
    }
  }

  /**
   * Sends a command on the socket of a watch of its match. Returns nothing if it has to go over Connect.
   * @param {string} service
   * @param {Request} request
   * @param {string | undefined} token
   * @param {AbortSignal} signal
   */
  act(service, request, token, signal) {
    const [socket] = [...this.#sockets].find(([each, key]) => each.live && key === `${service}/${request.matchId}`) ??
      [];
    if (!socket || !token || !request.requestId) return;
    let bytes;
    try {
      bytes = socket.request.write({ act: request });
    } catch {
      return; // The server says what is wrong with it.
    }
    if (bytes.length > MAX_COMMAND_BYTES) return;
    socket.renew(token);
    return socket.act(request.requestId, bytes, signal);
  }

  /**
   * Returns a socket that the server has answered, or nothing. The signal ends its watch.
   * @param {string} service
   * @param {{token: string, watch: Request}} first
   * @param {AbortSignal} signal
   */
  async #open(service, first, signal) {
    try {
      const types = await this.#types(service, AbortSignal.any([signal, AbortSignal.timeout(DESCRIPTORS_MS)]));
      signal.throwIfAborted();
      const url = new URL(`${this.#host.baseUrl}/${service}/Play`, globalThis.location?.href);
      url.protocol = url.protocol.replace("http", "ws");
      url.searchParams.set("match_id", first.watch.matchId);
      const socket = new PlaySocket(this.#host, url, types, first);
      signal.addEventListener("abort", socket.leave);
      return (await socket.reached()) ? socket : undefined;
    } catch {
      return undefined;
    }
  }

  /**
   * Asked for before each socket, since a server that was away may have been upgraded. A browser caches the answer.
   * @param {string} service
   * @param {AbortSignal} signal
   */
  async #types(service, signal) {
    const answer = await fetch(`${this.#host.baseUrl}/descriptors/${service}.binpb`, { signal });
    const bytes = new Uint8Array(await answer.arrayBuffer());
    if (!answer.ok) throw this.#host.error();
    return new Schema(bytes).method(service, "Play");
  }
}
