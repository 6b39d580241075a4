"""Scoring one area, and the special scorings of stack 3."""

from collections.abc import Iterable, Sequence

from tablestream.rules import Outcome, Seat
from tablestream.titles.elgrande.actions import ScoreRegion, Step
from tablestream.titles.elgrande.board import CASTILLO, HOME_BONUS, KINGS_BONUS, PAID_PLACES, REGIONS, Area, Values
from tablestream.titles.elgrande.events import AreaScored, CastilloOpened
from tablestream.titles.elgrande.rules.state import GameState
from tablestream.titles.elgrande.rules.table import Table


def points(
    caballeros: Sequence[int],
    values: Values,
    king_here: bool = False,
    grandes_here: Sequence[Seat] = (),
    first_place_only: bool = False,
) -> tuple[int, ...]:
    """Return what each seat gains in one area, bonuses included."""
    paid = 1 if first_place_only else PAID_PLACES[len(caballeros)]
    gains = [0] * len(caballeros)
    ranking = sorted(caballeros, reverse=True)
    place = 0
    for count in dict.fromkeys(ranking):
        tied = ranking.count(count) > 1
        place += tied
        if not count or place >= paid:
            break
        if tied:
            for seat, theirs in enumerate(caballeros):
                if theirs == count:
                    gains[seat] = values[place]
        else:
            seat = caballeros.index(count)
            gains[seat] = values[place]
            if place == 0:
                gains[seat] += KINGS_BONUS * king_here + HOME_BONUS * (seat in grandes_here)
        place += 1
    return tuple(gains)


def area_score(table: Table, area: Area, first_place_only: bool = False) -> AreaScored:
    """Return what scoring an area now would give, without changing the table."""
    caballeros, values, king_here, grandes = (
        table.caballeros[area],
        table.values(area),
        area == table.king,
        table.grandes,
    )
    grandes_here = tuple([seat for seat in table.seats if grandes[seat] == area]) if area in grandes else ()
    gains = points(caballeros, values, king_here, grandes_here, first_place_only)
    return AreaScored(area, values, caballeros, gains, king_here, grandes_here, first_place_only)


def outcome(table: Table) -> Outcome:
    """Return the scores, and all who share the highest."""
    best = max(table.scores)
    return Outcome(tuple(table.scores), tuple([seat for seat in table.seats if table.scores[seat] == best]))


def score_regions(game: GameState, regions: Iterable[Area], first_place_only: bool = False) -> None:
    for region in regions:
        game.emit(area_score(game.table, region, first_place_only))


def score_castillo(game: GameState, step: Step | None = None) -> None:
    """Open and score the Castillo, and move nothing."""
    game.emit(CastilloOpened())
    game.emit(area_score(game.table, CASTILLO))


def score_chosen_region(game: GameState, step: Step) -> None:
    assert isinstance(step.action, ScoreRegion)
    score_regions(game, [step.action.region])


def score_fours(game: GameState, step: Step) -> None:
    score_regions(game, _worth(game.table, 4))


def score_fives(game: GameState, step: Step) -> None:
    score_regions(game, _worth(game.table, 5))


def score_sixes_and_sevens(game: GameState, step: Step) -> None:
    score_regions(game, _worth(game.table, 6, 7))


def score_first_places(game: GameState, step: Step) -> None:
    score_regions(game, REGIONS, first_place_only=True)


def score_most(game: GameState, step: Step) -> None:
    crowds = _crowds(game.table)
    most = max(crowds.values(), default=0)
    score_regions(game, [region for region, crowd in crowds.items() if crowd == most])


def score_fewest(game: GameState, step: Step) -> None:
    crowds = _crowds(game.table)
    fewest = min(crowds.values(), default=0)
    score_regions(game, [region for region, crowd in crowds.items() if crowd == fewest])


def _worth(table: Table, *first_values: int) -> list[Area]:
    return [region for region in REGIONS if table.values(region)[0] in first_values]


def _crowds(table: Table) -> dict[Area, int]:
    return {region: crowd for region in REGIONS if (crowd := sum(table.caballeros[region]))}
