"""Ranks the sides, stage by stage."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import fsum

from tablestream.api.v1 import tournament_format_pb2 as formats
from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.infra.result_policy import missed_share
from tablestream.tournaments.domain.competition import Competition, Entrant, Round
from tablestream.tournaments.domain.points import Award, awards, table_awards

_DIGITS = 6
"""Sums are compared at this precision, so that a third and a sixth tie with a half."""


@dataclass(slots=True)
class Line:
    """One side in the standings. See `TournamentStanding`."""

    side: int
    members: Sequence[Entrant]
    status: pb.EntrantStatus.ValueType
    stage: int
    played: int
    byes: int
    points: float
    wins: float
    share: float
    opponents_points: float
    missed_share: float | None
    penalty: float = 0
    played_in_all: int = 0
    rank: int = 0
    seed: int = 0
    table_place: int = 0

    @property
    def lot(self) -> int:
        return self.members[0].lot


def points_carried(competition: Competition, stage: int) -> dict[int, float]:
    """Return the points that entrants take into the next round, which is of the given stage."""
    points: defaultdict[int, float] = defaultdict(float)
    for played in reversed(competition.rounds):
        if not _carries(competition, played.stage, stage):
            break
        stage = played.stage
        points.update({side: points[side] + award.points for side, award in awards(competition, played, []).items()})
        for table in played.tables:
            for side, award in table_awards(competition, played, table).items():
                points[side] += award.points
    return {side: round(total, _DIGITS) for side, total in points.items()}


def standings(competition: Competition) -> list[Line]:
    """Return every side, best first. Those who reached a later stage come before those who didn't."""
    sides = competition.sides()
    stages: list[tuple[int, list[Round], list[dict[int, Award]], Collection[int]]] = []
    for stage, group in groupby(competition.rounds, key=lambda played: played.stage):
        rounds = list(group)
        carried = stages[-1][2] if stages and _carries(competition, stages[-1][0], stage) else []
        field = rounds[0].seeds or (stages[-1][3] if stages else sides)
        stages.append((stage, rounds, carried + [awards(competition, played) for played in rounds], field))

    ranked: dict[int, Line] = {}
    for stage, rounds, counted, field in [*reversed(stages), (0, [], [], sides)]:
        lines = _lines(competition, stage, counted, {side: sides[side] for side in field if side not in ranked})
        if rounds and competition.format.stages[stage].kind == formats.STAGE_KIND_FINALS:
            _rank_finals(lines, rounds[0], counted[0])
        else:
            _rank_by_tie_breaks(lines, competition.format.tie_breaks)
        ranked.update((line.side, line) for line in lines)

    lines = sorted(ranked.values(), key=lambda line: line.status == pb.ENTRANT_STATUS_DISQUALIFIED)
    for rank, line in enumerate(lines, 1):
        line.rank = 0 if line.status == pb.ENTRANT_STATUS_DISQUALIFIED else rank
    return lines


def _carries(competition: Competition, before: int, after: int) -> bool:
    earlier, later = competition.format.stages[before], competition.format.stages[after]
    return before == after or not (later.reset_points or formats.STAGE_KIND_FINALS in (earlier.kind, later.kind))


def _lines(
    competition: Competition, stage: int, counted: Sequence[Mapping[int, Award]], sides: Mapping[int, Sequence[Entrant]]
) -> list[Line]:
    earned: defaultdict[int, list[Award]] = defaultdict(list)
    for given in counted if sides else ():
        for side, award in given.items():
            earned[side].append(award)
    points = {side: fsum(award.points for award in mine) for side, mine in earned.items()}

    def strength(award: Award) -> float:
        return fsum([points[side] for side in award.opponents]) / len(award.opponents) if award.opponents else 0

    return [
        Line(
            side,
            members,
            competition.status_of(members),
            stage,
            played=len(earned[side]),
            byes=sum(award.bye for award in earned[side]),
            points=round(points.get(side, 0), _DIGITS),
            wins=round(fsum(award.wins for award in earned[side]), _DIGITS),
            share=round(fsum(award.share for award in earned[side]), _DIGITS),
            opponents_points=round(fsum(map(strength, earned[side])), _DIGITS),
            missed_share=missed_share(made) if (made := [d for each in earned[side] for d in each.decisions]) else None,
        )
        for side, members in sides.items()
    ]


def _rank_by_tie_breaks(lines: list[Line], order: Sequence[formats.TieBreak.ValueType]) -> None:
    def key(line: Line) -> tuple[float, ...]:
        figures = {
            formats.TIE_BREAK_POINTS: line.points,
            formats.TIE_BREAK_WINS: line.wins,
            formats.TIE_BREAK_SHARE: line.share,
            formats.TIE_BREAK_OPPONENTS_POINTS: line.opponents_points,
        }
        return (*(-figures[tie_break] for tie_break in order), line.lot, line.side)

    lines.sort(key=key)


def _rank_finals(lines: list[Line], played: Round, given: Mapping[int, Award]) -> None:
    """Rank a finals stage. Every table's winner comes before any runner-up, so each table has a qualifier."""
    seeds = {side: seed for seed, side in enumerate(played.seeds, 1)}
    disqualified = {line.side for line in lines if line.status == pb.ENTRANT_STATUS_DISQUALIFIED}
    table_places = dict.fromkeys(played.byes, 1)
    for table in played.tables:
        if table.result is not None:
            order = sorted(set(table.entrants) - disqualified, key=lambda side: (given[side].place, seeds[side]))
            table_places.update((side, place) for place, side in enumerate(order, 1))
    for line in lines:
        line.seed, line.table_place = seeds[line.side], table_places.get(line.side, 0)

    def key(line: Line) -> tuple[float, ...]:
        award = given.get(line.side, Award())
        # Those who are still playing stand between the winners and the runners-up.
        return award.forfeited, line.table_place or 1.5, award.place, -line.share, line.seed

    lines.sort(key=key)
