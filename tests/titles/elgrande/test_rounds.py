import pytest

from tablestream.titles.elgrande.actions import (
    DeclineSpecialAction,
    MoveCaballero,
    MoveKing,
    PlaceCaballero,
    PlayPowerCard,
    RecallCaballero,
    StopPlacing,
    StopRecalling,
    TakeActionCard,
    TakeCaballeros,
    UseSpecialActionFirst,
)
from tablestream.titles.elgrande.cards import Card
from tablestream.titles.elgrande.events import (
    ActionCardTaken,
    CaballerosTaken,
    GameEnded,
    GeneralScoringBegan,
    PowerCardPlayed,
    RoundBegan,
    RoundEnded,
    SpecialActionDeclined,
    TurnBegan,
)
from tablestream.titles.elgrande.questions import WhichActionCard
from tests.titles.elgrande.position import (
    ARAGON,
    BASQUE,
    CASTILLO,
    CATALONIA,
    GALICIA,
    GRANADA,
    NEW_CASTILE,
    SEVILLE,
    VALENCIA,
    Position,
    position,
    turn,
)


def test_power_cards_are_played_clockwise_and_no_value_twice():
    at = Position(3, start_player="2").play(PlayPowerCard(5))
    assert at.asked == [0]
    assert at.offered(PlayPowerCard, "value") == [1, 2, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13]


def test_the_highest_power_card_goes_first_and_the_lowest_starts_the_next_round():
    at = position().play(*map(PlayPowerCard, (7, 12, 2, 9))).skip_to_round(2)
    assert [event.seat for event in at.of(TurnBegan)] == [1, 3, 0, 2]
    assert at.asked == [2]
    assert 2 not in at.offered(PlayPowerCard, "value")


def test_a_player_with_one_legal_power_card_is_still_asked():
    at = position(seats=5)
    at.table.hands[4], at.table.power_histories[4] = (1, 2, 3, 4, 5), tuple(range(6, 14))
    at.play(*map(PlayPowerCard, (1, 2, 3, 4)))
    assert (at.asked, at.decision.options) == ([4], (PlayPowerCard(5),))


def intake(board=None, **layout):
    """Seat 0 may bring 5 to court."""
    return position(board, seats=2, **layout).play(PlayPowerCard(2), PlayPowerCard(1))


def test_a_player_may_take_fewer_caballeros_than_the_power_card_allows():
    at = intake()
    assert at.offered(TakeCaballeros, "count") == [5, 4, 3, 2, 1, 0]
    at.play(TakeCaballeros(2))
    assert (at.table.courts[0], at.decision.question) == (9, WhichActionCard())


def test_an_empty_province_is_made_up_from_open_regions_only():
    at = intake({GALICIA: (1, 0), ARAGON: (3, 0), SEVILLE: (0, 1), CASTILLO: (1, 0)}, provinces=[3, 3])
    at.play(TakeCaballeros(3))
    assert at.decision.options == (RecallCaballero(ARAGON), StopRecalling())
    assert at.default == StopRecalling()
    at.play(RecallCaballero(ARAGON), RecallCaballero(ARAGON))
    assert (at[ARAGON], at.decision.question) == ((1, 0), WhichActionCard())


def test_nobody_leaves_the_board_while_the_province_has_a_caballero():
    at = intake({ARAGON: (3, 0)}, provinces=[3, 3]).play(TakeCaballeros(2))
    assert at.decision.question == WhichActionCard()


def test_a_taken_card_is_no_longer_on_offer():
    at = turn(Card.KING)
    at.defaults_until(lambda: at.asked == [1])
    assert len(at.decision.options) == 4
    assert TakeActionCard(Card.KING) not in at.decision.options


def test_cards_that_nobody_took_go_under_and_the_next_come_up():
    at = position(seats=2)
    offer, tops = at.table.offer, [cards[0] for cards in at.table.stacks.values()]
    at.skip_to_round(2)
    assert at.of(RoundEnded)[0].returned == offer[2:4]
    assert at.table.offer == (*tops, Card.KING)


def test_caballeros_are_placed_next_to_the_king_or_in_the_castillo():
    assert turn(Card.KING, king=SEVILLE).offered(PlaceCaballero, "area") == [NEW_CASTILE, GRANADA, CASTILLO]


@pytest.mark.parametrize(
    ("card", "limit"), [(Card.PLACE_TWO, 1), (Card.VETO, 2), (Card.SCORE_MOST, 3), (Card.EVICT, 4), (Card.KING, 5)]
)
def test_the_stacks_number_limits_the_placement(card, limit):
    at = turn(card).play(*[PlaceCaballero(BASQUE)] * (limit - 1), PlaceCaballero(CASTILLO))
    assert (at[BASQUE][0], at[CASTILLO][0], at.table.courts[0]) == (limit - 1, 1, 7 - limit)
    assert StopPlacing() not in at.decision.options


def test_the_placement_ends_when_the_court_is_empty():
    at = turn(Card.KING, courts=[1, 7, 7, 7]).play(PlaceCaballero(BASQUE))
    assert at.default == DeclineSpecialAction()


def test_the_special_action_cannot_interrupt_the_placement():
    at = turn(Card.KING).play(PlaceCaballero(BASQUE))
    assert UseSpecialActionFirst() not in at.decision.options
    at.play(StopPlacing(), MoveKing(SEVILLE))
    assert at.asked == [1]


def test_a_placement_after_the_kings_move_goes_next_to_his_new_region():
    at = turn(Card.KING).play(UseSpecialActionFirst(), MoveKing(CATALONIA))
    assert at.decision.options == (*map(PlaceCaballero, (ARAGON, VALENCIA, CASTILLO)), StopPlacing())


def test_a_special_action_with_no_target_goes_first_without_a_second_question():
    at = turn(Card.SCORE_CASTILLO).play(UseSpecialActionFirst())
    assert (at.scored, at.default) == ([CASTILLO], StopPlacing())


def test_a_card_whose_action_is_impossible_still_places_and_may_become_possible():
    at = turn(Card.MOVE_OWN_FOUR)
    assert UseSpecialActionFirst() not in at.decision.options
    at.play(PlaceCaballero(BASQUE), MoveCaballero(0, BASQUE, SEVILLE))
    assert at[SEVILLE] == (1, 0, 0, 0)


@pytest.mark.parametrize(("length", "rounds"), [("full", [1, 2, 3, 4, 5, 6, 7, 8, 9]), ("short", [2, 3, 5, 6, 8, 9])])
def test_general_scorings_follow_rounds_three_six_and_nine(length, rounds):
    at = Position(length=length)
    at.defaults_until(lambda: at.game.over)
    assert [event.round for event in at.of(RoundBegan)] == rounds
    assert [event.round for event in at.of(GeneralScoringBegan)] == [3, 6, 9]
    assert at.game.turn == len(rounds) * (1 + 4) + 3


def test_a_tie_for_the_highest_total_is_a_shared_win():
    at = position({BASQUE: (1, 0, 0, 0), ARAGON: (0, 0, 1, 0), SEVILLE: (0, 1, 0, 0)})
    at.defaults_until(lambda: at.game.over)
    assert at.events[-1] == GameEnded(scores=(15, 12, 15, 0), winners=(0, 2))
    assert at.game.outcome().places == (1, 3, 1, 4)


def test_timeouts_play_the_lowest_card_fill_the_court_take_the_lowest_stack_and_do_nothing_more():
    at = position({ARAGON: (1, 1)}, seats=2)
    first, second = at.table.offer[:2]
    at.defaults_until(lambda: at.table.actor == 0)
    assert at.events == [
        PowerCardPlayed(0, 1),
        PowerCardPlayed(1, 2),
        TurnBegan(1),
        CaballerosTaken(1, 5),
        ActionCardTaken(1, first),
        SpecialActionDeclined(1, first),
        TurnBegan(0),
    ]
    assert at.play(at.default).default == TakeActionCard(second)
