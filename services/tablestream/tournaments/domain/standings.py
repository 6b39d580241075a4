"""Ranks the sides, stage by stage."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from math import fsum
from typing import TypeAlias

from tablestream.api.v1 import tournament_format_pb2 as formats
from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.infra.result_policy import missed_share
from tablestream.tournaments.domain.competition import DIGITS, Competition, Entrant, Round
from tablestream.tournaments.domain.points import Award, all_awards

_Counted: TypeAlias = Mapping[int, Sequence[tuple[int, Award]]]
"""The rounds whose points count in a stage, by number, each with its sides' awards."""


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
    """Return the points that entrants take into the next round, which is of the given stage, less their penalties."""
    points: defaultdict[int, float] = defaultdict(float)
    counted = []
    for played in reversed(competition.rounds):
        if not _carries(competition, played.stage, stage):
            break
        stage = played.stage
        counted.append(played.number)
        for side, award in all_awards(competition, played):
            points[side] += award.points
    for side, penalty in _penalties(competition, counted).items():
        points[side] -= penalty
    return {side: round(total, DIGITS) for side, total in points.items()}


def standings(competition: Competition, stage_count: int = 0) -> list[Line]:
    """Return every side, best first. Those who reached a later stage come before those who didn't.

    With a `stage_count`, only so many of the format's first stages count.
    """
    if stage_count:
        competition = replace(competition, rounds=[each for each in competition.rounds if each.stage < stage_count])
    sides, played_in_all = competition.sides(), Counter[int]()
    stages: list[tuple[int, list[Round], _Counted, Collection[int]]] = []
    for stage, group in groupby(competition.rounds, key=lambda played: played.stage):
        rounds = list(group)
        carried = stages[-1][2] if stages and _carries(competition, stages[-1][0], stage) else {}
        field = rounds[0].seeds or (stages[-1][3] if stages else sides)
        given = {played.number: list(all_awards(competition, played)) for played in rounds}
        played_in_all.update(side for each in given.values() for side, _ in each)
        stages.append((stage, rounds, {**carried, **given}, field))

    ranked: dict[int, Line] = {}
    for stage, rounds, counted, field in [*reversed(stages), (0, [], {}, sides)]:
        lines = _lines(competition, stage, counted, {side: sides[side] for side in field if side not in ranked})
        if rounds and competition.format.stages[stage].kind == formats.STAGE_KIND_FINALS:
            _rank_finals(lines, rounds[0], dict(counted[rounds[0].number]), _penalties(competition, counted))
        else:
            _rank_by_tie_breaks(lines, competition.format.tie_breaks)
        ranked.update((line.side, line) for line in lines)

    lines = sorted(ranked.values(), key=lambda line: line.status == pb.ENTRANT_STATUS_DISQUALIFIED)
    for rank, line in enumerate(lines, 1):
        line.rank = 0 if line.status == pb.ENTRANT_STATUS_DISQUALIFIED else rank
        line.played_in_all = played_in_all[line.side]
    return lines


def _carries(competition: Competition, before: int, after: int) -> bool:
    earlier, later = competition.format.stages[before], competition.format.stages[after]
    return before == after or not (later.reset_points or formats.STAGE_KIND_FINALS in (earlier.kind, later.kind))


def _penalties(competition: Competition, rounds: Collection[int]) -> dict[int, float]:
    """Return the penalty points that count with some rounds, by side. Before the first round, all do."""
    totals: defaultdict[int, float] = defaultdict(float)
    for entrant_id, by_round in competition.penalties.items():
        counted = (points for number, points in by_round.items() if number in rounds or not competition.rounds)
        totals[competition.entrants[entrant_id].side] += fsum(counted)
    return totals


def _lines(
    competition: Competition, stage: int, counted: _Counted, sides: Mapping[int, Sequence[Entrant]]
) -> list[Line]:
    earned: defaultdict[int, list[Award]] = defaultdict(list)
    for given in counted.values() if sides else ():
        for side, award in given:
            earned[side].append(award)
    points = {side: fsum(award.points for award in mine) for side, mine in earned.items()}
    penalties = _penalties(competition, counted)

    def strength(award: Award) -> float:
        # Before penalties, which should cost an offender's opponents nothing.
        return fsum([points[side] for side in award.opponents]) / len(award.opponents) if award.opponents else 0

    return [
        Line(
            side,
            members,
            competition.status_of(members),
            stage,
            played=len(earned[side]),
            byes=sum(award.bye for award in earned[side]),
            points=round(points.get(side, 0) - penalties.get(side, 0), DIGITS),
            penalty=round(penalties.get(side, 0), DIGITS),
            wins=round(fsum(award.wins for award in earned[side]), DIGITS),
            share=round(fsum(award.share for award in earned[side]), DIGITS),
            opponents_points=round(fsum(map(strength, earned[side])), DIGITS),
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


def _rank_finals(lines: list[Line], played: Round, given: Mapping[int, Award], penalties: Mapping[int, float]) -> None:
    """Rank a finals stage. Every table's winner comes before any runner-up, so each table has a qualifier.

    A table is ranked by points, so a penalty costs a place there if it is more than that place was worth.
    """
    seeds = {side: seed for seed, side in enumerate(played.seeds, 1)}
    disqualified = {line.side for line in lines if line.status == pb.ENTRANT_STATUS_DISQUALIFIED}

    def at_table(side: int) -> tuple[float, ...]:
        award = given[side]
        return award.forfeited, round(penalties.get(side, 0) - award.points, DIGITS), award.place, seeds[side]

    table_places = dict.fromkeys(played.byes, 1)
    for table in played.tables:
        if table.result is not None:
            order = sorted(set(table.entrants) - disqualified, key=at_table)
            table_places.update((side, place) for place, side in enumerate(order, 1))
    for line in lines:
        line.seed, line.table_place = seeds[line.side], table_places.get(line.side, 0)

    def key(line: Line) -> tuple[float, ...]:
        award = given.get(line.side, Award())
        # Those who are still playing stand between the winners and the runners-up.
        return award.forfeited, line.table_place or 1.5, line.penalty, award.place, -line.share, line.seed

    lines.sort(key=key)
