"""Checks a request for a table, and turns it into a plan and seats."""

from collections.abc import Sequence

from tablestream.ai.levels import DEFAULT_LEVEL
from tablestream.api.store.v1.matchmaking_pb2 import StoredSeat, TablePlan
from tablestream.api.v1.engine_pb2 import Fork
from tablestream.api.v1.match_pb2 import MatchInfo, MatchSeat
from tablestream.api.v1.tables_pb2 import CreateTableRequest
from tablestream.infra.errors import CommonReason, invalid
from tablestream.infra.eventlog.idempotency import fingerprint
from tablestream.infra.fields import check_id, check_text
from tablestream.infra.match_setup import complete_settings, known_level, known_title
from tablestream.matchmaking.identifiers import new_code
from tablestream.matchmaking.tables.seating import bot_seat
from tablestream.rules.chance import seed_from_text

MAX_UPLOAD_BYTES = 1 << 20
MAX_SEED_BYTES = 256


def level_or_default(level: str) -> str:
    """Return the AI level that a request names, if it names one."""
    return known_level(level or DEFAULT_LEVEL)


def plan_of(request: CreateTableRequest, host_id: str, max_name_characters: int) -> TablePlan:
    """Return what the host chose, with its defaults."""
    title = known_title(request.title)
    match = MatchInfo(
        title=title.id,
        options=request.options,
        clock=request.clock,
        spectating=request.spectating,
        undo_allowed=request.undo_allowed,
        bot_pace=request.bot_pace,
    )
    match.DiscardUnknownFields()
    complete_settings(title, request.seat_count, match)
    if not 0 <= request.bot_count <= request.seat_count:
        raise invalid("bot_count", "must be from 0 to `seat_count`")
    if len(request.seed.encode()) > MAX_SEED_BYTES:
        raise invalid("seed", f"must be at most {MAX_SEED_BYTES} bytes")
    forked = request.HasField("fork")
    if forked:
        if request.options:
            raise invalid("options", "must be left out of a fork, which keeps those of its match")
        match.options.clear()
    casual = request.HasField("rated") and not request.rated
    match.rated = not (casual or request.seed or forked or title.traits.cooperative)
    name = request.display_name
    return TablePlan(
        match=match,
        must_be_rated=request.rated,
        seed=seed_from_text(request.seed) if request.seed else b"",
        fork=_fork(request.fork, host_id) if forked else None,
        display_name=name and check_text("display_name", name, max_name_characters),
        invite_code=new_code() if request.invite_only else "",
        fingerprint=fingerprint(request),
    )


def seats_of(request: CreateTableRequest, players: Sequence[MatchSeat]) -> list[StoredSeat]:
    """Return the seats: players first, then empty ones, then AIs."""
    levels = list(request.bot_levels) or [""]
    if len(levels) == 1:
        levels = [level_or_default(levels[0])] * request.bot_count
    if len(levels) != request.bot_count:
        raise invalid("bot_levels", "must have one level for each AI seat, or one for all")
    empty = [StoredSeat()] * (request.seat_count - request.bot_count - len(players))
    return [*(StoredSeat(holder=each) for each in players), *empty, *map(bot_seat, map(level_or_default, levels))]


def _fork(asked: Fork, host_id: str) -> Fork:
    fork = Fork(version=asked.version, keep_seed=asked.keep_seed, requester_id=host_id)
    if len(asked.export) > MAX_UPLOAD_BYTES:
        raise CommonReason.MESSAGE_TOO_LARGE(f"An upload may have {MAX_UPLOAD_BYTES} bytes.", limit=MAX_UPLOAD_BYTES)
    if asked.export:
        fork.export = b""
    elif asked.match_id:
        fork.match_id = check_id("fork.match_id", asked.match_id)
    else:
        raise invalid("fork", "needs a `match_id` or an `export`")
    if asked.version < 1:
        raise invalid("fork.version", "must be at least 1")
    return fork
