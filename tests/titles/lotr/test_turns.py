"""Tiles, cards, spaces, the die and the characters' abilities."""

import pytest

from tablestream.titles.lotr import actions as ac
from tablestream.titles.lotr import events as ev
from tablestream.titles.lotr import questions as qu
from tablestream.titles.lotr.pieces import Card, Challenge, Face, Location, Tile, Token
from tests.titles.lotr.scene import (
    FIGHT,
    FRIEND,
    FRODO,
    HIDE,
    MERRY,
    PIPPIN,
    SAM,
    TRAVEL,
    WILD,
    Scene,
    facing,
    playing,
)

FRODOS_TILE = [(FRODO, qu.NextTile())]


@pytest.mark.parametrize(
    ("tile", "line"), [(Tile.FIGHT, FIGHT), (Tile.HIDE, HIDE), (Tile.TRAVEL, TRAVEL), (Tile.FRIEND, FRIEND)]
)
def test_an_activity_tile_advances_its_line_and_leads_to_the_cards(tile, line):
    scene = Scene(Location.MORDOR, tiles=[tile], active=SAM).turn_up()
    assert scene.happened(ev.MarkerMoved) == [ev.MarkerMoved(line, 1)]
    assert (scene.shields, scene.asked) == ([0, 1, 0], [(SAM, qu.FirstCard())])


def test_a_tile_for_an_absent_line_moves_an_unfinished_line_of_the_players_choice():
    scene = Scene(tiles=[Tile.FRIEND], markers={TRAVEL: 7}).turn_up()
    assert scene.choices == [ac.ChooseLine(FIGHT), ac.ChooseLine(HIDE)]
    assert scene.do(FRODO, ac.ChooseLine(HIDE)).hand(FRODO) == [Card.BOOK]


def test_a_tile_for_a_complete_line_moves_the_only_unfinished_one_unasked():
    scene = Scene(tiles=[Tile.HIDE], markers={TRAVEL: 7, HIDE: 7}).turn_up()
    assert (scene.table.markers[FIGHT], scene.asked) == (1, [(FRODO, qu.FirstCard())])


def test_a_timeout_chooses_a_line_that_leads_to_no_roll():
    scene = Scene(tiles=[Tile.FRIEND], markers={FIGHT: 6}).turn_up().time_out()
    assert (scene.rollers, scene.table.markers[HIDE]) == ([], 1)


def test_a_sundial_brings_the_next_event_and_then_another_tile():
    scene = Scene(tiles=[Tile.SUNDIAL], events_passed=3, markers={HIDE: 7, TRAVEL: 7}).turn_up()
    assert (scene.happened(ev.EventStarted), scene.asked) == ([ev.EventStarted(Challenge.TRAPPED)], FRODOS_TILE)


def test_the_three_card_sundial_is_bought_off_with_any_three_cards():
    scene = Scene(tiles=[Tile.SUNDIAL_CARDS], hands={FRODO: [Card.GIMLI, Card.BELT], SAM: [Card.GREY_HIDE]}).turn_up()
    scene.pay(FRODO, Card.GIMLI, Card.BELT).decline(FRODO).pay(SAM, Card.GREY_HIDE)
    assert (scene.table.events_passed, scene.hand_sizes, scene.asked) == (0, [0, 0, 0], FRODOS_TILE)


def test_the_three_card_sundial_unpaid_brings_the_next_event():
    assert Scene(tiles=[Tile.SUNDIAL_CARDS]).turn_up().decline(FRODO, SAM, PIPPIN).table.events_passed == 1


def test_the_three_item_sundial_is_bought_off_with_a_card_a_token_and_a_shield():
    scene = Scene(tiles=[Tile.SUNDIAL_ITEMS], hands={FRODO: [Card.BOW]}, tokens={SAM: [Token.SUN]}, shields={PIPPIN: 2})
    scene.turn_up().pay(FRODO, Card.BOW).do(SAM, ac.PledgeToken(Token.SUN)).do(PIPPIN, ac.PledgeShields(1))
    assert (scene.table.events_passed, scene.hand(FRODO), scene.tokens(SAM), scene.shields) == (0, [], [], [0, 0, 1])


def test_the_three_item_sundial_brings_the_next_event_at_once_if_nobody_has_a_token():
    scene = Scene(tiles=[Tile.SUNDIAL_ITEMS], hands={FRODO: [Card.BOW]}, shields={PIPPIN: 2}).turn_up()
    assert scene.table.events_passed == 1


def test_a_ring_tile_corrupts_the_bearer_whoever_turns_it_up():
    scene = Scene(tiles=[Tile.RING], bearer=PIPPIN).turn_up()
    assert (scene.positions, scene.asked) == ([0, 0, 1], FRODOS_TILE)


def test_the_eye_tile_costs_the_first_volunteer_2_steps():
    scene = Scene(tiles=[Tile.EYE]).turn_up().decline(FRODO).do(SAM, ac.Volunteer())
    assert (scene.positions, scene.sauron, scene.asked) == ([0, 2, 0], 15, FRODOS_TILE)


def test_the_eye_tile_moves_sauron_1_if_nobody_volunteers():
    assert Scene(tiles=[Tile.EYE]).turn_up().decline(FRODO, SAM, PIPPIN).sauron == 14


def test_a_player_who_plays_no_card_draws_2_or_heals_and_the_turn_passes():
    drew = playing(positions={FRODO: 3}).do(FRODO, ac.DrawCards())
    healed = playing(positions={FRODO: 3}).do(FRODO, ac.Heal())
    assert (drew.hand_sizes[FRODO], drew.positions[FRODO]) == (2, 3)
    assert (healed.hand_sizes[FRODO], healed.positions[FRODO]) == (0, 2)
    assert drew.asked == healed.asked == [(SAM, qu.NextTile())]


def test_a_second_card_must_be_of_the_other_colour_and_there_is_no_third():
    scene = playing(active=SAM, hands={SAM: [Card.WHITE_HIDE, Card.WHITE_FIGHT, Card.GREY_FIGHT, Card.GREY_FIGHT]})
    scene.do(SAM, ac.PlayCard(Card.WHITE_FIGHT, FIGHT))
    assert scene.choices == [ac.EndTurn(), ac.PlayCard(Card.GREY_FIGHT, FIGHT)]
    assert scene.do(SAM, ac.PlayCard(Card.GREY_FIGHT, FIGHT)).asked == [(PIPPIN, qu.NextTile())]


def test_no_card_can_be_played_on_an_absent_or_complete_line():
    scene = playing(active=SAM, markers={HIDE: 7}, hands={SAM: [Card.GREY_FRIEND, Card.GREY_HIDE, Card.STING]})
    assert scene.options(SAM, ac.PlayCard) == [ac.PlayCard(Card.STING, FIGHT), ac.PlayCard(Card.STING, TRAVEL)]


def test_a_double_card_takes_what_each_space_shows():
    scene = playing(hands={FRODO: [Card.ARAGORN]}).do(FRODO, ac.PlayCard(Card.ARAGORN, HIDE))
    assert (scene.hand(FRODO), scene.tokens(FRODO)) == ([Card.BOOK], [Token.RING])


def test_symbols_past_the_end_of_a_line_are_lost():
    scene = playing(markers={HIDE: 6}, hands={FRODO: [Card.LEGOLAS]}).do(FRODO, ac.PlayCard(Card.LEGOLAS, HIDE))
    assert (scene.table.markers[HIDE], scene.tokens(FRODO)) == (7, [Token.HEART])


def test_a_healing_space_heals_1():
    scene = playing(Location.MORDOR, markers={FIGHT: 6}, positions={FRODO: 5}, hands={FRODO: [Card.BOW]})
    assert scene.do(FRODO, ac.PlayCard(Card.BOW, FIGHT)).positions[FRODO] == 4


def test_a_big_shield_is_not_put_back():
    scene = playing(Location.SHELOBS_LAIR, markers={FIGHT: 7}, hands={FRODO: [Card.BOW]})
    scene.table.big_shields = (3, 1, 1, 2, 2, 3)
    scene.do(FRODO, ac.PlayCard(Card.BOW, FIGHT))
    assert (scene.shields[FRODO], scene.game.public_view().big_shields) == (3, (1, 1, 2, 2, 3))


def test_gollum_moves_three_spaces_and_then_his_user_rolls():
    scene = playing(Location.MORDOR, hands={FRODO: [Card.GOLLUM]}).do(FRODO, ac.PlayCard(Card.GOLLUM, TRAVEL))
    assert (scene.shields[FRODO], scene.log[-1]) == (3, ev.DieRolled(FRODO, Face.BLANK))


def test_gollums_roll_comes_after_the_last_space_and_before_the_token_check():
    scene = playing(Location.SHELOBS_LAIR, markers={FIGHT: 9}, hands={FRODO: [Card.GOLLUM]})
    scene.do(FRODO, ac.PlayCard(Card.GOLLUM, FIGHT))
    order = [type(event) for event in scene.log]
    assert order.index(ev.TokenGained) < order.index(ev.DieRolled) < order.index(ev.ScenarioEnded)


def on_a_die_space(face, seat, hand=()):
    position = {"active": seat, "markers": {FIGHT: 6}, "hands": {seat: hand}, "rolls": [face]}
    return Scene(seats=4, tiles=[Tile.FIGHT], **position).turn_up()


@pytest.mark.parametrize(
    ("face", "position", "sauron"),
    [(Face.BLANK, 0, 15), (Face.ONE_DOT, 1, 15), (Face.TWO_DOTS, 2, 15), (Face.THREE_DOTS, 3, 15), (Face.EYE, 0, 14)],
)
def test_a_roll_corrupts_the_roller_or_moves_sauron(face, position, sauron):
    scene = on_a_die_space(face, MERRY)
    assert (scene.positions[MERRY], scene.sauron) == (position, sauron)


def test_the_card_face_costs_two_cards_and_a_timeout_pays_with_hobbit_cards():
    scene = on_a_die_space(Face.TWO_CARDS, MERRY, [Card.ARAGORN, Card.WHITE_WILD, Card.GREY_HIDE, Card.BELT])
    assert ac.Decline() not in scene.choices
    assert scene.time_out().time_out().hand(MERRY) == [Card.ARAGORN, Card.BELT]


def test_frodo_plays_white_hobbit_cards_as_wilds_but_not_grey_or_feature_cards():
    scene = playing(hands={FRODO: [Card.WHITE_FRIEND, Card.GREY_HIDE, Card.GIMLI]})
    anywhere = [ac.PlayCard(Card.WHITE_FRIEND, line) for line in (FIGHT, HIDE, TRAVEL)]
    printed = [ac.PlayCard(Card.GREY_HIDE, HIDE), ac.PlayCard(Card.GIMLI, FIGHT)]
    assert scene.options(FRODO, ac.PlayCard) == anywhere + printed


def test_frodo_pays_a_demand_for_wild_with_a_white_hobbit_card():
    scene = facing(Challenge.FACES_OF_THE_DEAD, hands={FRODO: [Card.WHITE_HIDE, Card.GREY_HIDE, Card.LEGOLAS]})
    assert scene.choices == [ac.PledgeCard(Card.WHITE_HIDE, (WILD,))]


def test_a_roll_costs_sam_one_step_or_one_card_at_most_but_the_eye_still_counts():
    assert on_a_die_space(Face.THREE_DOTS, SAM).positions[SAM] == 1
    assert on_a_die_space(Face.TWO_CARDS, SAM, [Card.BOW]).pay(SAM, Card.BOW).asked == [(SAM, qu.FirstCard())]
    assert on_a_die_space(Face.EYE, SAM).sauron == 14


def test_pippin_plays_two_cards_of_one_colour_but_no_third():
    scene = playing(active=PIPPIN, hands={PIPPIN: [Card.GREY_FIGHT] * 3})
    scene.do(PIPPIN, ac.PlayCard(Card.GREY_FIGHT, FIGHT), ac.PlayCard(Card.GREY_FIGHT, FIGHT))
    assert (scene.table.markers[FIGHT], scene.asked) == (2, FRODOS_TILE)


@pytest.mark.parametrize(("tokens", "steps"), [([], 2), ([Token.SUN] * 2, 1), ([Token.SUN, Token.HEART], 0)])
def test_merry_needs_only_two_kinds_of_life_token(tokens, steps):
    scene = Scene(seats=4, tiles=[Tile.FIGHT], markers={FIGHT: 9}, tokens={MERRY: tokens, PIPPIN: tokens}).turn_up()
    assert (scene.positions[MERRY], scene.positions[PIPPIN]) == (steps, steps + 1)


def test_fatty_draws_2_after_a_scenario_on_top_of_the_bearers_2():
    ended = {"seats": 5, "tiles": [Tile.FIGHT], "markers": {FIGHT: 9}}
    assert Scene(Location.HELMS_DEEP, **ended).turn_up().hand_sizes == [0, 2, 0, 0, 2]
    assert Scene(Location.HELMS_DEEP, bearer=MERRY, **ended).turn_up().hand_sizes == [0, 0, 0, 0, 4]
