"""Judges which of a round's open tables are slow, and which of their seats are absent."""

from collections.abc import Iterable
from statistics import median

from tablestream.api.v1 import match_pb2
from tablestream.api.v1.tournament_live_pb2 import SeatOverview, TableOverview
from tablestream.tournaments.domain.competition import Round, Table
from tablestream.tournaments.domain.formats import time_limit_ms
from tablestream.tournaments.domain.state import State
from tablestream.tournaments.transport.table_probe import Sighting

_SLOW_ALLOWANCE_MS = 3_600_000
"""With so long a turn, as in the queue's slow classes, nobody stays connected."""
_TAKEN_OVER = (match_pb2.OCCUPANCY_RESIGNED, match_pb2.OCCUPANCY_TIMED_OUT)
_LAST_SHARE_OF_TIME = 0.1
_LAST_SHARE_OF_TABLES = 0.2
_VERSIONS_TO_COMPARE = 20
"""Before the median table has made so many, one long thought would make a table slow."""


def is_live(state: State) -> bool:
    """Return whether a tournament's matches are played at a sitting."""
    return state.setup.format.clock.allowance.ToMilliseconds() < _SLOW_ALLOWANCE_MS


def usual_version(sightings: Iterable[Sighting | None]) -> float:
    """Return how far the median table has come."""
    return median([seen.update.version for seen in sightings if seen] or [0])


def table_overview(
    state: State, played: Round, table: Table, seen: Sighting | None, usual: float, now: int
) -> TableOverview:
    """Return how a table is getting on, without its seats' names."""
    shown = TableOverview(
        number=table.number,
        match_id=state.match_id(played.number, table.number, table.replays),
        seats=[SeatOverview(entrant_id=entrant_id) for entrant_id in table.entrants],
        unknown=seen is None,
    )
    # A pause moves the limit only as it ends.
    shown.deadline.FromMilliseconds(table.deadline + (0 if state.paused_at is None else now - state.paused_at))
    # How far a team has come, and who is asked what, would tell others of the deal.
    sealed = bool(state.competition.team_size)
    if seen is not None:
        shown.last_move_time.CopyFrom(seen.update.time)
        shown.version = 0 if sealed else seen.update.version
        if seen.update.status == match_pb2.MATCH_STATUS_FINISHED:
            return shown
        for number, seat in enumerate(shown.seats):
            _judge_seat(state, seat, number, seen, now)
            seat.awaited &= not sealed
    shown.slow = state.paused_at is None and (
        table.deadline - now < _LAST_SHARE_OF_TIME * time_limit_ms(state.setup.format, played.stage)
        or played.open_count <= _LAST_SHARE_OF_TABLES * len(played.tables)
        or (usual >= _VERSIONS_TO_COMPARE and 0 < shown.version < usual / 2)
    )
    return shown


def _judge_seat(state: State, seat: SeatOverview, number: int, seen: Sighting, now: int) -> None:
    update, status, holder = seen.update, seen.update.seats[number], state.entrants[seat.entrant_id].holder
    seat.awaited = any(each.seat == number and not each.window for each in update.awaited)
    seat.strikes = status.strikes
    seat.absent = seat.taken_over = status.occupancy in _TAKEN_OVER
    if status.occupancy != match_pb2.OCCUPANCY_PLAYER:
        return
    # Programs, and apps for their users, may play with no stream open.
    if seen.connected is not None and not (holder and (holder.bot_account or holder.app_id)):
        seat.connected = number in seen.connected
        seat.absent = not seat.connected
    if seat.awaited and update.status == match_pb2.MATCH_STATUS_RUNNING:
        patience = state.setup.format.clock.allowance.ToMilliseconds() * (0.5 if status.strikes else 2)
        seat.absent |= now - update.time.ToMilliseconds() > patience
