from tablestream.titles.elgrande.actions import UseSpecialAction
from tablestream.titles.elgrande.board import REGIONS, Scoreboard
from tablestream.titles.elgrande.cards import Card
from tablestream.titles.elgrande.events import AreaScored
from tests.titles.elgrande.position import (
    ARAGON,
    BASQUE,
    CASTILLO,
    CATALONIA,
    GALICIA,
    GRANADA,
    NEW_CASTILE,
    OLD_CASTILE,
    SEVILLE,
    VALENCIA,
    special,
)

COVERED = {NEW_CASTILE: Scoreboard.FOUR_ZERO_ZERO, ARAGON: Scoreboard.EIGHT_FOUR_ZERO}
CROWDS = {GALICIA: (1, 1, 1, 1), ARAGON: (1, 0, 0, 0), SEVILLE: (0, 4, 0, 0), VALENCIA: (0, 0, 0, 1)}


def used(card, board=None, **layout):
    return special(card, board, **layout).play(UseSpecialAction())


def test_score_the_fours():
    assert used(Card.SCORE_FOURS).scored == [GALICIA, CATALONIA, SEVILLE]


def test_score_the_fives_but_not_the_castillo():
    assert used(Card.SCORE_FIVES).scored == [BASQUE, ARAGON, VALENCIA]


def test_score_the_sixes_and_sevens():
    assert used(Card.SCORE_SIXES_AND_SEVENS).scored == [OLD_CASTILE, NEW_CASTILE, GRANADA]


def test_a_scoreboard_decides_which_cards_score_its_region():
    assert used(Card.SCORE_FOURS, scoreboards=COVERED).scored == [GALICIA, CATALONIA, NEW_CASTILE, SEVILLE]
    assert used(Card.SCORE_FIVES, scoreboards=COVERED).scored == [BASQUE, VALENCIA]
    assert used(Card.SCORE_SIXES_AND_SEVENS, scoreboards=COVERED).scored == [OLD_CASTILE, GRANADA]


def test_a_special_scoring_pays_every_player_with_both_bonuses():
    at = used(Card.SCORE_SIXES_AND_SEVENS, {GRANADA: (1, 3, 2, 0)}, king=GRANADA)
    assert at.table.scores == [1, 6 + 2 + 2, 3, 0]


def test_score_the_castillo_and_leave_the_caballeros_inside():
    at = used(Card.SCORE_CASTILLO, {CASTILLO: (1, 3, 2, 0)})
    assert (at.scored, at.table.scores, at[CASTILLO]) == ([CASTILLO], [1, 5, 3, 0], (1, 3, 2, 0))


def test_score_first_places_where_a_tie_pays_nobody():
    at = used(Card.SCORE_FIRST_PLACES, {ARAGON: (1, 2, 0, 0), SEVILLE: (2, 0, 2, 1), CASTILLO: (1, 0, 0, 0)})
    assert (at.scored, at.table.scores) == (list(REGIONS), [0, 5, 0, 0])
    assert all(event.first_place_only for event in at.of(AreaScored))


def test_score_the_regions_with_the_most_caballeros():
    assert used(Card.SCORE_MOST, {**CROWDS, CASTILLO: (9, 0, 0, 0)}).scored == [GALICIA, SEVILLE]


def test_score_the_regions_with_the_fewest_caballeros_leaving_out_empty_ones():
    assert used(Card.SCORE_FEWEST, {**CROWDS, CASTILLO: (1, 0, 0, 0)}).scored == [ARAGON, VALENCIA]


def test_an_empty_board_has_no_fullest_or_emptiest_region():
    assert used(Card.SCORE_MOST).scored == used(Card.SCORE_FEWEST).scored == []
