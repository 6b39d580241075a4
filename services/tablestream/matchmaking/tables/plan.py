"""Checks a request for a table, and turns it into a plan and seats."""

from collections.abc import Collection, Sequence

from tablestream.ai.levels import DEFAULT_LEVEL
from tablestream.api.store.v1.matchmaking_pb2 import StoredSeat, StoredTable, TablePlan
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


def plan_of(request: CreateTableRequest, host_id: str, max_name_characters: int, app_id: str = "") -> TablePlan:
    """Return what the host chose, with its defaults. `app_id` is the app that asks, if one does."""
    title = known_title(request.title)
    match = MatchInfo(
        title=title.id,
        options=request.options,
        clock=request.clock,
        spectating=request.spectating,
        undo_allowed=request.undo_allowed,
        bot_pace=request.bot_pace,
        chat_forbidden=request.chat_forbidden,
        app_id=app_id,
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
        named_by=host_id if name else "",
        invite_code=new_code() if request.invite_only or request.invited_player_ids else "",
        fingerprint=fingerprint(request),
    )


def check_invited(request: CreateTableRequest, present_ids: Collection[str], seated: int) -> list[str]:
    """Return the players that a request invites to join those present, of whom so many are seated."""
    invited = list(request.invited_player_ids)
    if len(invited) > request.seat_count - request.bot_count - seated:
        raise invalid("invited_player_ids", "must be no more than the seats that are left")
    if len({check_id("invited_player_ids", each) for each in invited}.difference(present_ids)) < len(invited):
        raise invalid("invited_player_ids", "must name other players, each once")
    return invited


def seats_of(
    request: CreateTableRequest, players: Sequence[MatchSeat], invitees: Sequence[MatchSeat] = ()
) -> list[StoredSeat]:
    """Return the seats: players first, then those who are invited, empty ones and AIs."""
    levels = list(request.bot_levels) or [""]
    if len(levels) == 1:
        levels = [level_or_default(levels[0])] * request.bot_count
    if len(levels) != request.bot_count:
        raise invalid("bot_levels", "must have one level for each AI seat, or one for all")
    held = [StoredSeat(holder=each) for each in players] + [StoredSeat(holder=each, reserved=True) for each in invitees]
    empty = [StoredSeat()] * (request.seat_count - request.bot_count - len(held))
    return [*held, *empty, *map(bot_seat, map(level_or_default, levels))]


def rematch_plan(old: StoredTable, player: MatchSeat) -> TablePlan:
    """Return the plan of a rematch that a player offers.

    It stays with the app that made the old table only if one of that app's users offers it. No other app ever gets it.
    """
    plan = TablePlan(
        match=old.plan.match,
        must_be_rated=old.plan.must_be_rated,
        display_name=old.plan.display_name,
        named_by=old.plan.named_by,
        invite_code=new_code(),
        rematch_of=old.stamp.id,
        host_app_id=player.app_id,
    )
    if plan.match.app_id != player.app_id:
        plan.match.app_id = ""
    return plan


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
