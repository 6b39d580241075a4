"""The four points on which `rules=strict` differs."""

from random import Random

import pytest

from tablestream.rules import Asking
from tablestream.titles.lotr import actions as ac
from tablestream.titles.lotr import events as ev
from tablestream.titles.lotr import questions as qu
from tablestream.titles.lotr.pieces import Card, Challenge, Ending, Face, GandalfCard, Location, Tile, Token
from tablestream.titles.lotr.title import TITLE
from tests.titles.lotr.scene import FIGHT, FRIEND, FRODO, HIDE, PIPPIN, SAM, TRAVEL, WILD, Scene, facing, playing

STRICT = {"rules": "strict"}
FORCED = [ev.RingPutOn(FRODO, forced=True)]


def near_the_end(**position):
    return playing(Location.HELMS_DEEP, options=STRICT, active=SAM, markers={FIGHT: 8}, **position)


@pytest.mark.parametrize(
    "move",
    [
        lambda: Scene(
            Location.HELMS_DEEP, options=STRICT, active=SAM, markers={FIGHT: 9}, tiles=[Tile.FIGHT]
        ).turn_up(),
        lambda: near_the_end(hands={SAM: [Card.GIMLI]}).do(SAM, ac.PlayCard(Card.GIMLI, FIGHT)),
        lambda: near_the_end(shields={SAM: 5}).call_gandalf(SAM, GandalfCard.GUIDANCE, line=FIGHT),
    ],
    ids=["tile", "card", "guidance"],
)
@pytest.mark.parametrize(("line", "takes_the_last_space"), [(TRAVEL, SAM), (FIGHT, FRODO)])
def test_the_ring_goes_on_before_the_main_lines_last_space(move, line, takes_the_last_space):
    scene = move()
    assert (scene.happened(ev.RingPutOn), scene.table.markers[FIGHT]) == (FORCED, 9)
    assert scene.asked == [(FRODO, qu.WhichLine(4, by_ring=True, landing_counts=True))]
    scene.do(FRODO, ac.ChooseLine(line))
    assert [event.seat for event in scene.happened(ev.BigShieldDrawn)] == [takes_the_last_space]
    assert scene.happened(ev.ScenarioEnded) == [ev.ScenarioEnded(Location.HELMS_DEEP)]


def test_a_ring_that_has_been_used_is_not_forced_and_nor_is_one_at_a_side_lines_end():
    scene = playing(options=STRICT, markers={FIGHT: 9, HIDE: 6}, hands={FRODO: [Card.BOW, Card.LEGOLAS]})
    scene.do(FRODO, ac.PlayCard(Card.LEGOLAS, HIDE), ac.PutOnRing(), ac.ChooseLine(TRAVEL))
    scene.do(FRODO, ac.PlayCard(Card.BOW, FIGHT))
    assert (scene.happened(ev.RingPutOn), scene.table.location) == ([ev.RingPutOn(FRODO)], Location.LOTHLORIEN)


def test_the_ai_can_weigh_aid_when_the_ring_is_forced_on_the_last_open_line():
    position = {"markers": {FIGHT: 9, HIDE: 7, TRAVEL: 7}, "hands": {FRODO: [Card.BELT]}, "tiles": [Tile.FIGHT]}
    scene = Scene(options=STRICT, asking=Asking.WHEN_IT_MATTERS, **position).turn_up()
    assert scene.asked == [(FRODO, qu.BeforeRoll(FRODO))]
    assert TITLE.tactics.greedy(scene.game, scene.game.decisions(FRODO), Random(0)) in scene.choices


def test_gollums_roll_still_follows_a_move_that_the_ring_has_finished():
    scene = near_the_end(hands={SAM: [Card.GOLLUM]}).do(SAM, ac.PlayCard(Card.GOLLUM, FIGHT))
    assert scene.do(FRODO, ac.ChooseLine(FIGHT)).rollers == [FRODO, SAM]


def test_a_move_is_lost_if_the_forced_roll_puts_its_player_out():
    scene = near_the_end(hands={SAM: [Card.GIMLI]}, positions={SAM: 14}, rolls=[Face.EYE])
    scene.do(SAM, ac.PlayCard(Card.GIMLI, FIGHT)).do(FRODO, ac.ChooseLine(TRAVEL))
    assert (scene.table.markers[FIGHT], scene.asked) == (9, [(PIPPIN, qu.NextTile())])


def test_the_ring_goes_on_before_the_sixth_event_and_may_meet_its_condition():
    assert facing(Challenge.ORCS_STORM_FORWARD, options=STRICT).happened(ev.RingPutOn) == []
    scene = facing(Challenge.ORCS_CONQUER, options=STRICT, markers={TRAVEL: 6})
    assert (scene.happened(ev.RingPutOn), scene.table.events_passed) == (FORCED, 5)
    scene.do(FRODO, ac.ChooseLine(TRAVEL))
    assert scene.happened(ev.ChallengeSettled) == [ev.ChallengeSettled(Challenge.ORCS_CONQUER, True, None)]


def test_the_ring_goes_on_before_a_sixth_event_that_a_refused_tile_brings():
    scene = Scene(options=STRICT, events_passed=5, tiles=[Tile.SUNDIAL_CARDS]).turn_up()
    assert scene.happened(ev.RingPutOn) == []
    assert scene.decline(FRODO, SAM, PIPPIN).happened(ev.RingPutOn) == FORCED


def test_magic_skips_the_sixth_event_only_after_the_ring():
    asking = Asking.WHEN_IT_MATTERS
    scene = facing(Challenge.SHELOB_ATTACKS, options=STRICT, shields={SAM: 5}, asking=asking).carry_on()
    scene.do(FRODO, ac.ChooseLine(TRAVEL)).call_gandalf(SAM, GandalfCard.MAGIC)
    assert (scene.happened(ev.RingPutOn), scene.table.location) == (FORCED, Location.MORDOR)


def test_the_forced_ring_can_win_before_the_ring_is_mine_and_the_bearer_rolls_for_the_last_space():
    scene = facing(Challenge.RING_IS_MINE, options=STRICT, markers={TRAVEL: 9}, active=SAM)
    scene.do(FRODO, ac.ChooseLine(TRAVEL))
    assert (scene.rollers, scene.table.ending) == ([FRODO, FRODO, SAM], Ending.RING_DESTROYED)


def test_the_roll_for_mordors_last_space_can_cost_the_bearer_the_game():
    position = {"markers": {TRAVEL: 9}, "positions": {FRODO: 14}, "rolls": [Face.BLANK, Face.ONE_DOT]}
    scene = playing(Location.MORDOR, options=STRICT, **position).do(FRODO, ac.PutOnRing(), ac.ChooseLine(TRAVEL))
    assert (scene.table.ending, scene.table.score) == (Ending.RING_BEARER_ELIMINATED, 60)


def test_the_bearer_takes_the_landing_space_alone():
    scene = playing(Location.HELMS_DEEP, options=STRICT, active=SAM).do(FRODO, ac.PutOnRing(), ac.ChooseLine(FRIEND))
    assert (scene.hand(FRODO), scene.tokens(FRODO), scene.rollers) == ([Card.SHADOWFAX], [], [FRODO])
    scene = playing(options=STRICT, active=SAM).do(FRODO, ac.PutOnRing(), ac.ChooseLine(HIDE))
    assert (scene.tokens(FRODO), scene.tokens(SAM)) == ([Token.RING], [])


def test_a_timeout_lands_the_ring_on_no_die():
    scene = playing(options=STRICT, markers={FIGHT: 3}).do(FRODO, ac.PutOnRing()).time_out()
    assert (scene.table.markers[FIGHT], scene.rollers) == (3, [FRODO])


def leaving(location, hands, **position):
    """Return a scene at a haven's toll, with the given hands and none of the haven's own cards."""
    scene = Scene(location, options=STRICT, hands=hands, **position)
    for seat, player in enumerate(scene.table.players):
        scene.table.set_aside += tuple(card for card in player.hand if card not in hands.get(seat, ()))
        player.hand, player.min_hidden_features = tuple(sorted(hands.get(seat, ()))), 0
    while isinstance(scene.asked[0][1], qu.WhichGift):
        scene.time_out()
    return scene


def test_whoever_can_pay_to_leave_rivendell_must_and_the_others_roll():
    scene = leaving(Location.RIVENDELL, {FRODO: [Card.GREY_FRIEND], SAM: [Card.GREY_HIDE], PIPPIN: [Card.WHITE_WILD]})
    assert scene.choices == [ac.PledgeCard(Card.GREY_FRIEND, (FRIEND,))]
    # Skipping Sam, who can't pay, would take away the pause in which he could be helped.
    assert (scene.time_out().asked[0][0], scene.choices) == (SAM, [ac.Decline()])
    assert (scene.time_out().time_out().rollers, scene.hand_sizes) == ([SAM], [0, 1, 0])


def test_frodos_white_card_is_a_wild_that_he_must_pay_to_leave_lothlorien():
    assert leaving(Location.LOTHLORIEN, {FRODO: [Card.WHITE_HIDE]}).choices == [ac.PledgeCard(Card.WHITE_HIDE, (WILD,))]


def test_nobody_can_discard_their_way_out_of_the_toll_even_during_anothers_roll():
    hands = {SAM: [Card.GREY_FRIEND, Card.GREY_HIDE], PIPPIN: [Card.GREY_FRIEND] * 2, FRODO: [Card.GREY_FIGHT] * 2}
    scene = leaving(Location.RIVENDELL, hands, rolls=[Face.TWO_CARDS])
    for _ in ("Frodo is asked", "Frodo pays for his roll"):
        assert scene.options(SAM, ac.DiscardCard) == [ac.DiscardCard(Card.GREY_HIDE)]
        assert scene.options(PIPPIN, ac.DiscardCard) == [ac.DiscardCard(Card.GREY_FRIEND)]
        scene.time_out()


def test_other_costs_stay_a_free_choice():
    assert ac.Decline() in Scene(Location.BAG_END, options=STRICT, deck=[Card.GREY_HIDE] * 2).choices
    assert ac.Decline() in facing(Challenge.WATCHER_IN_THE_WATER, options=STRICT, hands={FRODO: [Card.BOOK]}).choices


def test_a_card_may_stop_short_after_at_least_one_space():
    def plays(options):
        scene = playing(options=options, hands={FRODO: [Card.GOLLUM, Card.BOW]}, markers={HIDE: 5, TRAVEL: 6})
        return [(play.line, play.stop_after) for play in scene.options(FRODO, ac.PlayCard) if play.stop_after]

    assert (plays(STRICT), plays(None)) == ([(FIGHT, 2), (FIGHT, 1), (HIDE, 1)], [])


def test_stopping_short_of_the_last_space_forces_no_ring():
    scene = near_the_end(hands={SAM: [Card.GIMLI]}).do(SAM, ac.PlayCard(Card.GIMLI, FIGHT, stop_after=1))
    assert (scene.table.markers[FIGHT], scene.shields[SAM], scene.table.ring_used) == (9, 1, False)
