from tablestream.titles.elgrande.actions import (
    EvictOpponents,
    MoveGrande,
    MoveKing,
    MoveScoreboard,
    PlaceCaballero,
    PlayPowerCard,
    RecallCaballero,
    SetDisk,
    TakeBackPowerCard,
    TakeCaballeros,
    UseSpecialAction,
    UseSpecialActionFirst,
)
from tablestream.titles.elgrande.board import REGIONS, Scoreboard
from tablestream.titles.elgrande.cards import Card
from tablestream.titles.elgrande.events import TurnBegan
from tests.titles.elgrande.position import (
    ARAGON,
    BASQUE,
    GALICIA,
    GRANADA,
    NEW_CASTILE,
    OLD_CASTILE,
    SEVILLE,
    VALENCIA,
    position,
    special,
    turn,
)

HIGH, LOW = Scoreboard


def test_either_scoreboard_goes_on_any_open_region():
    at = special(Card.MOVE_SCOREBOARD)
    assert set(at.decision.options[:-1]) == {MoveScoreboard(b, region) for b in Scoreboard for region in REGIONS[1:]}
    assert at.play(MoveScoreboard(LOW, NEW_CASTILE)).table.values(NEW_CASTILE) == (4, 0, 0)


def test_a_scoreboard_moves_to_a_region_without_one_and_the_old_values_return():
    at = special(Card.MOVE_SCOREBOARD, scoreboards={ARAGON: HIGH, SEVILLE: LOW})
    assert not {ARAGON, SEVILLE} & set(at.offered(MoveScoreboard, "region"))
    at.play(MoveScoreboard(HIGH, BASQUE))
    assert [at.table.values(region) for region in (BASQUE, ARAGON, SEVILLE)] == [(8, 4, 0), (5, 4, 1), (4, 0, 0)]


def test_a_scoreboard_in_the_kings_region_stays():
    assert set(special(Card.MOVE_SCOREBOARD, scoreboards={GALICIA: HIGH}).offered(MoveScoreboard, "scoreboard")) == {
        LOW
    }


def test_a_grande_moves_to_another_open_region_which_it_may_share():
    at = special(Card.MOVE_GRANDE, grandes=[ARAGON, SEVILLE], seats=2)
    assert set(at.offered(MoveGrande, "region")) == set(REGIONS) - {GALICIA, ARAGON}
    assert at.play(MoveGrande(SEVILLE)).table.grandes == [SEVILLE, SEVILLE]


def test_a_grande_in_the_kings_region_stays():
    assert special(Card.MOVE_GRANDE, king=GRANADA).asked == [1]


def test_a_spent_power_card_is_taken_back_and_can_be_played_again():
    at = position(seats=2).skip_to_round(2).lead().take(Card.TAKE_BACK_POWER_CARD).play(UseSpecialActionFirst())
    assert at.offered(TakeBackPowerCard, "value") == [1, 13]
    at.play(TakeBackPowerCard(1)).skip_to_round(3).play(PlayPowerCard(7))
    assert (at.asked, at.default) == ([0], PlayPowerCard(1))


def test_taking_back_this_rounds_power_card_changes_neither_turn_order_nor_start_player():
    at = position(seats=2).play(PlayPowerCard(12), PlayPowerCard(13))
    at.defaults_until(lambda: at.table.actor == 0).take(Card.TAKE_BACK_POWER_CARD).play(UseSpecialActionFirst())
    assert (len(at.table.hands[0]), at.table.power_cards) == (13, [12, 13])
    assert ([event.seat for event in at.skip_to_round(2).of(TurnBegan)], at.asked) == ([1, 0], [0])


def test_take_two_to_court_and_place_them_afterwards():
    at = turn(Card.TAKE_TWO, courts=[0, 7, 7, 7]).play(UseSpecialAction())
    assert at.offered(TakeCaballeros, "count") == [2, 1, 0]
    at.play(TakeCaballeros(2), PlaceCaballero(BASQUE), PlaceCaballero(BASQUE))
    assert (at[BASQUE], at.asked) == ((2, 0, 0, 0), [1])


def test_take_two_makes_up_a_shortfall_from_the_board():
    at = special(Card.TAKE_TWO, {ARAGON: (3, 0, 0, 0)}, provinces=[1, 9, 9, 9])
    at.play(UseSpecialAction(), TakeCaballeros(1), RecallCaballero(ARAGON))
    assert (at[ARAGON][0], at.table.courts[0], at.asked) == (2, 28, [1])


def test_the_king_steps_to_a_neighbouring_region():
    at = special(Card.MOVE_KING_TO_NEIGHBOUR)
    assert at.offered(MoveKing, "region") == [BASQUE, OLD_CASTILE]
    assert at.play(MoveKing(BASQUE)).table.king == BASQUE


def test_evicted_opponents_move_all_their_caballeros_to_the_region_they_dial():
    at = special(Card.EVICT, {ARAGON: (2, 3, 0, 1)})
    assert at.offered(EvictOpponents, "region") == list(REGIONS[1:])
    at.play(EvictOpponents(ARAGON))
    assert (at.asked, at.offered(SetDisk, "region")) == ([1, 3], list(REGIONS))
    at.play(SetDisk(SEVILLE), SetDisk(BASQUE))
    assert (at[ARAGON], at[SEVILLE], at[BASQUE]) == ((2, 0, 0, 0), (0, 3, 0, 0), (0, 0, 0, 1))


def test_dialling_the_kings_region_or_the_named_one_sends_the_evicted_to_court():
    at = special(Card.EVICT, {ARAGON: (2, 3, 0, 1)}).play(EvictOpponents(ARAGON), SetDisk(GALICIA), SetDisk(ARAGON))
    assert (at[ARAGON], at[GALICIA], at.table.courts) == ((2, 0, 0, 0), (0, 0, 0, 0), [7, 10, 7, 8])


def test_regions_dialled_by_exactly_one_player_are_scored():
    at = special(Card.DIAL_AND_SCORE).play(UseSpecialAction())
    assert (at.asked, at.default) == ([0, 1, 2, 3], SetDisk(GALICIA))
    assert at.play(*map(SetDisk, (VALENCIA, ARAGON, GALICIA, ARAGON))).scored == [GALICIA, VALENCIA]


def test_the_king_card_moves_him_anywhere_and_is_on_offer_again():
    at = special(Card.KING)
    assert at.offered(MoveKing, "region") == list(REGIONS[1:])
    at.play(MoveKing(VALENCIA)).skip_to_round(2)
    assert (at.table.king, at.table.offer[-1]) == (VALENCIA, Card.KING)
