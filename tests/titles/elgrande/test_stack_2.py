import pytest

from tablestream.titles.elgrande.actions import (
    DeclineSpecialAction,
    DismissCaballero,
    ScoreRegion,
    SetDisk,
    UseSpecialAction,
)
from tablestream.titles.elgrande.board import REGIONS
from tablestream.titles.elgrande.cards import Card
from tablestream.titles.elgrande.events import Disk, DisksShown
from tablestream.titles.elgrande.questions import WhichToDismiss
from tests.titles.elgrande.position import ARAGON, BASQUE, CASTILLO, GALICIA, SEVILLE, special

SAFE = {GALICIA: (2, 2, 2, 2), CASTILLO: (2, 2, 2, 2)}


def test_each_opponents_whole_court_goes_to_the_province():
    at = special(Card.COURTS_LOSE_ALL, courts=[4, 9, 0, 1]).play(UseSpecialAction())
    assert (at.table.courts, at.table.provinces) == ([4, 0, 0, 0], [26, 30, 30, 30])


def test_each_opponent_sends_three_from_court_or_what_they_have():
    at = special(Card.COURTS_LOSE_THREE, courts=[4, 9, 0, 2]).play(UseSpecialAction())
    assert at.table.courts == [4, 6, 0, 0]


def test_opponents_in_turn_choose_three_from_court_and_open_regions():
    at = special(Card.OPPONENTS_LOSE_THREE, {**SAFE, ARAGON: (1, 2, 0, 2)}, courts=[7, 7, 0, 7])
    at.play(UseSpecialAction())
    assert (at.asked, at.decision.options) == ([1], (DismissCaballero(1, None), DismissCaballero(1, ARAGON)))
    at.play(DismissCaballero(1, ARAGON), DismissCaballero(1, None), DismissCaballero(1, ARAGON))
    assert (at[ARAGON], at.table.courts, at.asked) == ((1, 0, 0, 2), [7, 6, 0, 7], [3])


def test_an_opponent_with_no_choice_gives_up_what_they_can_unasked():
    at = special(Card.OPPONENTS_LOSE_THREE, {**SAFE, ARAGON: (0, 1, 5, 0)}, courts=[7, 1, 0, 7])
    at.play(UseSpecialAction())
    assert (at[ARAGON], at.table.courts, at.table.actor) == ((0, 0, 2, 0), [7, 0, 0, 4], 1)


def test_a_timeout_gives_up_the_court_first_and_then_the_thinnest_region():
    at = special(Card.OPPONENTS_LOSE_THREE, {ARAGON: (0, 4), SEVILLE: (0, 3)}, seats=2, courts=[7, 1])
    at.play(UseSpecialAction()).defaults_until(lambda: at.table.actor == 1)
    assert (at.table.courts[1], at[ARAGON], at[SEVILLE]) == (0, (0, 4), (0, 1))


def test_the_actor_sends_one_of_each_player_to_the_province_their_own_last():
    at = special(Card.EACH_LOSES_ONE, {**SAFE, ARAGON: (2, 1, 0, 1), SEVILLE: (1, 1, 0, 0)}).play(UseSpecialAction())
    assert (at.asked, at.decision.options) == ([0], (DismissCaballero(1, ARAGON), DismissCaballero(1, SEVILLE)))
    at.play(DismissCaballero(1, SEVILLE))
    assert (at.decision.question, at.default) == (WhichToDismiss(0), DismissCaballero(0, SEVILLE))
    at.play(DismissCaballero(0, ARAGON))
    assert (at[ARAGON], at[SEVILLE], at.table.actor) == ((1, 1, 0, 0), (1, 0, 0, 0), 1)


def test_opponents_dial_a_region_with_two_or_failing_that_one_and_lose_two():
    board = {**SAFE, BASQUE: (2, 3, 1, 0), ARAGON: (2, 2, 1, 0), SEVILLE: (0, 1, 0, 0)}
    at = special(Card.DIAL_AND_LOSE_TWO, board).play(UseSpecialAction())
    assert (at.asked, at.offered(SetDisk, "region"), at.default) == ([1, 2], [BASQUE, ARAGON], SetDisk(ARAGON))
    at.play(SetDisk(BASQUE))
    assert at[BASQUE] == (2, 3, 1, 0)
    at.play(SetDisk(ARAGON))
    assert (at[BASQUE], at[ARAGON]) == ((2, 1, 1, 0), (2, 2, 0, 0))


def test_opponents_dial_a_region_and_lose_all_there():
    at = special(Card.DIAL_AND_LOSE_ALL, {**SAFE, BASQUE: (2, 5, 3, 0), SEVILLE: (1, 1, 0, 0)})
    at.play(UseSpecialAction())
    assert (at.asked, at.offered(SetDisk, "region"), at.default) == ([1], [BASQUE, SEVILLE], SetDisk(SEVILLE))
    at.play(SetDisk(BASQUE))
    assert at.of(DisksShown) == [DisksShown((Disk(1, BASQUE), Disk(2, BASQUE)))]
    assert (at[BASQUE], at[SEVILLE]) == ((2, 0, 0, 0), (1, 1, 0, 0))


@pytest.mark.parametrize("card", [Card.SCORE_REGION_STACK_TWO, Card.SCORE_REGION_STACK_THREE])
def test_score_one_region_which_may_be_the_kings_but_not_the_castillo(card):
    at = special(card, {GALICIA: (1, 2, 0, 0), ARAGON: (1, 0, 0, 0)})
    assert at.offered(ScoreRegion, "region") == list(REGIONS)
    at.play(ScoreRegion(GALICIA))
    assert (at.scored, at.table.scores) == ([GALICIA], [2, 6, 0, 0])


@pytest.mark.parametrize("card", [card for card in Card if Card.COURTS_LOSE_ALL <= card <= Card.DIAL_AND_LOSE_ALL])
def test_the_actor_may_decline_the_whole_action_and_is_not_asked_if_it_would_hit_nobody(card):
    at = special(card, {ARAGON: (3, 3, 3, 3)}).play(DeclineSpecialAction())
    assert (at[ARAGON], at.table.courts, at.asked) == ((3, 3, 3, 3), [7, 7, 7, 7], [1])
    assert special(card, SAFE, courts=[7, 0, 0, 0]).asked == [1]
