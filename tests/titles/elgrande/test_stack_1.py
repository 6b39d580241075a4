from tablestream.titles.elgrande.actions import (
    DeclineSpecialAction,
    EndSpecialAction,
    MoveCaballero,
    PickCaballero,
    PlaceCaballero,
)
from tablestream.titles.elgrande.board import Area
from tablestream.titles.elgrande.cards import Card
from tests.titles.elgrande.position import ARAGON, BASQUE, CASTILLO, GALICIA, SEVILLE, VALENCIA, special, turn

CROWD = {ARAGON: (6, 6, 6, 0), SEVILLE: (1, 1, 0, 0)}


def move(at, *owners, source=ARAGON, destination=CASTILLO):
    for owner in owners:
        if PickCaballero(owner, source) in at.decision.options:
            at.play(PickCaballero(owner, source))
        at.play(MoveCaballero(owner, source, destination))
    return at


def movable(at):
    return set(at.offered(PickCaballero, "owner"))


def test_move_any_three():
    at = move(special(Card.MOVE_ANY_THREE, CROWD), 0, 1, 2)
    assert (at[ARAGON], at[CASTILLO], at.asked) == ((5, 5, 5, 0), (1, 1, 1, 0), [1])


def test_move_any_four():
    at = move(move(special(Card.MOVE_ANY_FOUR, CROWD), 1, 1, 2), 0, source=SEVILLE, destination=VALENCIA)
    assert (at[CASTILLO], at[VALENCIA], at.asked) == ((0, 2, 1, 0), (1, 0, 0, 0), [1])


def test_move_four_of_your_own():
    at = special(Card.MOVE_OWN_FOUR, CROWD)
    assert movable(at) == {0}
    assert (move(at, 0, 0, 0, 0)[ARAGON], at.asked) == ((2, 6, 6, 0), [1])


def test_move_three_of_your_opponents():
    at = special(Card.MOVE_OPPONENTS_THREE, CROWD)
    assert movable(at) == {1, 2}
    assert (move(at, 1, 2, 1)[ARAGON], at.asked) == ((6, 4, 5, 0), [1])


def test_move_two_of_your_own_and_two_of_your_opponents():
    assert movable(move(special(Card.MOVE_TWO_AND_TWO, CROWD), 1, 2)) == {0}
    at = move(special(Card.MOVE_TWO_AND_TWO, CROWD), 0, 1, 0)
    assert movable(at) == {1, 2}
    assert (move(at, 2)[CASTILLO], at.asked) == ((2, 1, 1, 0), [1])


def test_move_five_out_of_one_region():
    at = move(special(Card.MOVE_FIVE_FROM_REGION, CROWD), 1, destination=BASQUE)
    assert set(at.offered(PickCaballero, "region")) == {ARAGON}
    assert (move(at, 0, 2, 2, 1)[ARAGON], at.asked) == ((5, 4, 4, 0), [1])


def test_move_any_number_of_your_own_out_of_one_region():
    at = special(Card.MOVE_OWN_FROM_REGION, CROWD)
    assert at.decision.options == (PickCaballero(0, ARAGON), PickCaballero(0, SEVILLE), DeclineSpecialAction())
    move(move(at, 0, 0, destination=BASQUE), 0, 0, 0, 0)
    assert (at[ARAGON][0], at[BASQUE][0], at[CASTILLO][0], at.asked) == (0, 2, 4, [1])


def test_place_two_anywhere_on_top_of_the_placement():
    at = turn(Card.PLACE_TWO, CROWD).play(PlaceCaballero(BASQUE))
    assert at.decision.options == (*map(PlaceCaballero, list(Area)[1:]), DeclineSpecialAction())
    at.play(PlaceCaballero(VALENCIA), PlaceCaballero(CASTILLO))
    assert (at.table.courts[0], at[VALENCIA][0], at[CASTILLO][0], at.asked) == (4, 1, 1, [1])


def test_placing_anywhere_needs_caballeros_in_court():
    at = turn(Card.PLACE_TWO, courts=[2, 7, 7, 7]).play(PlaceCaballero(BASQUE), PlaceCaballero(SEVILLE))
    assert at.asked == [1]


def test_leaving_a_region_rules_out_placing_two():
    at = move(special(Card.MOVE_OWN_OR_PLACE_TWO, CROWD), 0)
    assert not at.offered(PlaceCaballero, "area")
    assert (move(at, 0, 0, 0, 0, 0)[ARAGON], at.asked) == ((0, 6, 6, 0), [1])


def test_placing_two_rules_out_leaving_a_region():
    at = special(Card.MOVE_OWN_OR_PLACE_TWO, CROWD).play(PlaceCaballero(VALENCIA))
    assert not movable(at)
    assert (at.play(PlaceCaballero(VALENCIA))[VALENCIA], at.asked) == ((2, 0, 0, 0), [1])


def test_nothing_leaves_the_castillo_or_the_kings_region():
    assert special(Card.MOVE_ANY_FOUR, {GALICIA: (1, 1, 1, 1), CASTILLO: (1, 1, 1, 1)}).asked == [1]


def test_a_caballero_goes_anywhere_but_its_source_and_the_kings_region():
    at = special(Card.MOVE_ANY_FOUR, CROWD).play(PickCaballero(1, ARAGON))
    assert set(at.offered(MoveCaballero, "destination")) == set(Area) - {GALICIA, ARAGON}


def test_a_caballero_moves_at_most_once_but_those_it_joins_still_may():
    at = special(Card.MOVE_ANY_FOUR, {ARAGON: (0, 1, 0, 0), SEVILLE: (0, 1, 0, 0)})
    move(move(at, 1, destination=SEVILLE), 1, source=SEVILLE, destination=BASQUE)
    assert (at[SEVILLE][1], at[BASQUE][1], at.asked) == (1, 1, [1])


def test_every_number_is_up_to_and_a_timeout_stops_there():
    at = move(special(Card.MOVE_ANY_FOUR, CROWD), 1).play(PickCaballero(2, ARAGON))
    assert at.default == EndSpecialAction()
    assert (at.play(at.default)[ARAGON], at.asked) == ((6, 5, 6, 0), [1])
