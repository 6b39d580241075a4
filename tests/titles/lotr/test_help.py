"""The yellow cards, Gandalf's cards and the Ring."""

from random import Random

import pytest

from tablestream.ai.levels import LEVELS, make_bot
from tablestream.rules import Asking
from tablestream.titles.lotr import actions as ac
from tablestream.titles.lotr import events as ev
from tablestream.titles.lotr import questions as qu
from tablestream.titles.lotr.costs import Cost
from tablestream.titles.lotr.pieces import Card, Challenge, Face, GandalfCard, Location, Tile
from tablestream.titles.lotr.title import TITLE
from tests.titles.lotr.scene import FIGHT, FRODO, HIDE, PIPPIN, SAM, TRAVEL, Scene, facing, playing

FRODOS_TILE = [(FRODO, qu.NextTile())]
ONLY_SAM = (Asking.NEVER, Asking.BEFORE_HARM, Asking.NEVER)


def sam_holds(card, **position):
    return Scene(hands={SAM: [card]}, asking=ONLY_SAM, **position)


def test_athelas_spares_one_player_the_token_check():
    scene = sam_holds(Card.ATHELAS, tiles=[Tile.FIGHT], markers={FIGHT: 9})
    assert scene.options(SAM, ac.PlayYellowCard) == []
    assert scene.turn_up().do(SAM, ac.PlayYellowCard(Card.ATHELAS, PIPPIN)).positions == [3, 3, 0]


def test_miruvor_lets_the_named_player_give_a_card_of_their_choice():
    scene = Scene(hands={SAM: [Card.MIRUVOR], PIPPIN: [Card.BOW, Card.BOAT]})
    assert scene.options(SAM, ac.PlayYellowCard) == [ac.PlayYellowCard(Card.MIRUVOR, PIPPIN)]
    scene.do(SAM, ac.PlayYellowCard(Card.MIRUVOR, PIPPIN)).do(PIPPIN, ac.GiveCard(Card.BOW, FRODO))
    assert (scene.hand(FRODO), scene.hand(PIPPIN), scene.asked) == ([Card.BOW], [Card.BOAT], FRODOS_TILE)


def test_mithril_cancels_a_roll_once_it_is_seen():
    scene = sam_holds(Card.MITHRIL, tiles=[Tile.FIGHT], markers={FIGHT: 6}, rolls=[Face.THREE_DOTS]).turn_up()
    assert scene.asked == [(SAM, qu.AfterRoll(FRODO, Face.THREE_DOTS))]
    scene.do(SAM, ac.PlayYellowCard(Card.MITHRIL, FRODO))
    assert (scene.positions, scene.asked) == ([0, 0, 0], [(FRODO, qu.FirstCard())])


@pytest.mark.parametrize("tile", [Tile.SUNDIAL_CARDS, Tile.SUNDIAL_ITEMS])
def test_the_staff_cancels_a_sundial_that_asks_for_a_payment(tile):
    scene = sam_holds(Card.STAFF, tiles=[tile]).turn_up().do(SAM, ac.PlayYellowCard(Card.STAFF))
    assert (scene.table.events_passed, scene.asked) == (0, FRODOS_TILE)


def test_the_staff_does_nothing_against_a_plain_sundial():
    scene = Scene(hands={SAM: [Card.STAFF]}, tiles=[Tile.SUNDIAL], asking=Asking.ALWAYS).turn_up()
    assert scene.asked == [(FRODO, qu.BeforeEvent(Challenge.SPEAK_FRIEND))]
    assert scene.options(SAM, ac.PlayYellowCard) == []


def test_the_belt_skips_a_roll():
    scene = sam_holds(Card.BELT, tiles=[Tile.FIGHT], markers={FIGHT: 6}).turn_up()
    scene.do(SAM, ac.PlayYellowCard(Card.BELT, FRODO))
    assert (scene.rollers, scene.asked) == ([], [(FRODO, qu.FirstCard())])


def test_the_belt_leaves_the_two_cards_of_the_pelennor_fields_to_be_paid():
    scene = facing(Challenge.PELENNOR_FIELDS, hands={SAM: [Card.BELT], FRODO: [Card.BOW, Card.BOAT]}, asking=ONLY_SAM)
    scene.do(SAM, ac.PlayYellowCard(Card.BELT, FRODO))
    assert scene.asked == [(FRODO, qu.WhatPayment(Challenge.FORCED_DISCARD, Cost(cards=2)))]


def test_elessar_heals_a_player_1():
    scene = sam_holds(Card.ELESSAR, positions={PIPPIN: 4}).do(SAM, ac.PlayYellowCard(Card.ELESSAR, PIPPIN))
    assert (scene.positions, scene.table.spent) == ([0, 0, 3], (Card.ELESSAR,))


def test_lembas_fills_a_hand_to_6_not_counting_itself():
    scene = Scene(hands={SAM: [Card.LEMBAS, Card.BELT, Card.BOW]}).do(SAM, ac.PlayYellowCard(Card.LEMBAS, SAM))
    assert scene.hand_sizes == [0, 6, 0]


def test_lembas_counts_pledged_cards_as_held():
    scene = facing(Challenge.ORCS_ATTACK, hands={FRODO: [Card.GIMLI], SAM: [Card.LEMBAS, Card.BOROMIR, Card.BOW]})
    assert scene.pay(FRODO, Card.GIMLI).do(SAM, ac.PlayYellowCard(Card.LEMBAS, FRODO)).hand_sizes[FRODO] == 5


def test_the_phial_sends_the_active_player_straight_to_the_cards():
    scene = sam_holds(Card.PHIAL).do(SAM, ac.PlayYellowCard(Card.PHIAL, FRODO))
    assert (scene.table.turned_tiles, scene.asked) == ((), [(FRODO, qu.FirstCard())])


def test_the_phial_can_be_played_in_the_window_before_a_further_tile():
    scene = Scene(hands={SAM: [Card.PHIAL]}, tiles=[Tile.RING], asking=(Asking.NEVER, Asking.ALWAYS, Asking.NEVER))
    assert scene.turn_up().asked == [(SAM, qu.AfterMove())]
    assert scene.do(SAM, ac.PlayYellowCard(Card.PHIAL, FRODO)).asked == [(FRODO, qu.FirstCard())]


def test_a_yellow_card_costs_neither_a_card_play_nor_the_draw():
    scene = playing(hands={FRODO: [Card.ELESSAR]}, positions={FRODO: 2})
    assert scene.do(FRODO, ac.PlayYellowCard(Card.ELESSAR, FRODO)).choices == [ac.DrawCards(), ac.Heal()]


def test_one_player_alone_pays_for_gandalf_and_the_active_player_picks():
    scene = Scene(shields={FRODO: 4, SAM: 4, PIPPIN: 6})
    assert [bool(scene.options(seat, ac.CallGandalf)) for seat in range(3)] == [False, False, True]
    scene.do(PIPPIN, ac.CallGandalf())
    assert (scene.shields, scene.asked) == ([4, 4, 1], [(FRODO, qu.WhichGandalfCard(PIPPIN))])


HEAL_SAM = ac.UseGandalfCard(GandalfCard.HEALING, SAM)


def test_a_caller_may_hope_for_any_pick_in_sight_of_all_and_a_timeout_honours_it():
    scene = facing(Challenge.ORCS_ATTACK, shields={SAM: 5}, positions={FRODO: 1, SAM: 3})
    hopes = [call.hope for call in scene.options(SAM, ac.CallGandalf)]
    scene.do(SAM, ac.CallGandalf(HEAL_SAM))
    assert hopes == [None, *scene.choices]
    assert scene.asked == [(FRODO, qu.WhichGandalfCard(SAM, HEAL_SAM))]
    assert scene.log[-1] == ev.GandalfCalled(SAM, 5, HEAL_SAM)
    assert scene.game.view(None).agenda[-1].hope == HEAL_SAM
    assert scene.time_out().positions == [1, 1, 0]


@pytest.mark.parametrize("level", LEVELS)
def test_every_ai_level_picks_what_the_caller_hopes_for(level):
    hope = ac.UseGandalfCard(GandalfCard.FORESIGHT, PIPPIN)
    game = Scene(shields={SAM: 5}, positions={FRODO: 9}).do(SAM, ac.CallGandalf(hope)).game
    bot, decisions = make_bot(level, TITLE), game.decisions(FRODO)
    assert {bot.choose(decisions, lambda: game.knowledge(FRODO, ()), Random(seed)) for seed in range(5)} == {hope}


def test_a_hope_that_has_become_pointless_is_no_longer_the_default():
    scene = Scene(shields={SAM: 5}, positions={SAM: 1}, hands={PIPPIN: [Card.ELESSAR]})
    scene.do(SAM, ac.CallGandalf(HEAL_SAM)).do(PIPPIN, ac.PlayYellowCard(Card.ELESSAR, SAM))
    assert scene.time_out().happened(ev.GandalfCardUsed) == [ev.GandalfCardUsed(FRODO, GandalfCard.PERSISTENCE, FRODO)]


def test_a_window_lists_one_call_and_leaves_the_hopes_to_the_optional_decision():
    scene = facing(Challenge.ORCS_ATTACK, shields={SAM: 5}, asking=Asking.WHEN_IT_MATTERS)
    assert scene.choices == [ac.CarryOn(), ac.CallGandalf()]
    scene.do(SAM, ac.CallGandalf(ac.UseGandalfCard(GandalfCard.MAGIC))).time_out()
    assert scene.happened(ev.EventSkipped) == [ev.EventSkipped(Challenge.ORCS_ATTACK)]


def test_the_active_player_names_no_hope_and_under_version_1_nobody_does():
    assert Scene(shields={FRODO: 5}).options(FRODO, ac.CallGandalf) == [ac.CallGandalf()]
    assert Scene(shields={SAM: 5}, rules_version=1).options(SAM, ac.CallGandalf) == [ac.CallGandalf()]


def test_gandalf_cannot_be_called_again_before_his_card_is_picked():
    assert Scene(shields={SAM: 5, PIPPIN: 5}).do(SAM, ac.CallGandalf()).options(PIPPIN) == []


def test_each_gandalf_card_works_once_and_he_is_not_offered_with_none_playable():
    scene = Scene(Location.RIVENDELL, shields={SAM: 10})
    assert {option.card for option in scene.do(SAM, ac.CallGandalf()).choices} == {GandalfCard.PERSISTENCE}
    assert scene.time_out().options(SAM, ac.CallGandalf) == []


def test_a_call_that_is_left_with_nothing_to_do_is_refunded():
    scene = Scene(shields={SAM: 5}, positions={SAM: 1}, hands={PIPPIN: [Card.ELESSAR]})
    scene.table.gandalf_cards = (GandalfCard.HEALING,)
    scene.do(SAM, ac.CallGandalf()).do(PIPPIN, ac.PlayYellowCard(Card.ELESSAR, SAM))
    assert (scene.shields[SAM], scene.asked) == (5, FRODOS_TILE)


def test_foresight_reorders_the_top_three_tiles():
    scene = Scene(shields={SAM: 5}, tiles=[Tile.SUNDIAL, Tile.SUNDIAL, Tile.HIDE, Tile.EYE])
    assert len(scene.call_gandalf(SAM, GandalfCard.FORESIGHT, PIPPIN).choices) == 3
    scene.do(PIPPIN, ac.OrderTiles((Tile.HIDE, Tile.SUNDIAL, Tile.SUNDIAL))).turn_up()
    assert (scene.table.turned_tiles, scene.table.tiles[:3]) == ((Tile.HIDE,), (Tile.SUNDIAL, Tile.SUNDIAL, Tile.EYE))
    assert scene.game.own_view(PIPPIN).foreseen_tiles == (Tile.SUNDIAL, Tile.SUNDIAL)


def test_guidance_moves_a_line_two_spaces_for_the_active_player_with_their_effects():
    scene = playing(shields={SAM: 5}).call_gandalf(SAM, GandalfCard.GUIDANCE, line=TRAVEL)
    assert (scene.shields, scene.asked) == ([2, 0, 0], [(FRODO, qu.FirstCard())])


def test_guidance_pays_two_symbols_of_the_active_players_own_payment():
    scene = facing(Challenge.ORCS_ATTACK, shields={SAM: 5}).call_gandalf(SAM, GandalfCard.GUIDANCE)
    assert scene.asked == [(FRODO, qu.WhatPayment(Challenge.ORCS_ATTACK, Cost((FIGHT,) * 3)))]


def test_guidance_is_not_offered_for_another_players_payment():
    scene = facing(Challenge.ORCS_ATTACK, shields={SAM: 5}).decline(FRODO).do(SAM, ac.CallGandalf())
    assert GandalfCard.GUIDANCE not in {option.card for option in scene.choices}


def test_guidance_rescues_the_active_player_from_the_faces_of_the_dead():
    scene = facing(Challenge.FACES_OF_THE_DEAD, shields={SAM: 8}, asking=ONLY_SAM).carry_on().decline(FRODO)
    scene.call_gandalf(SAM, GandalfCard.GUIDANCE)
    assert (scene.table.living, scene.asked[0][0]) == ((FRODO, SAM, PIPPIN), SAM)


@pytest.mark.parametrize(("before", "after"), [(5, 3), (1, 0)])
def test_healing_heals_2_but_never_below_0(before, after):
    scene = Scene(shields={SAM: 5}, positions={PIPPIN: before}).call_gandalf(SAM, GandalfCard.HEALING, PIPPIN)
    assert scene.positions[PIPPIN] == after


def test_magic_skips_an_event_and_its_reward():
    scene = facing(Challenge.ORCS_ATTACK_THE_GATE, markers={TRAVEL: 5}, shields={SAM: 5}, asking=ONLY_SAM)
    scene.call_gandalf(SAM, GandalfCard.MAGIC)
    assert (scene.table.events_passed, scene.hand_sizes, scene.asked) == (3, [0, 0, 0], FRODOS_TILE)


def test_a_sixth_event_skipped_by_magic_still_ends_the_scenario():
    scene = facing(Challenge.SHELOB_ATTACKS, shields={SAM: 5}, asking=ONLY_SAM).call_gandalf(SAM, GandalfCard.MAGIC)
    assert (scene.sauron, scene.table.location) == (15, Location.MORDOR)


def test_magic_is_not_offered_against_the_ring_is_mine():
    scene = facing(Challenge.RING_IS_MINE, shields={SAM: 5}, asking=ONLY_SAM).do(SAM, ac.CallGandalf())
    assert GandalfCard.MAGIC not in {option.card for option in scene.choices}


def test_persistence_draws_4():
    assert Scene(shields={SAM: 5}).call_gandalf(SAM, GandalfCard.PERSISTENCE, PIPPIN).hand_sizes == [0, 0, 4]


@pytest.mark.parametrize(
    ("face", "spaces"), [(Face.BLANK, 4), (Face.ONE_DOT, 3), (Face.TWO_DOTS, 2), (Face.THREE_DOTS, 1), (Face.EYE, 3)]
)
def test_the_ring_moves_a_line_by_4_less_the_symbols_rolled_and_takes_nothing(face, spaces):
    scene = playing(bearer=SAM, rolls=[face]).do(SAM, ac.PutOnRing(), ac.ChooseLine(HIDE))
    assert (scene.table.markers[HIDE], scene.hand_sizes, scene.tokens(SAM)) == (spaces, [0, 0, 0], [])
    assert scene.asked == [(FRODO, qu.FirstCard())]


def test_the_ring_moves_2_on_the_card_face_after_the_cards_are_paid():
    scene = playing(hands={FRODO: [Card.BOW, Card.BOAT]}, rolls=[Face.TWO_CARDS]).do(FRODO, ac.PutOnRing())
    assert scene.pay(FRODO, Card.BOW, Card.BOAT).asked == [(FRODO, qu.WhichLine(2, by_ring=True))]


def test_mithril_does_not_change_how_far_the_ring_moves_and_the_belt_makes_it_4():
    position = {"rolls": [Face.THREE_DOTS], "asking": ONLY_SAM}
    mithril = playing(hands={SAM: [Card.MITHRIL]}, **position).do(FRODO, ac.PutOnRing())
    belt = playing(hands={SAM: [Card.BELT]}, **position).do(FRODO, ac.PutOnRing())
    assert mithril.do(SAM, ac.PlayYellowCard(Card.MITHRIL, FRODO)).asked == [(FRODO, qu.WhichLine(1, by_ring=True))]
    assert belt.do(SAM, ac.PlayYellowCard(Card.BELT, FRODO)).asked == [(FRODO, qu.WhichLine(4, by_ring=True))]


def test_the_ring_works_once_a_scenario_and_again_in_the_next():
    scene = playing(Location.HELMS_DEEP, markers={FIGHT: 9}, hands={FRODO: [Card.BOW]})
    assert scene.do(FRODO, ac.PutOnRing(), ac.ChooseLine(TRAVEL)).options(FRODO, ac.PutOnRing) == []
    assert scene.do(FRODO, ac.PlayCard(Card.BOW, FIGHT)).turn_up().options(SAM, ac.PutOnRing) == [ac.PutOnRing()]


def test_the_ring_cannot_be_used_before_the_first_tile_or_inside_an_event_or_a_move():
    inside_a_move = sam_holds(Card.BELT, tiles=[Tile.FIGHT], markers={FIGHT: 6}).turn_up()
    for scene in (Scene(), facing(Challenge.ORCS_ATTACK), inside_a_move, Scene(Location.RIVENDELL)):
        assert scene.options(FRODO, ac.PutOnRing) == []


@pytest.mark.parametrize(("version", "afterwards"), [(2, [ac.PutOnRing()]), (1, [])])
def test_the_ring_may_follow_a_card_when_the_phial_has_skipped_the_first_tile(version, afterwards):
    scene = Scene(hands={FRODO: [Card.PHIAL, Card.BOW]}, rules_version=version)
    assert scene.do(FRODO, ac.PlayYellowCard(Card.PHIAL, FRODO)).options(FRODO, ac.PutOnRing) == []
    assert scene.do(FRODO, ac.PlayCard(Card.BOW, FIGHT)).options(FRODO, ac.PutOnRing) == afterwards


def test_the_ring_completes_a_line_just_before_an_event_tests_it():
    scene = facing(Challenge.TRAPPED, markers={HIDE: 7, TRAVEL: 5}, asking=Asking.BEFORE_HARM)
    scene.do(FRODO, ac.PutOnRing(), ac.ChooseLine(TRAVEL))
    assert (scene.table.markers[TRAVEL], scene.table.events_passed, scene.sauron) == (7, 4, 15)


def test_finishing_the_main_line_with_the_ring_drops_the_pending_tile_and_the_big_shield():
    scene = facing(Challenge.ORCS_ATTACK, markers={FIGHT: 6}, asking=Asking.BEFORE_HARM)
    scene.do(FRODO, ac.PutOnRing(), ac.ChooseLine(FIGHT))
    assert (scene.happened(ev.EventStarted), scene.happened(ev.BigShieldDrawn)) == ([], [])
    assert scene.table.location is Location.LOTHLORIEN
