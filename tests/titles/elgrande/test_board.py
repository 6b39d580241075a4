import pytest

from tablestream.rules import BadSetup
from tablestream.titles.elgrande.catalogue import CATALOGUE
from tablestream.titles.elgrande.events import GameBegan, PlayerSeated, RoundBegan, StackShuffled
from tablestream.titles.elgrande.game import TRAITS
from tests.titles.elgrande.position import Position


def test_the_catalogue_has_the_areas_in_scoring_order_with_their_values():
    assert [(area.name, *area.values) for area in CATALOGUE.areas] == [
        ("Galicia", 4, 2, 0),
        ("Basque Country", 5, 3, 1),
        ("Aragon", 5, 4, 1),
        ("Catalonia", 4, 2, 1),
        ("Old Castile", 6, 4, 2),
        ("New Castile", 7, 4, 2),
        ("Seville", 4, 3, 1),
        ("Granada", 6, 3, 1),
        ("Valencia", 5, 3, 2),
        ("Castillo", 5, 3, 1),
    ]


def test_the_map_has_fifteen_borders_and_each_goes_both_ways():
    borders = {(area.area, other) for area in CATALOGUE.areas for other in area.neighbours}
    assert borders == {(other, one) for one, other in borders}
    by_scoring_order = sorted(f"{one}{other}" for one, other in borders if one < other)
    assert " ".join(by_scoring_order) == "12 15 23 25 34 35 36 39 49 56 67 68 69 78 89"


def test_low_power_cards_bring_more_caballeros():
    assert [card.value for card in CATALOGUE.power_cards] == list(range(1, 14))
    assert [card.caballeros for card in CATALOGUE.power_cards] == [6, 5, 5, 4, 4, 3, 3, 2, 2, 1, 1, 0, 0]


def test_there_are_45_action_cards():
    copies = [[card.copies for card in CATALOGUE.action_cards if card.stack == stack] for stack in range(1, 6)]
    assert copies == [
        [1, 1, 1, 1, 2, 2, 1, 1, 1],
        [2, 1, 1, 1, 1, 1, 1, 3],
        [2, 2, 1, 2, 1, 1, 1, 1],
        [3, 2, 2, 1, 1, 1, 1],
        [1],
    ]


@pytest.mark.parametrize("seats", [2, 3, 4, 5])
def test_each_player_starts_with_two_at_a_home_of_their_own_and_seven_in_court(seats):
    at = Position(seats)
    assert len({at.table.king, *at.table.grandes}) == seats + 1
    assert [at[home][seat] for seat, home in enumerate(at.table.grandes)] == [2] * seats
    assert (at.table.courts, at.table.provinces) == ([7] * seats, [21] * seats)
    assert len(at.table.offer) == 5


def test_any_seat_can_be_drawn_to_start():
    assert {Position(5, bytes([seed])).decision.seat for seed in range(40)} == {0, 1, 2, 3, 4}


def test_a_table_can_name_the_start_player_without_changing_the_deal():
    drawn, named = Position(), Position(start_player="3")
    assert named.asked == [3]
    assert named.of(StackShuffled | PlayerSeated) == drawn.of(StackShuffled | PlayerSeated)
    assert named.of(GameBegan)[0].king == drawn.of(GameBegan)[0].king


def test_the_start_player_must_be_at_the_table():
    with pytest.raises(BadSetup, match="at least 4 seats"):
        TRAITS.setup(3, {"start_player": "3"})


def test_one_seed_turns_up_the_same_cards_however_people_play():
    one, other = Position(2).skip_to_round(9), Position(5).lead().skip_to_round(9)
    assert one.of(RoundBegan) == other.of(RoundBegan)
    assert one.of(RoundBegan) != Position(2, b"another").skip_to_round(9).of(RoundBegan)
