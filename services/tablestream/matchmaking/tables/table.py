"""A table's events, and what follows from its state."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from tablestream.api.store.v1.matchmaking_pb2 import StoredSeat, StoredTable, TableEvent
from tablestream.api.v1 import tables_pb2 as api
from tablestream.api.v1.match_pb2 import ForkOrigin
from tablestream.api.v1.players_pb2 import Player
from tablestream.infra.look_alikes import draws_something
from tablestream.matchmaking.storage import keys
from tablestream.matchmaking.storage.kind import Kind
from tablestream.matchmaking.tables.app_events import table_events

OPEN, STARTING, STARTED = api.TABLE_STATE_OPEN, api.TABLE_STATE_STARTING, api.TABLE_STATE_STARTED
FINISHED, FAILED = api.TABLE_STATE_FINISHED, api.TABLE_STATE_FAILED
CLOSED, EXPIRED = api.TABLE_STATE_CLOSED, api.TABLE_STATE_EXPIRED
LIVE = (OPEN, STARTING, STARTED)

_REQUESTS_KEPT = 16


def _apply(table: StoredTable, event: TableEvent) -> None:
    match event.WhichOneof("kind"):
        case "opened":
            table.plan.CopyFrom(event.opened)
            table.state = OPEN
        case "seated":
            del table.seats[:]
            table.seats.extend(event.seated.seats)
            if event.seated.request:
                table.requests[:] = [*table.requests, event.seated.request][-_REQUESTS_KEPT:]
        case "barred":
            table.barred.append(event.barred)
        case "host_set":
            if table.host_id:
                apps = {seat.holder.player_id: seat.holder.app_id for seat in table.seats}
                table.plan.host_app_id = apps.get(event.host_set, "")
            table.host_id = event.host_set
        case "filled":
            table.match_id, table.state = event.filled, STARTING
        case "started":
            table.plan.match.options.update(event.started.options)
            table.state = STARTED
        case "ended":
            table.state = event.ended
        case "failed":
            table.error.CopyFrom(event.failed)
            table.state = FAILED
        case "rematch_offered":
            table.rematch_table_id = event.rematch_offered


def _indexes(table: StoredTable) -> Iterator[keys.Index]:
    plan = table.plan
    if plan.invite_code:
        yield keys.by_code(plan.invite_code)
    elif table.state == OPEN:
        yield from (keys.open_tables(), keys.open_tables(plan.match.title))
    elif table.state == STARTED and not plan.match.spectating.forbidden:
        yield from (keys.watchable_tables(), keys.watchable_tables(plan.match.title))
    if table.state in LIVE:
        # A reserved seat doesn't count against the caps of a player who never asked for it.
        for account_id in {table.host_id, *seated_ids(table.seats)} - {""}:
            yield keys.live_of(account_id)
            # An app may have an invitation waiting for each of its users. Only its cap on live tables bounds those.
            if table.state == OPEN and not (plan.invite_code and account_id == plan.match.app_id):
                yield keys.open_of(account_id)
        if plan.match.app_id:
            yield keys.made_by(plan.match.app_id)
    for player_id in invited_ids(table):
        yield from (keys.invited(player_id), keys.invited(player_id, table.host_id))
    if holds_upload(table):
        yield keys.UPLOADS


TABLE = Kind(keys.TABLE, keys.LOBBY, StoredTable, TableEvent, _apply, _indexes, app_events=table_events)


def holds_upload(table: StoredTable) -> bool:
    """Return whether an uploaded fork is being kept for the table."""
    return table.plan.fork.HasField("export") and table.state in (OPEN, STARTING)


def is_empty(seat: StoredSeat) -> bool:
    """Return whether anybody may take a seat."""
    return not (seat.holder.player_id or seat.holder.bot_level)


def is_taken(seat: StoredSeat) -> bool:
    """Return whether a seat's holder is ready to play."""
    return not (is_empty(seat) or seat.reserved)


def seated_ids(seats: Iterable[StoredSeat]) -> list[str]:
    """Return the players who have sat down, once for each seat."""
    return [seat.holder.player_id for seat in seats if seat.holder.player_id and not seat.reserved]


def invited_ids(table: StoredTable) -> set[str]:
    """Return the players whose answer a table awaits."""
    return {seat.holder.player_id for seat in table.seats if seat.reserved and table.state == OPEN}


def has_company(seats: Sequence[StoredSeat]) -> bool:
    """Return whether there is still an invitation to be answered, or more than one player has sat down."""
    return any(seat.reserved for seat in seats) or len(set(seated_ids(seats))) > 1


def is_member(table: StoredTable, account_id: str) -> bool:
    """Return whether an account hosts a table, sits at it or has a seat reserved."""
    return bool(account_id) and account_id in (table.host_id, *(seat.holder.player_id for seat in table.seats))


def is_rated(table: StoredTable) -> bool:
    """Return whether the match is rated, or will be if players take the empty seats."""
    players = [seat.holder.player_id for seat in table.seats if seat.holder.player_id]
    bots = any(seat.holder.bot_level for seat in table.seats)
    return table.plan.match.rated and not bots and len(set(players)) == len(players)


def as_table(table: StoredTable, players: Mapping[str, Player]) -> api.Table:
    """Return what callers see: never the seed or an upload, and the match's id only once the match exists."""
    plan, match = table.plan, table.plan.match
    shown = api.Table(
        id=table.stamp.id,
        match_id=table.match_id if table.state in (STARTED, FINISHED) else "",
        title=match.title,
        state=table.state,
        host_id=table.host_id,
        display_name=plan.display_name if draws_something(plan.display_name) else "",
        options=match.options,
        clock=match.clock,
        spectating=match.spectating,
        undo_allowed=match.undo_allowed,
        bot_pace=match.bot_pace,
        rated=is_rated(table),
        seed_chosen=bool(plan.seed),
        invite_only=bool(plan.invite_code),
        invite_code=plan.invite_code,
        rematch_table_id=table.rematch_table_id,
        rematch_of_table_id=plan.rematch_of,
        chat_forbidden=match.chat_forbidden,
        app_id=match.app_id,
        error=table.error if table.state == FAILED else None,
        version=table.stamp.version,
    )
    for seat in table.seats:
        holder = seat.holder
        player = players.get(holder.player_id) or Player()
        shown.seats.add(
            player_id=holder.player_id,
            display_name=player.display_name,
            look_alike_key=player.look_alike_key,
            bot_level=holder.bot_level,
            bot_account=holder.bot_account,
            reserved=seat.reserved,
        )
    if plan.HasField("fork"):
        fork = plan.fork
        shown.fork.CopyFrom(ForkOrigin(match_id=fork.match_id, version=fork.version, keeps_seed=fork.keep_seed))
    shown.create_time.FromMicroseconds(table.stamp.created)
    if table.state == OPEN:
        shown.expire_time.FromMicroseconds(table.stamp.due)
    return shown
