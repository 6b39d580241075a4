"""What may be done at an open table. Each function returns the events that follow, or refuses; none reads or writes."""

from collections.abc import Iterable, Sequence

from tablestream.api.store.v1.matchmaking_pb2 import StoredSeat, StoredTable, TableEvent, TableSeating
from tablestream.api.v1.match_pb2 import MatchSeat
from tablestream.infra.errors import invalid
from tablestream.matchmaking.errors import MatchmakingReason
from tablestream.matchmaking.tables.table import (
    CLOSED,
    OPEN,
    has_company,
    invited_ids,
    is_empty,
    is_member,
    is_taken,
    seated_ids,
)


def seated(seats: Iterable[StoredSeat], request: bytes = b"") -> TableEvent:
    """Return the event that makes these the seats."""
    return TableEvent(seated=TableSeating(seats=seats, request=request))


def bot_seat(level: str) -> StoredSeat:
    """Return a seat with an AI in it."""
    return StoredSeat(holder=MatchSeat(bot_level=level))


def join(table: StoredTable, player: MatchSeat, seat: int | None, *, blocked: bool = False) -> list[TableEvent]:
    """Seat a player: where they ask, else where a seat is reserved for them, else in the lowest empty one."""
    seats = list(table.seats)
    own = [number for number, each in enumerate(seats) if each.holder.player_id == player.player_id]
    if own and (seat is None or seat in own):
        if not any(seats[number].reserved for number in own):
            return []
        wanted = own
    else:
        _check_open(table)
        if player.player_id in table.barred:
            raise MatchmakingReason.REMOVED_FROM_TABLE()
        wanted = [*own, _empty_seat(seats, seat, range(len(seats)))]
    _check_open(table)
    if blocked:
        raise MatchmakingReason.JOIN_REFUSED()
    for number in wanted:
        seats[number] = StoredSeat(holder=player)
    return [seated(seats)]


def leave(table: StoredTable, account_id: str) -> list[TableEvent]:
    """Take somebody away from the table. It passes to the next player if they host, and closes if there is none."""
    if not is_member(table, account_id) or table.state == CLOSED:
        return []
    _check_open(table)
    seats = _without(table.seats, account_id)
    if table.host_id != account_id:
        # A rematch stays open, since programs written for release 0.1.0 may give the declined seat to an AI.
        declined = account_id in invited_ids(table) and not table.plan.rematch_of
        in_vain = declined and not has_company(seats) and not any(map(is_empty, table.seats))
        return [seated(seats), *[TableEvent(ended=CLOSED)] * in_vain]
    others = seated_ids(seats)
    return [seated(seats), TableEvent(host_set=others[0]) if others else TableEvent(ended=CLOSED)]


def add_bot(table: StoredTable, host_id: str, level: str, seat: int | None, request: bytes) -> list[TableEvent]:
    """Put an AI in a seat: by default the highest empty one."""
    _check_host(table, host_id)
    if request in table.requests:
        return []
    _check_open(table)
    seats = list(table.seats)
    seats[_empty_seat(seats, seat, reversed(range(len(seats))))] = bot_seat(level)
    return [seated(seats, request)]


def clear_seat(table: StoredTable, host_id: str, seat: int) -> list[TableEvent]:
    """Remove an AI, one of the host's own seats, or another player for good."""
    _check_host(table, host_id)
    _check_open(table)
    seats = list(table.seats)
    player_id = seats[_check_seat(seats, seat)].holder.player_id
    if is_empty(seats[seat]):
        return []
    if player_id not in ("", host_id):
        return [seated(_without(seats, player_id)), TableEvent(barred=player_id)]
    seats[seat] = StoredSeat()
    return [seated(seats)]


def start_early(table: StoredTable, host_id: str, bot_level: str | None) -> list[TableEvent]:
    """Give the seats that aren't taken to AIs of a level, or with none remove them."""
    _check_host(table, host_id)
    if table.match_id:
        return []
    _check_open(table)
    if bot_level is None:
        return [seated(filter(is_taken, table.seats))]
    return [seated(seat if is_taken(seat) else bot_seat(bot_level) for seat in table.seats)]


def close(table: StoredTable, host_id: str | None) -> list[TableEvent]:
    """Close the table, for its host or, with None, for an operator or the app that made it."""
    if host_id is not None:
        _check_host(table, host_id)
    if table.state == CLOSED:
        return []
    _check_open(table)
    return [TableEvent(ended=CLOSED)]


def rematch_seats(table: StoredTable, player_id: str) -> list[StoredSeat]:
    """Return the seats of a rematch that a player offers: everybody moves on by one, and the others' are reserved."""
    holders = [seat.holder for seat in table.seats]
    return [StoredSeat(holder=h, reserved=h.player_id not in ("", player_id)) for h in [holders[-1], *holders[:-1]]]


def _check_open(table: StoredTable) -> None:
    if table.state != OPEN:
        raise MatchmakingReason.TABLE_NOT_OPEN()


def _check_host(table: StoredTable, account_id: str) -> None:
    if table.host_id != account_id:
        raise MatchmakingReason.NOT_HOST()


def _check_seat(seats: Sequence[StoredSeat], seat: int) -> int:
    if not 0 <= seat < len(seats):
        raise invalid("seat", f"must be from 0 to {len(seats) - 1}")
    return seat


def _empty_seat(seats: Sequence[StoredSeat], asked: int | None, order: Iterable[int]) -> int:
    for number in order if asked is None else [_check_seat(seats, asked)]:
        if is_empty(seats[number]):
            return number
    raise MatchmakingReason.SEAT_TAKEN()


def _without(seats: Iterable[StoredSeat], player_id: str) -> list[StoredSeat]:
    return [StoredSeat() if seat.holder.player_id == player_id else seat for seat in seats]
