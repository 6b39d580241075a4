"""Decides who is in a series: rosters, joining, claims and leaving."""

import math
from collections import Counter
from collections.abc import Sequence

from tablestream.api.store.v1.series_pb2 import SeriesEvent
from tablestream.api.v1 import series_pb2 as pb
from tablestream.api.v1.match_pb2 import MatchSeat
from tablestream.api.v1.scoring_pb2 import SkillRating
from tablestream.api.v1.tournament_format_pb2 import STAGE_KIND_DUPLICATE
from tablestream.api.v1.tournament_pb2 import Entrant, OrganiserAct
from tablestream.infra.errors import invalid
from tablestream.infra.fields import check_text
from tablestream.infra.ports import DELETED_NAME
from tablestream.tournaments.domain.entry import MAX_RETURNS, check_requirements, new_code, written_code
from tablestream.tournaments.domain.errors import TournamentReason
from tablestream.tournaments.domain.names import MAX_NAME, name_key
from tablestream.tournaments.series.domain.errors import SeriesReason
from tablestream.tournaments.series.domain.plan import MAX_MEMBERS
from tablestream.tournaments.series.domain.state import IN, Member, SeriesChange, SeriesState

MAX_EVER = 5 * MAX_MEMBERS
"""Those who are out hold no place. But they are remembered, so there is a limit with them too."""


def add_roster(change: SeriesChange, roster: Sequence[Entrant]) -> None:
    """Add a roster that `check_roster` returned."""
    state = change.state
    change.refuse_if_closed()
    _check_room(state, len(roster), new=True)
    _check_teams(state, [given.team for given in roster])
    names = {name_key(member.name) for member in state.members.values()}
    for number, given in enumerate(roster):
        if given.player_id or given.bot_level:
            raise invalid(f"entrants[{number}]", "must have neither `player_id` nor `bot_level`: members claim a code")
        if (key := name_key(given.name)) in names:
            raise TournamentReason.DUPLICATE_ENTRANT(f"{given.name!r} is in the series already.", index=number)
        names.add(key)
        details = {"name": given.name, "club": given.club, "team": given.team, "claim_code": new_code(change.chance)}
        joined = change.add(joined={"member_id": state.last_member_id + number + 1, **details}).joined
        if given.HasField("rating"):
            joined.rating = given.rating


def join(change: SeriesChange, player: MatchSeat, rating: SkillRating | None = None) -> None:
    """Make a player a member, take one back, or note that one still wants to play."""
    state = change.state
    member = state.held_by(player.player_id)
    if member is not None and member.active and (member.changes or not state.is_league):
        return
    change.refuse_if_closed()
    if member is None:
        if state.plan.template.roster_only:
            raise TournamentReason.ROSTER_ONLY("This series is joined with a claim code from its organiser.")
        if state.plan.template.entry_requirements.approval_required:
            raise TournamentReason.ROSTER_ONLY("The organiser approves each entrant, so sign up for each event.")
        check_requirements(state.plan.template.entry_requirements, player, rating)
        _check_room(state, 1, new=True)
        change.add(joined={"member_id": state.last_member_id + 1, "holder": player})
    elif member.out == pb.SERIES_MEMBER_STATUS_REMOVED:
        raise SeriesReason.MEMBER_REMOVED()
    elif member.changes > 2 * MAX_RETURNS:
        raise TournamentReason.TOO_MANY_CHANGES(
            f"A member may come back {MAX_RETURNS} times from one event to the next.", limit=MAX_RETURNS
        )
    else:
        _take_back(change, member)


def claim(change: SeriesChange, player: MatchSeat, code: str) -> None:
    """Give a player the place that has this code."""
    state, typed = change.state, "".join(filter(str.isalnum, code[:100])).upper()
    member = next((each for each in state.members.values() if typed and each.claim_code == typed), None)
    own = state.held_by(player.player_id)
    if member is None and own is not None and typed and typed == own.used_code:  # They followed their link again.
        join(change, player)
        return
    change.refuse_if_closed()
    if member is None:
        raise TournamentReason.WRONG_CLAIM_CODE("No place in this series has this code. It may have been used.")
    if pb.SERIES_MEMBER_STATUS_REMOVED in (member.out, own.out if own else IN):
        raise SeriesReason.MEMBER_REMOVED()
    if own is not None and own is not member and own.name and own.used_code:
        raise TournamentReason.DUPLICATE_ENTRANT("This player has another place in the series.")
    change.add(claimed={"member_id": member.id, "holder": player})
    if member.out:
        _take_back(change, member)


def leave(change: SeriesChange, player_id: str) -> None:
    """Take a player out of the tournaments that haven't started."""
    if (member := change.state.held_by(player_id)) is None:
        raise SeriesReason.MEMBER_NOT_FOUND("This player isn't a member of the series.")
    if not member.has_left:
        change.add(status_changed={"member_id": member.id, "out": pb.SERIES_MEMBER_STATUS_LEFT})
        if member.out == pb.SERIES_MEMBER_STATUS_REMOVED:  # Leaving is no way out of that.
            change.add(status_changed={"member_id": member.id, "out": member.out})


def remove(change: SeriesChange, member: Member) -> None:
    """Take a member out, until an organiser reinstates them."""
    if member.out != pb.SERIES_MEMBER_STATUS_REMOVED:
        change.add(status_changed={"member_id": member.id, "out": pb.SERIES_MEMBER_STATUS_REMOVED})


def reinstate(change: SeriesChange, member: Member) -> None:
    """Take back a member who was removed, or absent. Only they can take back their own leaving."""
    change.refuse_if_closed()
    if member.out == pb.SERIES_MEMBER_STATUS_LEFT or member.name == DELETED_NAME:
        raise invalid("reinstate_member_id", "must not be a member who left. They can join again themselves")
    if member.has_left:
        change.add(status_changed={"member_id": member.id, "out": pb.SERIES_MEMBER_STATUS_LEFT})
    elif member.out:
        _take_back(change, member)


def edit(change: SeriesChange, asked: OrganiserAct.EditEntrant) -> None:
    """Change a member's details. What is unset stays."""
    state, member = change.state, change.state.member(asked.entrant_id)
    change.refuse_if_closed()
    if not math.isfinite(asked.rating) or (asked.clear_rating and asked.HasField("rating")):
        raise invalid("edit_member.rating", "must be a number, or left out with `clear_rating`")
    rating = asked.rating if asked.HasField("rating") else None if asked.clear_rating else member.rating
    after = SeriesEvent.Joined(member_id=member.id, name=member.name, club=member.club, team=member.team, rating=rating)
    for field, text in ((field.name, value) for field, value in asked.ListFields() if isinstance(value, str)):
        setattr(after, field, check_text(f"edit_member.{field}", text, MAX_NAME) if text or field == "name" else "")
    key = name_key(after.name)
    if asked.name and any(each is not member and name_key(each.name) == key for each in state.members.values()):
        raise TournamentReason.DUPLICATE_ENTRANT(f"{after.name!r} is in the series already.")
    if name_key(after.team) != name_key(member.team):
        _check_teams(state, [after.team])
    change.add(member_edited=after)


def reissue_code(change: SeriesChange, member: Member) -> None:
    """Give a place a new code. Its holder keeps it until somebody claims that."""
    change.refuse_if_closed()
    change.add(code_issued={"member_id": member.id, "claim_code": new_code(change.chance)})


def show(member: Member, *, with_code: bool = False) -> pb.SeriesMember:
    """Return a member. One who joined has no name here: the caller looks it up in matchmaking."""
    return pb.SeriesMember(
        id=member.id,
        name=member.name,
        rating=member.rating,
        club=member.club,
        team=member.team,
        player_id=member.player_id,
        status=member.status,
        claim_code=written_code(member.claim_code) if with_code else "",
        division=member.division,
    )


def _take_back(change: SeriesChange, member: Member) -> None:
    if member.out:
        _check_room(change.state, 1, new=False)
        _check_teams(change.state, [member.team])
    change.add(status_changed={"member_id": member.id, "out": IN})


def _check_room(state: SeriesState, count: int, *, new: bool) -> None:
    most, taken = state.plan.template.max_entrants, state.member_count
    if taken + count > most:
        raise SeriesReason.SERIES_FULL(
            f"The series takes {most} members and has {taken}, so there is no room for {count} more.", limit=most
        )
    if new and state.last_member_id + count > MAX_EVER:
        raise SeriesReason.SERIES_FULL(f"A series takes {MAX_EVER} members, with those who are out.", limit=MAX_EVER)


def _check_teams(state: SeriesState, joining: Sequence[str]) -> None:
    if (stage := state.plan.template.format.stages[0]).kind == STAGE_KIND_DUPLICATE:
        teams = Counter(map(name_key, [*joining, *(each.team for each in state.members.values() if not each.out)]))
        for team in filter(None, joining):
            if teams[name_key(team)] > (size := stage.table_size):
                raise TournamentReason.TEAM_FULL(f"The team {team!r} would have more than {size} members.", limit=size)
