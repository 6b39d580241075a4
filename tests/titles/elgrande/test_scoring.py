import pytest

from tablestream.titles.elgrande.actions import SetDisk
from tablestream.titles.elgrande.board import REGIONS, Scoreboard
from tablestream.titles.elgrande.events import AreaScored, CaballerosMoved, DisksShown, GeneralScoringBegan
from tablestream.titles.elgrande.rules.scoring import area_score
from tests.titles.elgrande.position import (
    ARAGON,
    BASQUE,
    CASTILLO,
    GALICIA,
    GRANADA,
    NEW_CASTILE,
    OLD_CASTILE,
    SEVILLE,
    VALENCIA,
    position,
)

HOME_OF_A = [ARAGON, GRANADA, GRANADA, GRANADA]
HOME_OF_B = [GRANADA, ARAGON, GRANADA, GRANADA]


@pytest.mark.parametrize(
    ("area", "layout", "caballeros", "points"),
    [
        (BASQUE, {}, (4, 4, 4, 3), (3, 3, 3, 1)),
        (OLD_CASTILE, {}, (4, 3, 2, 2), (6, 4, 0, 0)),
        (NEW_CASTILE, {}, (3, 3, 2, 1), (4, 4, 2, 0)),
        (NEW_CASTILE, {}, (5, 2, 2, 1), (7, 2, 2, 0)),
        (ARAGON, {"king": ARAGON, "grandes": HOME_OF_A}, (3, 2, 1, 0), (9, 4, 1, 0)),
        (ARAGON, {"king": ARAGON, "grandes": HOME_OF_A}, (3, 3, 1, 0), (4, 4, 1, 0)),
        (ARAGON, {"grandes": HOME_OF_B}, (3, 2, 0, 0), (5, 4, 0, 0)),
        (OLD_CASTILE, {}, (3, 3, 1), (4, 4, 0)),
        (OLD_CASTILE, {}, (3, 1, 1), (6, 0, 0)),
        (OLD_CASTILE, {"king": OLD_CASTILE}, (2, 2), (0, 0)),
        (VALENCIA, {"scoreboards": {VALENCIA: Scoreboard.FOUR_ZERO_ZERO}}, (2, 2, 1, 0), (0, 0, 0, 0)),
        (SEVILLE, {"scoreboards": {SEVILLE: Scoreboard.EIGHT_FOUR_ZERO}}, (1, 2, 3, 0), (0, 4, 8, 0)),
        (NEW_CASTILE, {}, (1, 2, 3, 4, 5), (0, 0, 2, 4, 7)),
        (NEW_CASTILE, {}, (2, 2, 1, 1, 0), (4, 4, 0, 0, 0)),
        (NEW_CASTILE, {}, (0, 0, 0, 0), (0, 0, 0, 0)),
        (ARAGON, {"grandes": HOME_OF_A}, (0, 1, 0, 0), (0, 5, 0, 0)),
        (CASTILLO, {}, (3, 2, 1), (5, 3, 0)),
        (CASTILLO, {}, (1, 2), (0, 5)),
    ],
)
def test_an_area_pays_by_place(area, layout, caballeros, points):
    at = position({area: caballeros}, seats=len(caballeros), **layout)
    assert area_score(at.table, area).points == points


def test_scoring_first_places_only_still_pays_the_kings_bonus():
    at = position({SEVILLE: (3, 2, 1, 0)}, king=SEVILLE)
    assert area_score(at.table, SEVILLE, first_place_only=True).points == (6, 0, 0, 0)


def test_the_event_holds_all_that_explains_a_scoring():
    at = position({ARAGON: (1, 3, 0, 2)}, king=ARAGON, grandes=[ARAGON, ARAGON, SEVILLE, GRANADA])
    assert area_score(at.table, ARAGON) == AreaScored(
        area=ARAGON,
        values=(5, 4, 1),
        caballeros=(1, 3, 0, 2),
        points=(1, 9, 0, 4),
        king_here=True,
        grandes_here=(0, 1),
        first_place_only=False,
    )


def general_scoring(board):
    at = position(board)
    return at.defaults_until(lambda: at.of(GeneralScoringBegan))


def test_only_players_in_the_castillo_dial_and_never_the_kings_region():
    at = general_scoring({CASTILLO: (2, 0, 1, 0)})
    assert at.asked == [0, 2]
    assert at.offered(SetDisk, "region") == list(REGIONS[1:])
    assert at.default == SetDisk(BASQUE)


def test_the_castillo_is_scored_and_then_its_caballeros_count_in_their_regions():
    at = general_scoring({CASTILLO: (2, 0, 1, 0), SEVILLE: (0, 1, 0, 0)})
    at.play(SetDisk(VALENCIA), seat=2).play(SetDisk(SEVILLE))
    order = [type(event) for event in at.of(AreaScored | DisksShown | CaballerosMoved)]
    assert order == [AreaScored, DisksShown, CaballerosMoved, CaballerosMoved, *[AreaScored] * 9]
    assert at.scored == [CASTILLO, *REGIONS]
    assert (at[CASTILLO], at[SEVILLE]) == ((0, 0, 0, 0), (2, 1, 0, 0))
    assert at.table.scores == [5 + 4, 3, 3 + 5, 0]


def test_with_an_empty_castillo_a_general_scoring_asks_nobody():
    at = general_scoring({GALICIA: (0, 1, 0, 0)})
    assert (at.table.round, at.table.scores) == (4, [0, 6, 0, 0])
    assert not at.of(DisksShown)
