"""How a bot treats the seats that people hold, and how it plays version 2 and the strict rules."""

from dataclasses import replace
from random import Random

import pytest

from tablestream.rules import Asking
from tablestream.rules.tactics import Skill
from tablestream.titles.lotr import actions as ac
from tablestream.titles.lotr import events as ev
from tablestream.titles.lotr import questions as qu
from tablestream.titles.lotr.pieces import Card, Challenge, Face, GandalfCard, Location, Tile
from tablestream.titles.lotr.tactics.evaluation import lost, prospects, value
from tablestream.titles.lotr.tactics.observation import observe
from tests.titles.lotr.scene import ALL_TOKENS, FIGHT, FRODO, MERRY, PIPPIN, SAM, TRAVEL, Scene, facing, playing
from tests.titles.lotr.tactics.bots import TACTICS, choice, hands, play_while

SHELOB, MORDOR = Location.SHELOBS_LAIR, Location.MORDOR
FOUR = {"seats": 4, "asking": Asking.WHEN_IT_MATTERS}
STRICT = {"rules": "strict"}
HEALING = ac.UseGandalfCard(GandalfCard.HEALING, PIPPIN)
LEVELS = {
    "beginner": lambda *position: TACTICS.amateur(*position, Skill.BEGINNER),
    "casual": lambda *position: TACTICS.amateur(*position, Skill.CASUAL),
    "greedy": TACTICS.greedy,
    "search": lambda *position: TACTICS.candidates(*position)[0],
}
every_level = pytest.mark.parametrize("level", LEVELS.values(), ids=LEVELS)


def beside(person, scene, level=TACTICS.greedy):
    """Play to the next tile. The person lets every question time out, which declines whatever can be declined."""
    scene.game.people, rng = (person,), Random(0)
    while not scene.game.over and not isinstance(scene.asked[0][1], qu.NextTile):
        seat = scene.asked[0][0]
        if seat == person:
            scene.time_out()
        else:
            scene.do(seat, level(scene.game.redeal(seat, rng), scene.game.decisions(seat), rng))
    return scene


def pledgers(scene):
    return [event.seat for event in scene.happened(ev.CardPledged)]


@every_level
@pytest.mark.parametrize(
    "means",
    [{"hands": hands(merry=[card])} for card in (Card.MITHRIL, Card.ELESSAR)]
    + [{"hands": hands(), "shields": {MERRY: 5}}],
)
def test_a_persons_hobbit_is_saved_from_a_roll(level, means):
    roll = {"active": PIPPIN, "markers": {FIGHT: 5}, "tiles": [Tile.FIGHT], "rolls": [Face.THREE_DOTS]}
    scene = Scene(SHELOB, sauron=12, positions={PIPPIN: 9}, **means, **roll, **FOUR).turn_up()
    assert PIPPIN in beside(PIPPIN, scene, level).table.living


@every_level
def test_a_bot_takes_the_eye_rather_than_let_sauron_reach_a_person(level):
    scene = Scene(
        SHELOB, hands=hands(), positions={FRODO: 4, SAM: 8, PIPPIN: 11, MERRY: 8}, sauron=12, tiles=[Tile.EYE], **FOUR
    )
    assert (beside(PIPPIN, scene.turn_up(), level).sauron, len(scene.table.living)) == (12, 4)


@every_level
def test_a_bot_does_not_end_a_scenario_whose_token_check_would_put_a_person_out(level):
    scene = playing(
        hands=hands(frodo=[Card.BOROMIR, Card.ANDURIL]),
        markers={FIGHT: 9},
        positions={PIPPIN: 10},
        tokens=dict.fromkeys((FRODO, SAM, MERRY), ALL_TOKENS),
        events_passed=4,
        sauron=12,
        **FOUR,
    )
    assert (beside(PIPPIN, scene, level).table.location, len(scene.table.living)) == (Location.MORIA, 4)


@every_level
def test_gandalf_is_called_before_an_event_that_only_a_person_could_pay_for_and_that_would_put_them_out(level):
    rich = {PIPPIN: [Card.WHITE_WILD] * 7, SAM: [Card.GHAN, Card.ELVEN_ROPE]}
    scene = facing(
        Challenge.SURROUNDED,
        hands=rich,
        shields={SAM: 5},
        positions={PIPPIN: 9},
        sauron=12,
        markers={TRAVEL: 10},
        active=SAM,
        **FOUR,
    )
    scene.table.ring_used = True
    assert beside(PIPPIN, scene, level).happened(ev.GandalfCalled)
    assert PIPPIN in scene.table.living


@every_level
@pytest.mark.parametrize(("their_shields", "called"), [(2, True), (3, False)])
def test_magic_skips_the_faces_of_the_dead_for_a_person_who_may_have_no_wild_and_lacks_the_shields(
    level, their_shields, called
):
    wilds = {seat: [Card.WHITE_WILD] * 4 for seat in (FRODO, SAM, MERRY)} | {PIPPIN: [Card.GREY_HIDE] * 4}
    scene = facing(Challenge.FACES_OF_THE_DEAD, hands=wilds, shields={SAM: 5, PIPPIN: their_shields}, **FOUR)
    scene.table.ring_used = True
    assert (bool(beside(PIPPIN, scene, level).happened(ev.GandalfCalled)), len(scene.table.living)) == (called, 4)


def test_a_persons_hobbit_is_let_go_if_the_ring_bearer_would_fall_otherwise():
    positions, tokens = {FRODO: 10, PIPPIN: 10}, dict.fromkeys((SAM, MERRY), ALL_TOKENS)
    scene = Scene(
        hands=hands(merry=[Card.ATHELAS]),
        markers={FIGHT: 9},
        tiles=[Tile.FIGHT],
        positions=positions,
        tokens=tokens,
        sauron=12,
        **FOUR,
    )
    assert beside(PIPPIN, scene.turn_up()).table.living == (FRODO, SAM, MERRY)


def test_putting_a_person_out_is_rated_just_above_a_loss_whatever_the_prospects():
    scene = playing(MORDOR, hands=hands(frodo=[Card.GHAN]), markers={TRAVEL: 12}, **FOUR)
    scene.game.people = (PIPPIN,)
    outlook = observe(scene.game, FRODO)
    outlook.positions[PIPPIN] = outlook.sauron
    assert lost(outlook) < value(outlook.copy()) < 0.16 < 0.4 < prospects(outlook.copy())


def test_a_bot_does_not_leave_volunteering_to_a_person():
    def eye(people):
        positions = {FRODO: 8, SAM: 5, PIPPIN: 0}
        scene = Scene(SHELOB, hands=hands(), positions=positions, sauron=9, tiles=[Tile.EYE]).turn_up().decline(FRODO)
        scene.game.people = people
        return choice(scene)

    assert (eye(()), eye((PIPPIN,))) == (ac.Decline(), ac.Volunteer())


@pytest.mark.parametrize("rules_version", [1, 2])
def test_a_bot_makes_up_the_share_that_a_person_keeps_back(rules_version):
    held = {FRODO: [Card.GREY_HIDE] * 4, SAM: [Card.WHITE_FRIEND] * 7}
    scene = Scene(MORDOR, seats=2, hands=held, events_passed=5, markers={TRAVEL: 10}, tiles=[Tile.SUNDIAL_CARDS])
    scene.game.setup = replace(scene.game.setup, rules_version=rules_version)
    assert (pledgers(beside(SAM, scene.turn_up())), scene.game.over) == ([FRODO] * 3, False)
    # Only where there is a second round is the person asked first.
    assert (ev.Declined(SAM) in scene.log) == (rules_version == 2)


def test_a_wild_that_was_held_back_is_paid_in_the_second_round():
    held = {FRODO: [Card.BOROMIR, Card.GIMLI, Card.WHITE_WILD], SAM: [Card.GREY_HIDE] * 5}
    scene = facing(Challenge.ORCS_ATTACK, seats=2, hands=held, positions={FRODO: 10}, sauron=12)
    play_while(scene, lambda: isinstance(scene.asked[0][1], qu.WhatPayment))
    assert scene.log.index(ev.Declined(SAM)) < scene.log.index(ev.CardPledged(FRODO, Card.WHITE_WILD, (FIGHT,)))
    assert scene.sauron == 12


@every_level
def test_a_callers_hope_is_honoured_even_if_it_is_a_poor_one(level):
    hope = ac.UseGandalfCard(GandalfCard.PERSISTENCE, SAM)
    scene = Scene(hands={SAM: [Card.WHITE_HIDE] * 7}, shields={SAM: 5}, positions={FRODO: 14}).do(
        SAM, ac.CallGandalf(hope)
    )
    assert level(scene.game, scene.game.decisions(FRODO), Random(0)) == hope


def test_a_bot_says_what_it_calls_gandalf_for():
    roll = {"active": PIPPIN, "markers": {FIGHT: 5}, "tiles": [Tile.FIGHT], "rolls": [Face.ONE_DOT]}
    scene = Scene(
        SHELOB, hands=hands(), shields={MERRY: 5}, positions={PIPPIN: 11}, bearer=PIPPIN, sauron=12, **roll, **FOUR
    )
    assert [call.hope for call in beside(PIPPIN, scene.turn_up()).happened(ev.GandalfCalled)] == [HEALING]


def test_under_the_strict_rules_a_bot_stops_short_of_a_roll_that_would_lose_the_game():
    held = {FRODO: [Card.GLAMDRING], SAM: [Card.GHAN]}
    scene = playing(MORDOR, seats=2, hands=held, markers={TRAVEL: 9}, positions={FRODO: 11}, sauron=12, options=STRICT)
    scene.table.ring_used = True
    assert choice(scene) != ac.PlayCard(Card.GLAMDRING, TRAVEL)
    outlook = observe(scene.game, FRODO)
    outlook.play(Card.GLAMDRING, TRAVEL, 1)
    assert observe(scene.do(FRODO, ac.PlayCard(Card.GLAMDRING, TRAVEL, 1)).game, FRODO) == outlook


@pytest.mark.parametrize("options", [None, STRICT])
def test_the_rings_landing_space_counts_in_the_outlook_as_it_does_by_the_rules(options):
    scene = playing(active=SAM, hands=hands(), markers={FIGHT: 1}, rolls=[Face.BLANK], options=options)
    outlook = observe(scene.do(FRODO, ac.PutOnRing()).game, FRODO)
    outlook.slip(FIGHT, 4)
    assert observe(scene.do(FRODO, ac.ChooseLine(FIGHT)).game, FRODO) == outlook
    assert outlook.shields[FRODO] == (options is STRICT)
