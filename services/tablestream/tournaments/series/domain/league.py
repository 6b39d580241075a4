"""Works out a league's next divisions from the last season's standings."""

from collections.abc import Sequence
from typing import NamedTuple

from tablestream.api.v1 import series_pb2 as pb
from tablestream.tournaments.series.domain.results import Finisher, Outcome
from tablestream.tournaments.series.domain.state import Member, SeriesState


class Draw(NamedTuple):
    """The next season as it would be."""

    divisions: list[list[Member]]
    absent: list[Member]
    """Those who are dropped for never turning up."""


def placings(state: SeriesState, member_ids: Sequence[int], outcome: Outcome) -> list[tuple[Member, Finisher]]:
    """Return a division's members, best first. Whoever an organiser added to its tournament alone isn't among them."""
    known = {each.entrant_id: state.ever_held_by(each.player_id) for each in outcome.finishers}
    taken = {member.id for member in known.values() if member}
    for entrant_id, member_id in enumerate(member_ids, 1):
        if not known.get(entrant_id) and member_id not in taken:  # The place changed hands in the tournament.
            known[entrant_id] = state.members.get(member_id)
    lines = outcome.finishers if not outcome.cancelled else sorted(outcome.finishers)
    return [(member, each) for each in lines if (member := known[each.entrant_id])]


def draw(state: SeriesState, last: Sequence[Outcome]) -> Draw:
    """Put the members in one line from top to bottom, and cut it into divisions.

    Between two divisions, the promoted stand just ahead of the relegated. So a gap is filled first by somebody who
    would have gone down, and then by the next best from below. Newcomers stand at the end.
    """
    rules, ladder, going_down, absent = state.plan.league, list[Member](), list[Member](), dict[int, Member]()
    for number, outcome in enumerate(last):
        placed = placings(state, state.openings[-1].opened.fields[number].member_ids, outcome)
        if not outcome.cancelled:
            absent |= {member.id: member for member, line in placed if line.absent}
        order = [member for member, _ in placed]
        moving = 0 if outcome.cancelled else rules.promoted
        up = min(moving, sum(bool(line.rank) for _, line in placed)) if number else 0
        down = max(up, len(order) - moving) if number < len(last) - 1 else len(order)
        ladder += [*order[:up], *going_down, *order[up:down]]
        going_down = order[down:]

    # Whoever has joined again since the season began wants to play, though from the bottom.
    dropped = [member for member in absent.values() if member.active and not member.changes]
    staying = {member.id: member for member in ladder if member.active and member.id not in absent}
    placed_or_out = staying.keys() | {member.id for member in dropped}
    newcomers = [member for member in state.members.values() if member.active and member.id not in placed_or_out]
    newcomers.sort(key=lambda member: (member.id in absent, member.rating is None, -(member.rating or 0)))
    return Draw(_cut([*staying.values(), *newcomers], rules), dropped)


def _cut(ladder: list[Member], rules: pb.LeagueRules) -> list[list[Member]]:
    divisions = [ladder[start : start + rules.division_size] for start in range(0, len(ladder), rules.division_size)]
    if len(divisions) > 1 and len(divisions[-1]) < rules.min_division_size:
        divisions[-2:] = [divisions[-2] + divisions[-1]]
    return divisions
