"""How `greedy` bids and varies, and the mistakes that `beginner` and `casual` make."""

from collections import Counter
from random import Random

import pytest

from tablestream.ai.arena import Contest, run_contest
from tablestream.rules.tactics import Skill
from tablestream.titles.elgrande import actions as do
from tablestream.titles.elgrande.cards import Card
from tablestream.titles.elgrande.questions import WhereToDial
from tablestream.titles.elgrande.tactics import bidding
from tablestream.titles.elgrande.tactics.outlook import Outlook
from tablestream.titles.elgrande.tactics.weights import Weights
from tablestream.titles.elgrande.title import TITLE
from tests.titles.elgrande.position import ARAGON, BASQUE, CASTILLO, OLD_CASTILE, VALENCIA, Position, position, turn

FIVES = {BASQUE: (3, 0, 0, 0), ARAGON: (3, 0, 0, 0), VALENCIA: (3, 0, 0, 0)}


def choices(at, skill=None):
    """Count what a level, or else `greedy`, chooses with each of 40 seeds."""
    tactics, decisions = TITLE.tactics, [at.decision]
    return Counter(
        tactics.amateur(at.game, decisions, rng, skill) if skill else tactics.greedy(at.game, decisions, rng)
        for rng in map(Random, range(40))
    )


def offering(card, at):
    at.table.offer = (Card.PLACE_TWO, Card.VETO, card, Card.TAKE_TWO, Card.KING)
    return at


def bids(at):
    return bidding.bids(Outlook(at.game, at.decision.seat, Weights()), at.decision)


def test_greedy_spends_its_13_when_only_the_king_is_worth_having_and_keeps_it_when_another_card_suits_it():
    fives = dict.fromkeys(FIVES, (3, 0, 0))
    poor, rich = (choices(offering(card, position(fives, seats=3))) for card in (Card.SCORE_FOURS, Card.SCORE_FIVES))
    assert poor == {do.PlayPowerCard(13): 40}
    assert rich[do.PlayPowerCard(13)] < 10


def test_greedy_opens_with_many_different_power_cards():
    openings = sum((choices(Position(seed=bytes([deal]))) for deal in range(8)), Counter())
    assert len(openings) >= 4
    assert max(openings.values()) < 0.6 * openings.total()


def test_a_bid_is_unbeatable_once_the_higher_cards_are_spent():
    at = position()
    at.table.power_histories[1:] = [(13,), (13,), (13, 12)]
    assert [bid.value for bid, brings in bids(at).items() if brings.unbeatable] == [12, 13]


def test_a_bid_does_not_go_by_a_guess_at_the_card_taken_back():
    at, twin = position(), position()
    at.table.power_histories[1], twin.table.power_histories[1] = (13, 2, -13), (13, 2, -2)
    assert bids(at) == bids(twin)


def test_greedy_never_varies_from_a_clearly_best_card_but_amateurs_overlook_it_for_a_bigger_number():
    at = offering(Card.SCORE_FIVES, position(FIVES)).lead()
    best = do.TakeActionCard(Card.SCORE_FIVES)
    assert choices(at) == {best: 40}
    beginner, casual = choices(at, Skill.BEGINNER), choices(at, Skill.CASUAL)
    assert 0 < beginner[best] < casual[best] < 40
    assert set(beginner) == {best, do.TakeActionCard(Card.KING)}


def test_a_beginner_wastes_a_high_card_that_cannot_be_first_and_a_casual_player_does_not():
    at = position().play(do.PlayPowerCard(13))
    assert min(bid.value for bid in choices(at, Skill.BEGINNER)) >= 9
    assert max(bid.value for bid in choices(at, Skill.CASUAL)) <= 9


def test_a_beginner_forgets_what_the_others_put_in_the_castillo():
    at = turn(Card.SCORE_FOURS, {CASTILLO: (0, 9, 8, 7), BASQUE: (0, 2, 1, 0), OLD_CASTILE: (0, 2, 2, 1)})
    assert set(choices(at, Skill.BEGINNER)) == {do.PlaceCaballero(CASTILLO)}
    assert do.PlaceCaballero(CASTILLO) not in choices(at)


def test_a_beginner_never_thinks_of_moving_the_king_before_placing():
    at = turn(Card.KING, dict.fromkeys([BASQUE, OLD_CASTILE], (0, 9, 8, 7)) | {CASTILLO: (9, 0, 0, 0)})
    assert do.UseSpecialActionFirst() not in choices(at, Skill.BEGINNER)
    assert set(choices(at, Skill.CASUAL)) == {do.UseSpecialActionFirst()}


def test_a_disk_that_moves_nobody_is_dialled_anywhere():
    at = Position(rules="strict").skip_to_round(3).arrange()
    assert len(choices(at.defaults_until(lambda: isinstance(at.decision.question, WhereToDial)))) > 4


@pytest.mark.parametrize(("better", "worse"), [("beginner", "random"), ("casual", "beginner"), ("greedy", "casual")])
def test_each_level_outscores_the_one_below(better, worse):
    setup = TITLE.traits.setup(4, {"length": "short"})
    scores = run_contest(Contest("elgrande", setup, (better, worse) * 2, "ladder"), 8).scores
    assert scores[0] + scores[2] > 1.05 * (scores[1] + scores[3])
