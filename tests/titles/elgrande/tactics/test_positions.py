"""Positions in which any sensible player does the same, and so must the bots."""

from random import Random

import pytest

from tablestream.titles.elgrande.actions import (
    AllowStep,
    DismissCaballero,
    EvictOpponents,
    MoveGrande,
    MoveKing,
    MoveScoreboard,
    PlayPowerCard,
    RecallCaballero,
    ScoreRegion,
    SetDisk,
    StopPlacing,
    StopRecalling,
    TakeActionCard,
    TakeBackPowerCard,
    UseSpecialAction,
    UseSpecialActionFirst,
    UseVeto,
)
from tablestream.titles.elgrande.board import POWER_CARDS, Scoreboard
from tablestream.titles.elgrande.cards import Card
from tablestream.titles.elgrande.events import CaballerosMoved, SpecialActionBegan, SpecialActionDeclined, VetoUsed
from tablestream.titles.elgrande.questions import WhereToDial, WhichToRecall
from tablestream.titles.elgrande.tactics.effects import USES
from tablestream.titles.elgrande.title import TITLE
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
    Position,
    position,
    special,
    turn,
)


def greedy(at, seat=None):
    seat = at.decision.seat if seat is None else seat
    return TITLE.tactics.greedy(at.game, at.game.decisions(seat), Random(0))


def finish_turn(at):
    """Let `greedy` answer for everybody until the turn is over."""
    actor = at.table.actor
    while at.table.actor == actor:
        at.play(greedy(at))
    return at


def last_round(board, **layout):
    at = position(board, **layout)
    at.table.round, at.table.stacks = 9, {stack: cards[:2] for stack, cards in at.table.stacks.items()}
    return at


def test_every_card_has_a_use():
    assert set(USES) == set(Card)


@pytest.mark.parametrize("card", sorted(set(Card) - {Card.VETO}), ids=lambda card: card.name)
def test_every_special_action_is_used_where_it_helps(card):
    board = {
        NEW_CASTILE: (6, 3, 3, 2),
        ARAGON: (3, 0, 0, 0),
        SEVILLE: (1, 0, 0, 0),
        CATALONIA: (5, 0, 0, 0),
        VALENCIA: (0, 2, 2, 2),
        CASTILLO: (2, 0, 0, 0),
    }
    at = finish_turn(turn(card, board, king=OLD_CASTILE))
    assert at.of(SpecialActionBegan) == [SpecialActionBegan(0, card)]


def test_a_scoring_that_pays_only_the_others_is_declined():
    at = finish_turn(turn(Card.SCORE_SIXES_AND_SEVENS, {NEW_CASTILE: (0, 4, 2, 0), OLD_CASTILE: (0, 5, 5, 6)}))
    assert at.of(SpecialActionDeclined)
    assert at.scored == []


def test_it_takes_the_lead_in_a_region_and_then_scores_it():
    at = finish_turn(
        turn(Card.SCORE_REGION_STACK_THREE, {OLD_CASTILE: (0, 2, 0, 0), BASQUE: (0, 9, 8, 7), CASTILLO: (0, 9, 8, 7)})
    )
    assert (at.scored, at.table.scores[0]) == ([OLD_CASTILE], 6)


def test_it_takes_the_card_that_scores_its_regions():
    at = position({BASQUE: (3, 0, 0, 0), ARAGON: (3, 0, 0, 0), VALENCIA: (3, 0, 0, 0)})
    at.table.offer = (Card.PLACE_TWO, Card.VETO, Card.SCORE_FIVES, Card.TAKE_TWO, Card.KING)
    assert greedy(at.lead()) == TakeActionCard(Card.SCORE_FIVES)


def test_with_an_empty_court_it_plays_a_power_card_that_fills_it():
    assert POWER_CARDS[greedy(position(courts=[0, 7, 7, 7])).value] >= 3


def test_the_better_scoreboard_goes_on_its_own_region_and_the_worse_on_an_opponents():
    own = special(Card.MOVE_SCOREBOARD, {SEVILLE: (5, 0, 0, 0)})
    theirs = special(Card.MOVE_SCOREBOARD, {NEW_CASTILE: (0, 6, 4, 2)})
    assert greedy(own) == MoveScoreboard(Scoreboard.EIGHT_FOUR_ZERO, SEVILLE)
    assert greedy(theirs) == MoveScoreboard(Scoreboard.FOUR_ZERO_ZERO, NEW_CASTILE)


def test_its_grande_moves_to_where_it_leads():
    assert greedy(special(Card.MOVE_GRANDE, {ARAGON: (5, 1, 0, 0), GRANADA: (1, 4, 0, 0)})) == MoveGrande(ARAGON)


def test_before_a_general_scoring_the_king_locks_its_narrow_lead():
    at = last_round({NEW_CASTILE: (4, 3, 3, 0)}).lead().take(Card.KING).play(StopPlacing())
    assert greedy(at) == MoveKing(NEW_CASTILE)


def test_the_king_moves_first_when_that_opens_better_regions():
    at = turn(Card.KING, {BASQUE: (0, 9, 8, 7), OLD_CASTILE: (0, 9, 8, 7), CASTILLO: (0, 9, 8, 7)}, courts=[7, 0, 0, 0])
    assert greedy(at) == UseSpecialActionFirst()


def test_intrigue_wins_a_region_by_moving_opponents_out():
    at = finish_turn(special(Card.MOVE_OPPONENTS_THREE, {NEW_CASTILE: (3, 4, 0, 0), SEVILLE: (0, 6, 0, 0)}))
    assert at[NEW_CASTILE][0] > at[NEW_CASTILE][1]


def test_intrigue_spreads_a_needless_crowd_of_its_own():
    at = finish_turn(special(Card.MOVE_OWN_FROM_REGION, {SEVILLE: (10, 0, 0, 0)}))
    assert len({event.destination for event in at.of(CaballerosMoved)}) >= 3


def test_an_eviction_clears_the_region_where_it_comes_last():
    at = special(Card.EVICT, {NEW_CASTILE: (2, 3, 3, 3), SEVILLE: (4, 1, 0, 0)})
    assert greedy(at) == EvictOpponents(NEW_CASTILE)


def test_once_evicted_it_goes_where_it_takes_the_lead():
    board = {SEVILLE: (1, 3, 0, 0), NEW_CASTILE: (1, 0, 1, 1), GRANADA: (9, 0, 8, 7), OLD_CASTILE: (9, 0, 8, 7)}
    at = last_round(board).lead().take(Card.EVICT).play(StopPlacing(), EvictOpponents(SEVILLE))
    assert greedy(at) == SetDisk(NEW_CASTILE)


@pytest.mark.parametrize("card", [Card.DIAL_AND_LOSE_TWO, Card.DIAL_AND_LOSE_ALL])
def test_a_forced_loss_comes_from_where_it_has_no_hope(card):
    at = special(card, {NEW_CASTILE: (0, 2, 0, 0), CATALONIA: (8, 3, 8, 8)}).play(UseSpecialAction())
    assert greedy(at, seat=1) == SetDisk(CATALONIA)


def test_it_dismisses_the_caballero_that_an_opponent_needs_most():
    at = special(Card.EACH_LOSES_ONE, {NEW_CASTILE: (0, 1, 0, 0), SEVILLE: (0, 6, 0, 0)}).play(UseSpecialAction())
    assert greedy(at) == DismissCaballero(1, NEW_CASTILE)


def test_it_dials_its_best_region_for_scoring():
    at = special(Card.DIAL_AND_SCORE, {NEW_CASTILE: (3, 0, 0, 0), SEVILLE: (0, 2, 1, 1)}).play(UseSpecialAction())
    assert greedy(at, seat=0) == SetDisk(NEW_CASTILE)


def test_from_the_castillo_it_goes_where_its_numbers_win_most():
    board = {CASTILLO: (3, 0, 0, 0), NEW_CASTILE: (2, 3, 0, 0), GRANADA: (0, 9, 0, 0), OLD_CASTILE: (4, 0, 0, 0)}
    at = last_round(board, grandes=[NEW_CASTILE, GRANADA, GALICIA, GALICIA]).lead()
    at.defaults_until(lambda: isinstance(at.decision.question, WhereToDial))
    assert greedy(at) == SetDisk(NEW_CASTILE)


def test_it_takes_back_its_highest_power_card():
    at = Position(start_player="0").skip_to_round(3)
    assert greedy(at.arrange().lead().take(Card.TAKE_BACK_POWER_CARD).play(UseSpecialActionFirst())) == (
        TakeBackPowerCard(13)
    )


@pytest.mark.parametrize(
    ("region", "answer"), [(NEW_CASTILE, UseVeto()), (SEVILLE, AllowStep()), (ARAGON, AllowStep())]
)
def test_a_veto_stops_a_rich_scoring_and_is_kept_through_a_harmless_one(region, answer):
    board = {NEW_CASTILE: (3, 0, 2, 1), SEVILLE: (1, 3, 0, 0)}
    at = special(Card.SCORE_REGION_STACK_TWO, board, vetoes=[1], king=NEW_CASTILE).play(ScoreRegion(region))
    assert greedy(at) == answer


def test_a_veto_lets_an_opponent_be_levied_and_stops_its_own_loss():
    board = {NEW_CASTILE: (0, 0, 2, 0), OLD_CASTILE: (0, 0, 1, 0), GRANADA: (0, 3, 0, 0)}
    at = finish_turn(special(Card.OPPONENTS_LOSE_THREE, board, vetoes=[2], courts=[7, 0, 0, 0]))
    assert [event.seat for event in at.of(VetoUsed)] == [2]
    assert (at[GRANADA][1], at[NEW_CASTILE][2]) == (0, 2)


def test_it_recalls_idle_caballeros_but_no_more_than_it_can_place():
    at = last_round({SEVILLE: (0, 0, 0, 30)}, provinces=[21, 21, 21, 0])
    at.play(*map(PlayPowerCard, (13, 12, 11, 1)))
    for card in (Card.KING, Card.TAKE_TWO, Card.SCORE_FOURS):
        at.defaults_until(lambda: isinstance(at.default, TakeActionCard)).take(card)
    at.defaults_until(lambda: isinstance(at.decision.question, WhichToRecall))
    for answer in (RecallCaballero(SEVILLE), RecallCaballero(SEVILLE), StopRecalling()):
        assert greedy(at) == answer
        at.play(answer)


def test_a_lead_is_evaluated_above_a_deficit_and_counts_the_castillo():
    def value(board):
        return TITLE.tactics.evaluate(position(board).game, 0)

    assert value({CASTILLO: (3, 1, 0, 0)}) > value({}) > value({CASTILLO: (1, 3, 0, 0)})
