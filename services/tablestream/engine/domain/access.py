"""Works out which seats a caller holds in a match, and what a spectator may see of it."""

from typing import NamedTuple

from tablestream.engine.domain.errors import EngineReason
from tablestream.engine.domain.house import Standing, standing
from tablestream.engine.domain.state import MatchState
from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.errors import CommonReason, invalid
from tablestream.rules import Seat, Viewer

_UNRESTRICTED = (Role.SERVICE, Role.OPERATOR)


class Viewpoint(NamedTuple):
    """Whether a caller reads a match as a seat or as a spectator, and with what delay."""

    seat: Viewer
    delay_ms: int = 0


def acting_player(caller: Caller, player_id: str) -> str:
    """Return the player who is calling, or for whom an app claims to; empty if there is none."""
    if caller.role is Role.APP:
        return player_id
    own = caller.subject if caller.role is Role.PLAYER else ""
    if player_id and player_id != own:
        raise CommonReason.NOT_YOUR_USER()
    return own


def seats_of(state: MatchState, caller: Caller, player_id: str) -> list[Seat]:
    """Return the seats that belong to the caller, whether or not an AI has taken them over."""
    if caller.role is Role.BOT:
        occupant = state.occupants[caller.seat] if caller.subject == state.info.id else None
        if occupant is None:
            raise EngineReason.NOT_SEATED()
        if not occupant.bot_level or occupant.since_version != caller.generation:
            raise CommonReason.TOKEN_REVOKED("The seat has been reclaimed.")
        return [Seat(caller.seat)]
    player = acting_player(caller, player_id)
    seats = []
    for seat, holder in enumerate(state.players):
        if player and holder == player:
            if caller.role is Role.APP and state.apps[seat] != caller.subject:
                raise CommonReason.NOT_YOUR_USER()
            seats.append(Seat(seat))
    return seats


def viewpoint(state: MatchState, caller: Caller, player_id: str, seat: int | None) -> Viewpoint:
    """Return how the caller reads the match: as the named seat, as their lowest seat, or as a spectator."""
    seats = seats_of(state, caller, player_id)
    if seat is not None and seat not in seats:
        raise EngineReason.NOT_SEATED()
    if seats:
        return Viewpoint(seats[0] if seat is None else Seat(seat))
    if caller.role in _UNRESTRICTED:
        return Viewpoint(None)
    if caller.role is Role.APP and not (player_id or state.sealed) and standing(state, caller.subject) != Standing.NONE:
        return Viewpoint(None)
    if state.info.spectating.forbidden:
        raise EngineReason.SPECTATING_FORBIDDEN()
    if state.sealed:
        raise EngineReason.SPECTATING_FORBIDDEN("Only its players may read this match while it is sealed.")
    return Viewpoint(None, state.info.spectating.delay.ToMilliseconds())


def check_may_export(state: MatchState, caller: Caller, player_id: str, now: int) -> None:
    """Refuse unless the caller may have the match whole, with its secrets and its seed."""
    delay = viewpoint(state, caller, player_id, None).delay_ms
    if state.result is None or (delay and state.result.end_time.ToMilliseconds() + delay > now):
        raise EngineReason.MATCH_NOT_FINISHED()
    if state.sealed:
        raise EngineReason.MATCH_SEALED()


def own_seat(state: MatchState, caller: Caller, player_id: str, seat: int | None) -> Seat:
    """Return the seat that a player's control is for."""
    seats = seats_of(state, caller, player_id)
    if not seats or (seat is not None and seat not in seats):
        raise EngineReason.NOT_SEATED()
    if seat is None and len(seats) > 1:
        raise invalid("seat", "must be given by a player who holds several")
    return seats[0] if seat is None else Seat(seat)
