import pytest

from tablestream.titles.elgrande.actions import (
    AllowRest,
    AllowStep,
    DeclineSpecialAction,
    DismissCaballero,
    MoveCaballero,
    MoveKing,
    PlaceCaballero,
    PlayPowerCard,
    Step,
    StopPlacing,
    TakeBackPowerCard,
    UseSpecialAction,
    UseSpecialActionFirst,
    UseVeto,
)
from tablestream.titles.elgrande.cards import Card
from tablestream.titles.elgrande.events import DiskSet, StepDeclared, VetoExpired
from tablestream.titles.elgrande.questions import WhetherToVeto, WhichActionCard
from tablestream.titles.elgrande.rules.table import Veto
from tests.titles.elgrande.position import ARAGON, BASQUE, GALICIA, SEVILLE, Position, position, special, turn

MOVE = MoveCaballero(0, ARAGON, SEVILLE)


def moving(vetoes):
    return special(Card.MOVE_OWN_FOUR, {ARAGON: (5, 0, 0, 0)}, vetoes=vetoes)


@pytest.mark.parametrize(("length", "taken", "last"), [("full", 3, 4), ("short", 3, 5), ("full", 9, 9)])
def test_a_veto_lasts_until_the_end_of_the_next_round_played(length, taken, last):
    at = Position(2, length=length).skip_to_round(taken).arrange()
    at.play(*(PlayPowerCard(value) for value in (13, 12))).take(Card.VETO)
    kept = Veto(at.table.actor, last)
    at.defaults_until(lambda: at.table.round == last and at.table.actor is not None)
    assert kept in at.table.vetoes
    at.defaults_until(lambda: at.game.over or at.table.round > last)
    assert VetoExpired(kept.seat, last) in at.events
    assert kept not in at.table.vetoes


def test_a_veto_stops_a_special_action_and_is_spent_but_the_placement_goes_on():
    at = turn(Card.KING, vetoes=[2]).play(UseSpecialActionFirst(), MoveKing(SEVILLE))
    assert (at.asked, at.decision.question) == ([2], WhetherToVeto(Step(0, Card.KING, MoveKing(SEVILLE))))
    at.play(UseVeto(), PlaceCaballero(BASQUE))
    assert (at.table.king, at.table.vetoes, at[BASQUE][0]) == (GALICIA, (), 1)


def test_a_timeout_allows_the_step_and_keeps_the_veto():
    at = special(Card.KING, vetoes=[2]).play(MoveKing(SEVILLE))
    assert (at.decision.options, at.default, at.decision.window) == ((AllowStep(), UseVeto()), AllowStep(), False)
    assert (at.play(at.default).table.king, len(at.table.vetoes)) == (SEVILLE, 1)


def test_nobody_is_asked_about_a_placement_a_declined_action_or_the_taking_of_a_veto():
    assert (
        not turn(Card.KING, vetoes=[2])
        .play(PlaceCaballero(BASQUE), StopPlacing(), DeclineSpecialAction())
        .of(StepDeclared)
    )
    at = turn(Card.VETO, vetoes=[2])
    assert (at.asked, at.table.vetoes) == ([0], (Veto(2, 2), Veto(0, 2)))


def test_a_holder_is_not_asked_about_their_own_action():
    assert moving([0]).play(MOVE)[SEVILLE][0] == 1


def test_a_veto_part_way_keeps_what_is_done_and_loses_the_rest():
    at = moving([2]).play(MOVE, AllowStep(), MOVE, AllowStep(), MOVE, UseVeto())
    assert (at[ARAGON][0], at[SEVILLE][0], at.table.actor) == (3, 2, 1)


def test_a_veto_of_the_last_step_ends_only_the_special_action():
    at = turn(Card.PLACE_TWO, vetoes=[2]).play(UseSpecialActionFirst())
    at.play(PlaceCaballero(SEVILLE), AllowStep(), PlaceCaballero(SEVILLE), UseVeto(), PlaceCaballero(BASQUE))
    assert (at[SEVILLE][0], at[BASQUE][0], at.table.actor) == (1, 1, 1)


def test_allowing_the_rest_keeps_the_veto_for_the_next_action():
    at = moving([2]).play(MOVE, AllowRest(), MOVE, MOVE, MOVE)
    assert at[SEVILLE][0] == 4
    assert at.take(Card.KING).play(StopPlacing(), MoveKing(ARAGON)).asked == [2]


def test_two_holders_are_asked_clockwise_from_the_actor_and_only_the_first_to_veto_pays():
    at = position(vetoes=[0, 3]).lead()
    at.defaults_until(lambda: at.asked == [1]).take(Card.KING).play(StopPlacing(), MoveKing(SEVILLE))
    assert at.asked == [3]
    assert (at.play(UseVeto()).table.vetoes, at.table.actor) == ((Veto(0, 2),), 2)


def test_one_holder_allowing_the_rest_leaves_the_other_free_to_veto():
    at = moving([3, 1]).play(MOVE).play(AllowRest(), seat=1).play(AllowStep(), seat=3).play(MOVE)
    assert at.play(UseVeto(), seat=3).table.vetoes == (Veto(1, 2),)
    assert at[SEVILLE][0] == 1


def test_a_player_with_both_vetoes_is_asked_once_and_spends_the_older():
    at = moving([])
    at.table.vetoes = (Veto(1, 1), Veto(1, 2))
    at.play(MOVE, AllowStep(), MOVE, UseVeto())
    assert (at[SEVILLE][0], at.table.vetoes) == (1, (Veto(1, 2),))


def test_giving_up_three_is_one_step_a_player():
    at = special(Card.OPPONENTS_LOSE_THREE, vetoes=[2]).play(UseSpecialAction(), AllowStep())
    assert at.decision.question.step.victim == 2
    assert (at.play(UseVeto()).table.courts, at.table.actor) == ([7, 4, 7, 7], 1)


def test_one_of_each_player_is_one_step_a_player_with_the_region_declared():
    at = special(Card.EACH_LOSES_ONE, {ARAGON: (1, 1, 1, 1)}, vetoes=[3]).play(UseSpecialAction())
    at.play(AllowStep(), AllowStep())
    assert at.decision.question.step.action == DismissCaballero(3, ARAGON)
    assert (at.play(UseVeto())[ARAGON], at.table.actor) == ((1, 0, 0, 1), 1)


def test_emptying_the_courts_is_one_step():
    at = special(Card.COURTS_LOSE_ALL, vetoes=[3]).play(UseSpecialAction(), AllowStep())
    assert (at.table.courts, at.decision.question) == ([7, 0, 0, 0], WhichActionCard())


def test_the_holder_is_asked_before_any_disk_is_set():
    at = special(Card.DIAL_AND_LOSE_ALL, {ARAGON: (1, 1, 1, 1)}, vetoes=[1]).play(UseSpecialAction(), UseVeto())
    assert (at[ARAGON], at.of(DiskSet)) == ((1, 1, 1, 1), [])


def test_the_holder_is_asked_before_the_power_card_is_chosen():
    at = position(seats=2).skip_to_round(2).arrange(vetoes=[1]).lead().take(Card.TAKE_BACK_POWER_CARD)
    at.play(UseSpecialActionFirst())
    assert at.decision.question == WhetherToVeto(Step(0, Card.TAKE_BACK_POWER_CARD, UseSpecialAction()))
    assert at.play(AllowStep()).offered(TakeBackPowerCard, "value") == [1, 13]
