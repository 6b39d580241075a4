"""Decides who gets in and out: rosters, sign-up, claims, check-in and withdrawal."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from tablestream.api.store.v1.tournaments_pb2 import TournamentEvent as Event
from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.api.v1.match_pb2 import MatchSeat
from tablestream.infra.errors import CommonReason, invalid
from tablestream.infra.fields import check_id, check_text
from tablestream.infra.look_alikes import draws_something
from tablestream.infra.match_setup import known_level
from tablestream.tournaments.domain.change import Change
from tablestream.tournaments.domain.competition import IN, Entrant
from tablestream.tournaments.domain.errors import TournamentReason
from tablestream.tournaments.domain.names import MAX_NAME, name_key, split_number
from tablestream.tournaments.domain.progress import entry_closed, give_up_open_seats
from tablestream.tournaments.domain.state import State

MAX_RETURNS = 10

_CODE_LETTERS = "ABCDEFGHJKMNPQRSTVWXYZ23456789"  # No two of these characters look alike.
_CODE_LENGTH = 12


def check_roster(entrants: Sequence[pb.Entrant], most: int) -> list[pb.Entrant]:
    """Return the entrants with their text tidied, if each is sound by itself."""
    if not 1 <= len(entrants) <= most:
        raise invalid("entrants", f"must have 1 to {most} entrants")
    checked = []
    for number, given in enumerate(entrants):
        field = f"entrants[{number}]"
        if not math.isfinite(given.rating):
            raise invalid(f"{field}.rating", "must be a number")
        if given.player_id and given.bot_level:
            raise invalid(field, "must not have both a `player_id` and a `bot_level`")
        checked.append(
            pb.Entrant(
                name=check_text(f"{field}.name", given.name, MAX_NAME),
                rating=given.rating if given.HasField("rating") else None,
                club=given.club and check_text(f"{field}.club", given.club, MAX_NAME),
                team=given.team and check_text(f"{field}.team", given.team, MAX_NAME),
                player_id=given.player_id and check_id(f"{field}.player_id", given.player_id),
                bot_level=given.bot_level and known_level(given.bot_level),
            )
        )
    return checked


def add_roster(change: Change, roster: Sequence[pb.Entrant], players: Mapping[str, MatchSeat]) -> None:
    """Add a roster that `check_roster` returned. `players` has those of its players who exist."""
    state = change.state
    change.refuse_if_over()
    if entry_closed(state):
        raise TournamentReason.ENTRY_CLOSED()
    teams = [_team_meant(state, given.team) for given in roster]
    _check_room(state, len(roster), teams)
    names, holders = set[str](), set[str]()
    for number, given in enumerate(roster):
        key = name_key(given.name)
        if key in names or key in state.by_name or given.player_id in holders or given.player_id in state.by_player:
            raise TournamentReason.DUPLICATE_ENTRANT(f"{given.name!r} is in the tournament already.", index=number)
        names.add(key)
        entered = _entered(change, len(state.entrants) + number + 1, given.club, teams[number])
        entered.name = given.name
        if given.HasField("rating"):
            entered.rating = given.rating
        if given.bot_level:
            entered.holder.bot_level, entered.checked_in = given.bot_level, True
        elif not given.player_id:
            entered.claim_code = _new_code(change)
        else:
            entered.holder.CopyFrom(_unasked(state, players.get(given.player_id), f"entrants[{number}].player_id"))
            holders.add(given.player_id)


def sign_up(change: Change, player: MatchSeat, club: str, team: str) -> None:
    """Enter a player, or take one back who withdrew."""
    state = change.state
    entrant = state.entrants.get(state.by_player.get(player.player_id, 0))
    if entrant is not None and not entrant.out:
        return
    change.refuse_if_over()
    if entrant is not None and entrant.out == pb.ENTRANT_STATUS_DISQUALIFIED:
        raise TournamentReason.DISQUALIFIED()
    if entrant is None and state.setup.roster_only:
        raise TournamentReason.ROSTER_ONLY()
    if entry_closed(state) or 0 < state.setup.last_entry_round <= state.round_number:
        raise TournamentReason.ENTRY_CLOSED()
    if entrant is None:
        team = _team_meant(state, team)
        _check_room(state, 1, [team])
        _entered(change, len(state.entrants) + 1, club, team).holder.CopyFrom(player)
    elif state.comings_and_goings[entrant.id] > 2 * MAX_RETURNS:
        raise TournamentReason.TOO_MANY_CHANGES(f"An entrant may come back {MAX_RETURNS} times.", limit=MAX_RETURNS)
    else:
        reinstate(change, entrant)


def claim(change: Change, player: MatchSeat, code: str) -> None:
    """Give a player the place on the roster that has this code."""
    state = change.state
    entrant = state.entrants.get(state.by_code.get("".join(filter(str.isalnum, code)).upper(), 0))
    if entrant is not None and state.by_player.get(player.player_id) == entrant.id:
        sign_up(change, player, "", "")
        return
    change.refuse_if_over()
    if entrant is None or entrant.holder is not None or entrant.out:
        raise TournamentReason.WRONG_CLAIM_CODE()
    if player.player_id in state.by_player:
        raise TournamentReason.DUPLICATE_ENTRANT("This player has another place in the tournament.")
    change.add(claimed={"entrant_id": entrant.id, "holder": player})
    if state.round_number:
        check_in(change, entrant, by_organiser=True)


def check_in(change: Change, entrant: Entrant, *, by_organiser: bool = False) -> None:
    """Have an entrant seated from the next round on. The organiser needn't wait for check-in to open."""
    change.refuse_if_over()
    if entrant.out:
        disqualified = entrant.out == pb.ENTRANT_STATUS_DISQUALIFIED
        raise TournamentReason.DISQUALIFIED() if disqualified else TournamentReason.ENTRANT_NOT_IN("They withdrew.")
    opens = change.state.setup.check_in_time
    if not entrant.checked_in:
        if change.now < opens.ToMilliseconds() and not by_organiser and not change.state.round_number:
            raise TournamentReason.CHECK_IN_NOT_OPEN(f"Check-in opens at {opens.ToJsonString()}.")
        change.add(check_in_changed={"entrant_id": entrant.id, "checked_in": True})


def withdraw(change: Change, entrant: Entrant, *, after_round: bool = False) -> None:
    """Take an entrant out of the rounds to come."""
    if entrant.out:
        return
    change.refuse_if_over()
    change.add(status_changed={"entrant_id": entrant.id, "out": pb.ENTRANT_STATUS_WITHDRAWN})
    if not after_round:
        # The engine says whether a player left. So one who withdraws just after their last move keeps the result.
        give_up_open_seats(change, entrant.id, rule_forfeit=entrant.holder is None or not entrant.holder.player_id)


def reinstate(change: Change, entrant: Entrant) -> None:
    """Take an entrant back in. What they forfeited stays lost."""
    state = change.state
    if entrant.out:
        _check_room(state, 1, [entrant.team], returning=entrant)
        change.add(status_changed={"entrant_id": entrant.id, "out": IN})
        if state.round_number and not entrant.checked_in:
            change.add(check_in_changed={"entrant_id": entrant.id, "checked_in": True})


def written_code(code: str) -> str:
    """Return a claim code in groups, as it is handed out."""
    return "-".join(code[start : start + 4] for start in range(0, len(code), 4))


def _entered(change: Change, entrant_id: int, club: str, team: str) -> Event.Entered:
    state = change.state
    entered = Event.Entered(
        entrant_id=entrant_id,
        club=club,
        team=team if state.competition.team_size else "",
        lot=change.chance.randrange(1, 1_000_000),
        checked_in=not state.setup.check_in_required or state.round_number > 0,
    )
    return change.add(entered=entered).entered


def _team_meant(state: State, typed: str) -> str:
    """Return a team's stored name, if it was typed as it is shown, with its number."""
    name, number = split_number(typed)
    first = state.entrants.get(number)
    if first is None or first.side != number or not first.team:
        return typed
    return first.team if name_key(name) == name_key(first.team) or not draws_something(first.team) else typed


def _unasked(state: State, player: MatchSeat | None, field: str) -> MatchSeat:
    """Return a player whom an organiser may enter without their consent."""
    if player is None:
        raise invalid(field, "must be the id of a player")
    if player.app_id:
        raise CommonReason.NOT_YOUR_USER("Only their own app may enter an app's user. Give them a claim code instead.")
    if state.setup.format.rated:  # Not turning up to a rated match would lower their rating.
        raise invalid(field, "must be left out in a rated tournament, which players enter themselves or by claim code")
    return player


def _new_code(change: Change) -> str:
    base = len(_CODE_LETTERS)
    number = change.chance.randrange(base**_CODE_LENGTH)
    return "".join(_CODE_LETTERS[number // base**place % base] for place in range(_CODE_LENGTH))


def _check_room(state: State, count: int, teams: Sequence[str], *, returning: Entrant | None = None) -> None:
    most = state.setup.max_entrants
    if len(state.entrants) + count > most:
        # The withdrawn and the disqualified hold no place. But they are remembered, so there is a limit with them too.
        taken = state.headcount.remaining
        if taken + count > most or (not returning and len(state.entrants) + count > 2 * most + 100):
            raise TournamentReason.TOURNAMENT_FULL(
                f"The tournament takes {most} entrants and has {taken}, so there is no room for {count} more.",
                limit=most,
            )
    size, joining = state.competition.team_size, Counter[str]()
    for team in filter(None, teams if size else ()):
        joining[key := name_key(team)] += 1
        members = [state.entrants[member] for member in state.teams.get(key, ())]
        members = [member for member in members if member is not returning]
        if joining[key] + sum(member.out != pb.ENTRANT_STATUS_WITHDRAWN for member in members) > size:
            raise TournamentReason.TEAM_FULL(f"The team {team!r} would have more than {size} members.", limit=size)
