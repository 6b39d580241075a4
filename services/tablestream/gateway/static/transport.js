// Talks to a Tablestream gateway: calls, streams and resuming. It needs no other file, so copy it into your own client.
// With the folder `transport/` beside it, matches are played over WebSocket.

export const MATCHMAKING = "tablestream.api.v1.MatchmakingService";
export const MODERATION = "tablestream.api.v1.ModerationService";
export const REVIEWS = "tablestream.api.v1.ReviewService";
export const TOURNAMENTS = "tablestream.api.v1.TournamentService";
export const SERIES = "tablestream.api.v1.SeriesService";
export const SCORING = "tablestream.api.v1.ScoringService";

const ATTEMPT_MS = 30_000;
const RETRY_FOR_MS = 90_000;
const SILENCE_MS = 75_000;
const END_OF_STREAM = 2;
// Not written into the `import`, where a bundler would insist on finding it.
const PLAY_MODULE = "./transport/play.js";
// `make protos` writes this from the protos' `idempotency_level`.
const IDEMPOTENT = new Set([
  "AnnulResults", "BatchGetPlayers", "BatchGetRatings", "BlockPlayer", "CancelTicket", "CheckIn", "CloseTable",
  "CreateWebhook", "DeletePlayer", "DeleteWebhook", "ExchangeUser", "ExportMatch", "ExportPlayerData",
  "ExportTournament", "GetCatalogue", "GetEntrant", "GetHallOfFame", "GetLeaderboard", "GetMatch",
  "GetPlayerStatistics", "GetRatingCurve", "GetReport", "GetResult", "GetRound", "GetSeason", "GetSeries",
  "GetStandings", "GetTable", "GetTicket", "GetTournament", "GetTournamentOverview", "JoinParty", "JoinSeries",
  "JoinTable", "LeaveSeries", "LeaveTable", "ListChatMessages", "ListClockClasses", "ListDeliveries", "ListEntrants",
  "ListEvents", "ListHalls", "ListMutes", "ListOrganiserActs", "ListRepeatedWins", "ListReports", "ListResults",
  "ListSeries", "ListSeriesActs", "ListSeriesMembers", "ListSetAsideEntries", "ListSilences", "ListTables",
  "ListTickets", "ListTitles", "ListTournamentPresets", "ListTournaments", "ListWebhooks", "MutePlayer", "PingWebhook",
  "PreviewRoster", "RecomputeRatings", "RefreshToken", "Rematch", "RemoveChatMessage", "RenamePlayer", "ReplayEvents",
  "ReportChatMessage", "ResolveReport", "RevokeTokens", "RotateWebhookSecret", "SetBan", "SetSilence", "StartTable",
  "UnblockPlayer", "UnmutePlayer", "UpdateWebhook", "Withdraw",
]);

/** A refusal: a Connect `code` such as "not_found", a `reason` such as "STALE_DECISION", and its `metadata`. */
export class ApiError extends Error {
  constructor({ code = "unavailable", message = "The server can't be reached.", details = [] } = {}) {
    super(message);
    const info = details.find((detail) => detail.type === "google.rpc.ErrorInfo")?.debug;
    this.name = "ApiError";
    this.code = code;
    this.reason = info?.reason ?? "";
    this.metadata = info?.metadata ?? {};
  }

  /** The same request may work after a pause. */
  get passing() {
    const { metadata } = this;
    return this.turnedAway || metadata.retry === "if_idempotent" || this.code === "unavailable" || "retry_after_ms" in metadata;
  }

  /** Any method may be repeated after a pause. Release 0.1.0 sends no `retry`, so its reasons are named. */
  get turnedAway() {
    return this.metadata.retry === "yes" || ["RATE_LIMITED", "CONTENDED", "TOURNAMENT_BUSY"].includes(this.reason);
  }
}

export function requestId() {
  return Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join("-");
}

export class Client {
  #baseUrl;
  #onSession;
  #play;
  #renewal = null;
  #skew = 0;

  /** `session` is what `onSession` was last given: keep it, and the player stays the same after a reload. */
  constructor({ baseUrl = "", session = null, onSession = () => {} } = {}) {
    this.#baseUrl = baseUrl.replace(/\/$/, "");
    this.#onSession = onSession;
    this.session = session;
  }

  /** The server's time in milliseconds, for counting down to deadlines. */
  now() {
    return Date.now() + this.#skew;
  }

  /** Becomes a new player. From then on, tokens are renewed as needed. */
  async register(displayName) {
    const { player, ...secrets } = await untilAdmitted(() => this.#once(MATCHMAKING, "RegisterPlayer", { displayName }));
    this.keep({ id: player.id, name: player.displayName, ...secrets });
  }

  /** Becomes the account that has this credential. */
  signIn(credential) {
    return untilAdmitted(() => this.#refresh(credential));
  }

  async #refresh(credential, renewing) {
    const { account, ...secrets } = await this.#once(MATCHMAKING, "RefreshToken", { credential });
    const same = this.session?.credential === credential;
    if (renewing && !same) return; // The player signed out meanwhile.
    this.keep({ ...(same && this.session), id: account.id, name: account.displayName, credential, ...secrets });
  }

  keep(session) {
    this.session = session;
    this.#onSession(session);
  }

  /** Makes a call. One that may have been carried out is repeated only if it is idempotent, has a `requestId`, or with `repeat`. */
  call(service, method, request = {}, options) {
    return this.#call(service, method, request, options);
  }

  async #call(service, method, request, { signal, onState = () => {}, repeat = false } = {}, play) {
    const repeatable = repeat || Boolean(request.requestId) || IDEMPOTENT.has(method);
    const giveUp = Date.now() + RETRY_FOR_MS;
    for (let failures = 0, renewed = false; ; ) {
      try {
        await this.#freshen();
        const response = await this.#once(service, method, request, signal, play);
        if (failures) onState("live");
        return response;
      } catch (error) {
        signal?.throwIfAborted();
        if (!renewed && this.#distrustToken(error)) {
          renewed = true;
        } else if (error.passing && (repeatable || error.turnedAway) && Date.now() < giveUp) {
          onState("reconnecting");
          await backOff(error, failures++, signal);
        } else {
          throw error;
        }
      }
    }
  }

  /** Makes a move or sends a control, exactly once however often it has to be sent. It shares a watch's socket. */
  act(service, request, options) {
    return this.#call(service, "Act", { requestId: requestId(), ...request }, options, this.#play);
  }

  /** Yields a server stream's messages until it ends or breaks. Leaving the loop closes it. */
  async *stream(service, method, request = {}, { signal, silenceMs } = {}) {
    await this.#freshen();
    const own = new AbortController();
    const drop = () => own.abort();
    let timer = silenceMs && setTimeout(drop, silenceMs);
    globalThis.addEventListener?.("online", drop); // The old connection may be dead without knowing it.
    try {
      const either = AbortSignal.any([own.signal, signal ?? own.signal]);
      const response = await this.#post(service, method, request, true, either);
      for await (const [flags, message] of unframe(response.body.getReader())) {
        if (flags & END_OF_STREAM) {
          if (message.error) throw new ApiError(message.error);
          return;
        }
        clearTimeout(timer);
        yield message;
        timer = silenceMs && setTimeout(drop, silenceMs);
      }
      throw new ApiError();
    } catch (error) {
      signal?.throwIfAborted();
      throw error instanceof ApiError ? error : new ApiError();
    } finally {
      clearTimeout(timer);
      globalThis.removeEventListener?.("online", drop);
      drop();
    }
  }

  /** As `stream`, but connects again after every break, with the request that `nextRequest()` then returns. */
  follow(service, method, nextRequest, options) {
    return this.#resuming((signal) => this.stream(service, method, nextRequest(), { signal, silenceMs: SILENCE_MS }), options);
  }

  async *#resuming(open, { signal, onState = () => {} } = {}) {
    for (let failures = 0, renewed = false; ; ) {
      const began = Date.now();
      try {
        for await (const message of open(signal)) {
          [failures, renewed] = [0, false];
          onState("live");
          yield message;
        }
        return;
      } catch (error) {
        signal?.throwIfAborted();
        if (Date.now() - began >= SILENCE_MS) [failures, renewed] = [0, false];
        if (!renewed && this.#distrustToken(error)) {
          renewed = true;
        } else if (error.passing) {
          if (failures) onState("reconnecting"); // One break that mends at once is no news.
          await backOff(error, failures++, signal);
        } else {
          throw error;
        }
      }
    }
  }

  /** Yields a match's `{updates, notices}` until it is over, with no version missed or repeated. */
  async *watchMatch(service, request, options) {
    let next = request;
    const play = await this.#loadPlay();
    const overConnect = (signal) => this.stream(service, "Watch", next, { signal, silenceMs: SILENCE_MS });
    const open = play ? (signal) => play.watch(service, next, signal, overConnect) : overConnect;
    for await (const message of this.#resuming(open, options)) {
      const last = message.updates.at(-1);
      if (last) next = { ...request, afterVersion: last.version, epoch: last.epoch };
      yield message;
      if (last?.result && !request.linger) return;
    }
  }

  async #loadPlay() {
    const module = await import(/* webpackIgnore: true */ /* @vite-ignore */ PLAY_MODULE).catch(() => null);
    const token = () => this.#freshen().then(() => this.session?.token);
    return (this.#play ??= module && new module.Play({ baseUrl: this.#baseUrl, token, error: (fields) => new ApiError(fields) }));
  }

  async #once(service, method, request, signal, play) {
    const limit = AbortSignal.timeout(ATTEMPT_MS);
    const either = AbortSignal.any([limit, signal ?? limit]);
    try {
      const onSocket = play?.act(service, request, this.session?.token, either);
      return await (onSocket ?? (await this.#post(service, method, request, false, either)).json());
    } catch (error) {
      throw error instanceof ApiError ? error : new ApiError();
    }
  }

  async #post(service, method, request, streaming, signal) {
    const headers = { "content-type": streaming ? "application/connect+json" : "application/json" };
    if (this.session?.token) headers.authorization = `Bearer ${this.session.token}`;
    if (request.matchId) headers["x-match-id"] = encodeURIComponent(request.matchId);
    const body = streaming ? frame(request) : JSON.stringify(request);
    const response = await fetch(`${this.#baseUrl}/${service}/${method}`, { method: "POST", headers, body, signal });
    const skew = Date.parse(response.headers.get("date")) + 1000 - Date.now();
    this.#skew = Math.abs(skew) > 3000 ? skew : 0; // The header is only good to a second or two.
    if (response.ok) return response;
    const bare = response.status < 500 ? { code: "unknown", message: `The server answered ${response.status}.` } : {};
    throw new ApiError(await response.json().catch(() => bare));
  }

  // Ahead of time, since a method that is open to all takes a dead token for none, and answers as to a stranger.
  async #freshen() {
    const { credential, expireTime } = this.session ?? {};
    if (!credential || Date.parse(expireTime) - this.now() > 60_000) return;
    this.#renewal ??= this.#refresh(credential, true).finally(() => (this.#renewal = null));
    await this.#renewal.catch((error) => {
      if (error.reason !== "CREDENTIAL_INVALID") throw error;
      if (this.session?.credential === credential) this.keep(null);
    });
  }

  #distrustToken(error) {
    if (error.code !== "unauthenticated" || !this.session?.credential) return false;
    this.session = { ...this.session, expireTime: null };
    return true;
  }
}

function frame(message) {
  const text = new TextEncoder().encode(JSON.stringify(message));
  const bytes = new Uint8Array(5 + text.length);
  new DataView(bytes.buffer).setUint32(1, text.length);
  bytes.set(text, 5);
  return bytes;
}

async function* unframe(reader) {
  let bytes = new Uint8Array();
  for (let chunk; !(chunk = await reader.read()).done; ) {
    const joined = new Uint8Array(bytes.length + chunk.value.length);
    joined.set(bytes);
    joined.set(chunk.value, bytes.length);
    bytes = joined;
    while (bytes.length >= 5) {
      const end = 5 + new DataView(bytes.buffer, bytes.byteOffset).getUint32(1);
      if (bytes.length < end) break;
      yield [bytes[0], JSON.parse(new TextDecoder().decode(bytes.subarray(5, end)))];
      bytes = bytes.subarray(end);
    }
  }
}

// A wait beyond the time for retries, as after too many registrations, is for the user to hear of.
async function untilAdmitted(attempt) {
  const giveUp = Date.now() + RETRY_FOR_MS;
  for (let failures = 0; ; failures++) {
    try {
      return await attempt();
    } catch (error) {
      if (!error.turnedAway || Date.now() + Number(error.metadata.retry_after_ms ?? 0) >= giveUp) throw error;
      await backOff(error, failures);
    }
  }
}

async function backOff(error, failures, signal) {
  const pause = Math.min(200 * 2 ** failures, 4000) * (0.5 + Math.random() / 2);
  await new Promise((resolve) => setTimeout(resolve, Math.max(pause, Number(error.metadata.retry_after_ms ?? 0))));
  signal?.throwIfAborted();
}
