"""Decides who gets in and out: rosters, sign-up, approval, claims, check-in and withdrawal."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from random import Random

from tablestream.api.store.v1.tournaments_pb2 import TournamentEvent as Event
from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.api.v1.match_pb2 import MatchSeat
from tablestream.api.v1.scoring_pb2 import SkillRating
from tablestream.infra.errors import CommonReason, Refusal, invalid
from tablestream.infra.fields import check_id, check_text
from tablestream.infra.look_alikes import draws_something
from tablestream.infra.match_setup import known_level
from tablestream.tournaments.domain.change import Change
from tablestream.tournaments.domain.competition import IN, NOT_ADMITTED, Entrant
from tablestream.tournaments.domain.creation import needs_rating
from tablestream.tournaments.domain.errors import TournamentReason
from tablestream.tournaments.domain.names import MAX_NAME, name_key, split_number
from tablestream.tournaments.domain.progress import entry_closed, give_up_open_seats
from tablestream.tournaments.domain.state import State

MAX_RETURNS = 10
MAX_PENDING = 1000
MAX_UNADMITTED = 10_000
"""Those who wait for approval, together with those who were rejected or gave up waiting."""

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
    teams = [team_meant(state, given.team) for given in roster]
    _check_room(state, len(roster), teams)
    names, holders = set[str](), set[str]()
    for number, given in enumerate(roster):
        key = name_key(given.name)
        if key in names or key in state.by_name or given.player_id in holders or given.player_id in state.by_player:
            raise TournamentReason.DUPLICATE_ENTRANT(f"{given.name!r} is in the tournament already.", index=number)
        names.add(key)
        holder = None
        if given.player_id:
            holder = _unasked(state, players.get(given.player_id), f"entrants[{number}].player_id")
            holders.add(given.player_id)
        _add_place(change, len(state.entrants) + number + 1, given, teams[number], holder)


def seat_members(change: Change, members: Sequence[tuple[pb.Entrant, MatchSeat | None]]) -> None:
    """Add those who have agreed elsewhere to play, with their players. Whoever is there already is passed over."""
    state, newcomers = change.state, []
    for given, holder in members:
        if holder is not None and holder.player_id in state.by_player:
            continue
        if (place := state.entrants.get(state.by_name.get(name_key(given.name), 0))) is None:
            newcomers.append((given, holder))
        elif holder is not None and holder.player_id and place.holder is None and not state.over:
            change.add(claimed={"entrant_id": place.id, "holder": holder})
    if not newcomers:
        return
    change.refuse_if_over()
    if entry_closed(state):
        raise TournamentReason.ENTRY_CLOSED()
    _check_room(state, len(newcomers), [given.team for given, _ in newcomers])
    for entrant_id, (given, holder) in enumerate(newcomers, len(state.entrants) + 1):
        _add_place(change, entrant_id, given, given.team, holder)


def sign_up(change: Change, player: MatchSeat, club: str, team: str, rating: SkillRating | None = None) -> None:
    """Enter a player, or take one back who withdrew. `rating` is theirs, if the requirements depend on it."""
    state, wanted = change.state, change.state.setup.entry_requirements
    entrant = state.entrants.get(state.by_player.get(player.player_id, 0))
    if entrant is not None and entrant.out in (IN, pb.ENTRANT_STATUS_PENDING):
        return
    change.refuse_if_over()
    if entrant is not None and entrant.out != pb.ENTRANT_STATUS_WITHDRAWN:
        raise _why_out(entrant)
    if entrant is not None and entrant.id in state.barred:
        raise TournamentReason.ENTRY_REJECTED("An organiser has removed this player from the series.")
    admitted = entrant is not None and entrant.admitted
    if not admitted and state.setup.roster_only:
        raise TournamentReason.ROSTER_ONLY()
    if entry_closed(state) or 0 < state.setup.last_entry_round <= state.round_number:
        raise TournamentReason.ENTRY_CLOSED()
    if not admitted:
        check_requirements(wanted, player, rating)
    if pending := wanted.approval_required and not admitted:
        _check_waiting_list(state, new=entrant is None)
    if entrant is None:
        team = team_meant(state, team)
        check_teams(state, [team])
        if not pending:
            _check_room(state, 1, [])
        entered = new_entry(change, len(state.entrants) + 1, club, team)
        entered.holder.CopyFrom(player)
        entered.pending = pending
    elif state.comings_and_goings[entrant.id] > 2 * MAX_RETURNS:
        raise TournamentReason.TOO_MANY_CHANGES(f"An entrant may come back {MAX_RETURNS} times.", limit=MAX_RETURNS)
    elif pending:
        change.add(status_changed={"entrant_id": entrant.id, "out": pb.ENTRANT_STATUS_PENDING})
    else:
        reinstate(change, entrant)


def check_requirements(wanted: pb.EntryRequirements, player: MatchSeat, rating: SkillRating | None) -> None:
    """Refuse a player who lacks what entry requires, apart from approval."""
    refuse = TournamentReason.ENTRY_REQUIREMENTS_NOT_MET
    if wanted.no_bot_accounts and player.bot_account:
        raise refuse("Bot accounts can't enter.")
    if rating is None:
        if needs_rating(wanted):  # An edit has come between the look-up and this decision.
            raise TournamentReason.TOURNAMENT_BUSY()
    elif rating.match_count < wanted.min_rated_matches:
        played = f"{wanted.min_rated_matches} rated match{'es' * (wanted.min_rated_matches > 1)}"
        raise refuse(f"Entry needs {played} of this game, and you have played {rating.match_count}.")
    elif wanted.HasField("min_rating") and rating.value < wanted.min_rating:
        raise refuse(f"Entry needs a rating of at least {wanted.min_rating:g}, and yours is {rating.value:g}.")
    elif wanted.HasField("max_rating") and rating.value > wanted.max_rating:
        raise refuse(f"Entry needs a rating of at most {wanted.max_rating:g}, and yours is {rating.value:g}.")


def approve(change: Change, entrant: Entrant) -> None:
    """Let in an entrant who waits for approval, or was rejected."""
    if entrant.out and entrant.out not in NOT_ADMITTED:
        raise _why_out(entrant)
    reinstate(change, entrant)


def reject(change: Change, entrant: Entrant) -> None:
    """Turn down an entrant who waits for approval. They can't sign up again."""
    if entrant.admitted:
        raise TournamentReason.ENTRANT_NOT_IN("They don't wait for approval. Withdraw or disqualify them instead.")
    if entrant.out != pb.ENTRANT_STATUS_REJECTED:
        change.add(status_changed={"entrant_id": entrant.id, "out": pb.ENTRANT_STATUS_REJECTED})


def claim(change: Change, player: MatchSeat, code: str) -> None:
    """Give a player the place that has this code. An entry that they have already is merged with it."""
    state = change.state
    place = state.entrants.get(state.by_code.get("".join(filter(str.isalnum, code)).upper(), 0))
    own = state.entrants.get(state.by_player.get(player.player_id, 0))
    if place is not None and place is own:
        if place.reissued:
            change.add(claimed={"entrant_id": place.id, "holder": player})
        sign_up(change, player, "", "")
        return
    change.refuse_if_over()
    if place is None or not place.claimable or place.out:
        raise TournamentReason.WRONG_CLAIM_CODE()
    if own is not None and own.out == pb.ENTRANT_STATUS_DISQUALIFIED:
        raise TournamentReason.DISQUALIFIED()
    if own is not None and not own.claim_code:
        place = _merge(change, own, place)
    else:
        if own is not None:
            # They had used somebody else's code. That place is given up only if the organiser has reissued it.
            if not (own.reissued and own.name) or state.has_been_seated(own.id):
                raise TournamentReason.DUPLICATE_ENTRANT("This player has another place in the tournament.")
            change.add(claimed={"entrant_id": own.id})
        change.add(claimed={"entrant_id": place.id, "holder": player})
    if state.round_number and not place.checked_in:
        change.add(check_in_changed={"entrant_id": place.id, "checked_in": True})


def reissue_code(change: Change, entrant: Entrant) -> None:
    """Give a place a new code in place of its old one. Its holder plays on until somebody uses that."""
    change.refuse_if_over()
    if entrant.holder is not None and entrant.holder.bot_level:
        raise invalid("act.reissue_code.entrant_id", "must not be an AI entrant")
    if entrant.out:
        raise _why_out(entrant)
    change.add(code_issued={"entrant_id": entrant.id, "claim_code": new_code(change.chance)})


def check_in(change: Change, entrant: Entrant, *, by_organiser: bool = False) -> None:
    """Have an entrant seated from the next round on. The organiser needn't wait for check-in to open."""
    change.refuse_if_over()
    if entrant.out:
        raise _why_out(entrant)
    opens = change.state.setup.check_in_time
    if not entrant.checked_in:
        if change.now < opens.ToMilliseconds() and not by_organiser and not change.state.round_number:
            raise TournamentReason.CHECK_IN_NOT_OPEN(f"Check-in opens at {opens.ToJsonString()}.")
        change.add(check_in_changed={"entrant_id": entrant.id, "checked_in": True})


def withdraw(change: Change, entrant: Entrant, *, after_round: bool = False) -> None:
    """Take an entrant out of the rounds to come."""
    if entrant.out not in (IN, pb.ENTRANT_STATUS_PENDING):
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
        if not entrant.admitted:
            change.refuse_if_over()
            if entry_closed(state):
                raise TournamentReason.ENTRY_CLOSED()
        _check_room(state, 1, [entrant.team], returning=entrant)
        change.add(status_changed={"entrant_id": entrant.id, "out": IN})
        if state.round_number and not entrant.checked_in:
            change.add(check_in_changed={"entrant_id": entrant.id, "checked_in": True})


def written_code(code: str) -> str:
    """Return a claim code in groups, as it is handed out."""
    return "-".join(code[start : start + 4] for start in range(0, len(code), 4))


def new_entry(change: Change, entrant_id: int, club: str, team: str) -> Event.Entered:
    """Add an entrant, and return the event for the caller to say who it is."""
    state = change.state
    entered = Event.Entered(
        entrant_id=entrant_id,
        club=club,
        team=team if state.competition.team_size else "",
        lot=change.chance.randrange(1, 1_000_000),
        checked_in=not state.setup.check_in_required or state.round_number > 0,
    )
    return change.add(entered=entered).entered


def team_meant(state: State, typed: str) -> str:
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


def new_code(chance: Random) -> str:
    """Return a random claim code."""
    base = len(_CODE_LETTERS)
    number = chance.randrange(base**_CODE_LENGTH)
    return "".join(_CODE_LETTERS[number // base**place % base] for place in range(_CODE_LENGTH))


def _add_place(change: Change, entrant_id: int, given: pb.Entrant, team: str, holder: MatchSeat | None) -> None:
    entered = new_entry(change, entrant_id, given.club, team)
    entered.name = given.name
    if given.HasField("rating"):
        entered.rating = given.rating
    if level := given.bot_level or (holder and holder.bot_level):
        entered.holder.bot_level, entered.checked_in = level, True
    elif holder is None:
        entered.claim_code = new_code(change.chance)
    else:
        entered.holder.CopyFrom(holder)


def _merge(change: Change, own: Entrant, place: Entrant) -> Entrant:
    """Make one entry of a player's own and the place that they claim, and return it. No result is ever dropped."""
    state = change.state
    played = state.has_been_seated(own.id)
    if played and state.has_been_seated(place.id):
        raise TournamentReason.DUPLICATE_ENTRANT("This player has another place, and both have been seated.")
    change.add(merged={"entrant_id": own.id, "place_id": place.id, "entry_kept": played})
    if played and own.out:
        check_teams(state, [own.team], returning=own)
        change.add(status_changed={"entrant_id": own.id, "out": IN})
    return own if played else place


def _why_out(entrant: Entrant) -> Refusal:
    if entrant.out == pb.ENTRANT_STATUS_DISQUALIFIED:
        return TournamentReason.DISQUALIFIED()
    if entrant.out == pb.ENTRANT_STATUS_REJECTED:
        return TournamentReason.ENTRY_REJECTED()
    pending = entrant.out == pb.ENTRANT_STATUS_PENDING
    return TournamentReason.ENTRANT_NOT_IN(
        "The entry waits for an organiser's approval." if pending else "They withdrew."
    )


def _check_waiting_list(state: State, *, new: bool) -> None:
    counts = state.headcount
    if counts.entrants[pb.ENTRANT_STATUS_PENDING] >= MAX_PENDING or (new and counts.unadmitted >= MAX_UNADMITTED):
        raise TournamentReason.TOURNAMENT_FULL("Too many have asked for the organiser's approval.", limit=MAX_PENDING)


def _check_room(state: State, count: int, teams: Sequence[str], *, returning: Entrant | None = None) -> None:
    most, taken = state.setup.max_entrants, state.headcount.remaining
    # The withdrawn and the disqualified hold no place. But they are remembered, so there is a limit with them too.
    remembered = len(state.entrants) - state.headcount.unadmitted
    if taken + count > most or (not (returning and returning.admitted) and remembered + count > 2 * most + 100):
        raise TournamentReason.TOURNAMENT_FULL(
            f"The tournament takes {most} entrants and has {taken}, so there is no room for {count} more.", limit=most
        )
    check_teams(state, teams, returning=returning)


def check_teams(state: State, teams: Sequence[str], *, returning: Entrant | None = None) -> None:
    """Refuse unless there is room for one more member for each time that a team is named."""
    size, joining = state.competition.team_size, Counter[str]()
    for team in filter(None, teams if size else ()):
        joining[key := name_key(team)] += 1
        members = [state.entrants[member] for member in state.teams.get(key, ())]
        members = [member for member in members if member is not returning]
        if joining[key] + sum(member.out != pb.ENTRANT_STATUS_WITHDRAWN for member in members) > size:
            raise TournamentReason.TEAM_FULL(f"The team {team!r} would have more than {size} members.", limit=size)
