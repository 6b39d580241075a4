"""What has to happen to a match without anybody asking: a deadline, an AI's move, compaction."""

from collections.abc import Container
from typing import NamedTuple

from msgspec import Struct

from tablestream.engine.domain.pending import PendingVersion
from tablestream.engine.domain.state import MatchState


class Deadline(NamedTuple):
    """Due work: the match's earliest deadline."""

    match_id: str

    def member(self) -> str:
        return self.match_id


class BotMove(NamedTuple):
    """Due work: an AI seat's required decision."""

    match_id: str
    seat: int
    tenure: int
    asked_version: int

    def member(self) -> str:
        return f"{self.match_id} {self.seat} {self.tenure} {self.asked_version}"


class Compaction(NamedTuple):
    """Due work: compressing a finished match whose retry period is over, or that is due for the archive."""

    match_id: str

    def member(self) -> str:
        return f"{self.match_id} compact"


Work = Deadline | BotMove | Compaction


def read_member(member: bytes) -> Work:
    """Return the work that a member of the sorted set stands for."""
    match_id, *rest = member.decode().split()
    if not rest:
        return Deadline(match_id)
    return Compaction(match_id) if rest == ["compact"] else BotMove(match_id, *map(int, rest))


class Schedule(Struct, frozen=True, gc=False):
    """How one version changes the due work."""

    changes: str
    """A line `TIME MEMBER` for each change, where a time of 0 removes the member."""
    send_now: list[BotMove]
    """These are stored as already leased: whoever stored the version sends them, and saves the wait for a poll."""


def schedule(pending: PendingVersion, lease_ms: int, compaction_ms: int, carried: Container[int] = ()) -> Schedule:
    """Return the changes that a finished pending version needs. The `carried` seats' watches keep their pace."""
    state, match_id = pending.state, pending.state.id
    lines, send_now = [f"{state.deadline_ms} {match_id}"], []
    if not (state.has_bots or pending.before.has_bots or state.result is not None):
        return Schedule(lines[0], [])
    mover = pending.command.seat if pending.command.bot else None
    were, are = bot_moves(pending.before), bot_moves(state)
    lines += [f"0 {move.member()}" for move in were if move not in are]
    pace = pace_of(state)
    for move in are:
        carries_on = move.seat == mover and not state.limits.pace
        if move not in were or move.seat == mover:
            wait_ms = pace + lease_ms if move.seat in carried else pace or lease_ms
            lines.append(f"{pending.now + wait_ms} {move.member()}")
            if not pace and not carries_on:
                send_now.append(move)
    if state.result is not None and not state.sealed:
        lines.append(f"{pending.now + compaction_ms} {Compaction(match_id).member()}")
    return Schedule("\n".join(lines), send_now)


def accounts_of(state: MatchState) -> tuple[str, ...]:
    """Return the accounts whose turns at the workers a match's AI seats may use.

    They are the people who are playing; or else its tournament, its first player or its host. Older matches of AI seats
    alone have none of these, and share the empty name.
    """
    playing = [player for player, seat in zip(state.players, state.occupants, strict=True) if not seat.bot_level]
    return tuple(playing) or (next(filter(None, (state.info.tournament_id, *state.players)), state.host_id),)


def person_due_by(state: MatchState, time_ms: int) -> bool:
    """Return whether a seat that its player holds has a deadline by then."""
    return any(0 < seat.deadline_ms <= time_ms and not state.occupants[seat.seat].bot_level for seat in state.seats)


def pace_of(state: MatchState) -> int:
    """Return for how many milliseconds an AI seat waits before each move."""
    return 0 if state.relieved else state.limits.pace


def bot_moves(state: MatchState) -> list[BotMove]:
    """Return the moves that AI seats have to make."""
    if not state.has_bots:
        return []
    return [
        BotMove(state.id, clock.seat, occupant.since_version, clock.asked_version)
        for occupant, clock in zip(state.occupants, state.seats, strict=True)
        if occupant.bot_level and clock.deadline_ms
    ]
