"""What one round gives each side: places, points and what the tie-breaks are made of."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import fmean
from typing import Any

from tablestream.matchmaking.tournaments.competition import Competition, Round, Table
from tablestream.matchmaking.tournaments.formats import points_by_place


@dataclass(frozen=True, slots=True)
class Award:
    """One side's outcome of one round."""

    place: int = 0
    points: float = 0
    wins: float = 0
    share: float = 0
    opponents: tuple[int, ...] = ()
    bye: bool = False
    forfeited: bool = False


def awards(competition: Competition, played: Round, tables: Sequence[Table] | None = None) -> dict[int, Award]:
    """Return what is known of a round, by side: at least of `tables`, if only some are wanted.

    A duplicate deal gives nothing until every team has finished it.
    """
    if competition.team_size:
        return {} if played.open_tables() else _matchpoints(competition, played)
    form = competition.format
    full = form.stages[played.stage].table_size
    bye_points = form.bye_points if form.HasField("bye_points") else fmean(points_by_place(form, full))
    given = {side: Award(points=bye_points, share=100 / full, opponents=(side,), bye=True) for side in played.byes}
    by_size = {size: points_by_place(form, size) for size in {len(table.entrants) for table in played.tables}}
    for table in played.tables if tables is None else tables:
        if table.result is None:
            continue
        if table.result.aborted:
            for side in table.entrants:
                given[side] = Award(points=bye_points, share=100 / full, opponents=(side,), bye=True)
        else:
            given.update(_by_place(table, table.result.scores, table.result.places, by_size, full))
        for seat, side in enumerate(table.entrants):
            if table.forfeited(seat):
                given[side] = Award(place=len(table.entrants), forfeited=True)
    return given


def places_by(keys: Sequence[Any]) -> list[int]:
    """Return places from 1 for keys of which the lowest is best. Ties share the better place: 1, 1, 3."""
    return [1 + sum(other < key for other in keys) for key in keys]


def _by_place(
    table: Table, scores: Sequence[int], places: Sequence[int], by_size: dict[int, list[float]], full: int
) -> Iterator[tuple[int, Award]]:
    size = len(table.entrants)
    places = places_by([(table.forfeited(seat), places[seat]) for seat in range(size)])
    total = sum(max(0, score) for score in scores)
    for seat, side in enumerate(table.entrants):
        place, tied = places[seat], places.count(places[seat])
        share = max(0, scores[seat]) / total if total else 1 / size
        yield (
            side,
            Award(
                place=place,
                points=sum(by_size[size][place - 1 : place - 1 + tied]) / tied,
                wins=1 / tied if place == 1 else 0,
                share=100 * share * size / full,
                opponents=table.entrants[:seat] + table.entrants[seat + 1 :],
            ),
        )


def _matchpoints(competition: Competition, played: Round) -> dict[int, Award]:
    """A team with a forfeit is beaten by all the others and takes nothing. An aborted table ties with all."""
    forfeits, aborted, outcomes = [], [], {}
    for table in played.tables:
        side = competition.entrants[table.entrants[0]].side
        if any(map(table.forfeited, range(len(table.entrants)))):
            forfeits.append(side)
        elif table.result is None or table.result.aborted:
            aborted.append(side)
        else:
            outcomes[side] = table.result.won, table.result.scores[0]
    given = {side: Award(place=len(played.tables), forfeited=True) for side in forfeits}
    average = len(played.tables) - 1 + len(forfeits)
    given |= {side: Award(points=average, share=100 / len(played.tables), bye=True) for side in aborted}
    total = sum(max(0, score) for _, score in outcomes.values())
    beaten = 0
    for (won, score), group in groupby(sorted(outcomes, key=outcomes.__getitem__), key=outcomes.__getitem__):
        tied = list(group)
        award = Award(
            place=len(outcomes) - beaten - len(tied) + 1,
            points=2 * (beaten + len(forfeits)) + len(tied) - 1 + len(aborted),
            wins=won,
            share=100 * max(0, score) / total if total else 100 / len(outcomes),
        )
        given |= dict.fromkeys(tied, award)
        beaten += len(tied)
    return given
