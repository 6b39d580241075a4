"""Who is asked in which window, and what may be done unasked."""

import pytest

from tablestream.rules import Asking, Setup
from tablestream.titles.lotr import actions as ac
from tablestream.titles.lotr import questions as qu
from tablestream.titles.lotr.boards import BOARDS
from tablestream.titles.lotr.costs import Cost
from tablestream.titles.lotr.game import LotrGame
from tablestream.titles.lotr.pieces import Card, Challenge, Face, GandalfCard, Tile, Token
from tests.titles.lotr.scene import ALL_TOKENS, FIGHT, FRODO, HIDE, PIPPIN, SAM, TRAVEL, Loaded, Scene, facing, playing


def windows_for_sam(asking, **position):
    """Return the windows that one tile opens for a seat with something to use in all of them."""
    scene = Scene(hands={SAM: [Card.LEMBAS]}, asking=(Asking.NEVER, asking, Asking.NEVER), **position).turn_up()
    windows = []
    while scene.game.required()[0].window:
        windows.append(type(scene.asked[0][1]))
        scene.time_out()
    return windows


HARMLESS_ROLL = {"tiles": [Tile.FIGHT], "markers": {FIGHT: 6}}
HARMFUL_ROLL = HARMLESS_ROLL | {"rolls": [Face.EYE]}
COSTLY_CHECK = {"tiles": [Tile.FIGHT], "markers": {FIGHT: 9}}
FREE_CHECK = COSTLY_CHECK | {"tokens": dict.fromkeys(range(3), ALL_TOKENS)}


@pytest.mark.parametrize(
    ("position", "always", "before_harm"),
    [
        ({"tiles": [Tile.FIGHT]}, [qu.AfterTile, qu.AfterMove], []),
        ({"tiles": [Tile.RING]}, [qu.AfterTile, qu.AfterMove], [qu.AfterTile]),
        ({"tiles": [Tile.SUNDIAL]}, [qu.BeforeEvent], [qu.BeforeEvent]),
        ({"tiles": [Tile.SUNDIAL_ITEMS]}, [qu.AfterTile, qu.BeforeEvent], [qu.AfterTile, qu.BeforeEvent]),
        (HARMLESS_ROLL, [qu.AfterTile, qu.BeforeRoll, qu.AfterRoll, qu.AfterMove], [qu.BeforeRoll]),
        (HARMFUL_ROLL, [qu.AfterTile, qu.BeforeRoll, qu.AfterRoll, qu.AfterMove], [qu.BeforeRoll, qu.AfterRoll]),
        (COSTLY_CHECK, [qu.AfterTile, qu.BeforeTokenCheck], [qu.BeforeTokenCheck]),
        (FREE_CHECK, [qu.AfterTile, qu.BeforeTokenCheck], []),
    ],
)
def test_each_seat_is_asked_as_often_as_it_wants(position, always, before_harm):
    assert windows_for_sam(Asking.ALWAYS, **position) == always
    assert windows_for_sam(Asking.BEFORE_HARM, **position) == before_harm
    assert windows_for_sam(Asking.NEVER, **position) == []


def test_when_it_matters_is_the_default_from_version_2_on():
    defaults = [LotrGame(Setup(2, {}, version), Loaded([])).asking[0] for version in (1, 2, None)]
    assert defaults == [Asking.BEFORE_HARM, Asking.WHEN_IT_MATTERS, Asking.WHEN_IT_MATTERS]


def windows_that_matter(**position):
    """Return the windows that one tile opens for Sam, up to the first other decision."""
    scene = Scene(asking=(Asking.NEVER, Asking.WHEN_IT_MATTERS, Asking.NEVER), **position).turn_up()
    windows = []
    while (required := scene.game.required()) and required[0].window:
        windows.append(type(required[0].question))
        scene.time_out()
    return windows


@pytest.mark.parametrize(
    ("card", "position", "windows"),
    [
        (Card.STAFF, {"tiles": [Tile.SUNDIAL_CARDS]}, [qu.AfterTile]),
        (Card.STAFF, {"tiles": [Tile.EYE]}, []),
        (Card.BELT, HARMFUL_ROLL, [qu.BeforeRoll]),
        (Card.MITHRIL, HARMFUL_ROLL, [qu.AfterRoll]),
        (Card.MITHRIL, HARMLESS_ROLL, []),
        (Card.ATHELAS, COSTLY_CHECK, [qu.BeforeTokenCheck]),
        (Card.ATHELAS, FREE_CHECK, []),
        (Card.BOW, {"tiles": [Tile.SUNDIAL], "shields": {SAM: 5}}, [qu.BeforeEvent]),
        (Card.BOW, {"tiles": [Tile.SUNDIAL], "shields": {SAM: 4}}, []),
        (Card.BOW, HARMFUL_ROLL | {"shields": {SAM: 5}}, []),
    ],
)
def test_far_from_sauron_only_a_windows_own_card_matters(card, position, windows):
    assert windows_that_matter(hands={FRODO: [Card.BOAT, Card.PIPE], SAM: [card, Card.LEMBAS]}, **position) == windows


def test_shields_stop_mattering_once_magic_is_spent():
    scene = Scene(tiles=[Tile.SUNDIAL] * 2, shields={SAM: 10}, hands=PLENTY, asking=Asking.WHEN_IT_MATTERS)
    scene.turn_up().call_gandalf(SAM, GandalfCard.MAGIC).turn_up()
    assert scene.asked == [(FRODO, qu.WhatPayment(Challenge.WATCHER_IN_THE_WATER, Cost((HIDE,))))]


PLENTY = {
    FRODO: [Card.GREY_TRAVEL] * 4,
    SAM: [Card.LEMBAS, *[Card.GREY_FRIEND] * 3],
    PIPPIN: [Card.GREY_FIGHT] * 4,
}


def event(challenge, **position):
    location, board = next((place, board) for place, board in BOARDS.items() if challenge in board.events)
    return {"location": location, "events_passed": board.events.index(challenge), "tiles": [Tile.SUNDIAL], **position}


@pytest.mark.parametrize(
    ("position", "window", "seat", "steps"),
    [
        ({"tiles": [Tile.RING]}, qu.AfterTile, FRODO, 1),
        ({"tiles": [Tile.RING]}, qu.AfterTile, PIPPIN, 0),
        ({"tiles": [Tile.EYE]}, qu.AfterTile, PIPPIN, 1),
        (HARMLESS_ROLL, qu.BeforeRoll, FRODO, 3),
        (HARMLESS_ROLL, qu.BeforeRoll, PIPPIN, 1),
        (HARMLESS_ROLL | {"active": SAM}, qu.BeforeRoll, SAM, 1),
        (HARMLESS_ROLL | {"rolls": [Face.TWO_DOTS]}, qu.AfterRoll, FRODO, 2),
        (HARMFUL_ROLL, qu.AfterRoll, PIPPIN, 1),
        (COSTLY_CHECK | {"tokens": {PIPPIN: [Token.SUN]}}, qu.BeforeTokenCheck, PIPPIN, 2),
        (event(Challenge.ORCS_ATTACK), qu.BeforeEvent, PIPPIN, 2),
        (event(Challenge.TRAPPED), qu.BeforeEvent, FRODO, 2 + 3),
        (event(Challenge.TRAPPED, markers={HIDE: 7, TRAVEL: 7}), qu.BeforeEvent, FRODO, 0),
        (event(Challenge.STONE_IN_THE_WELL), qu.BeforeEvent, FRODO, 1 + 2 + 3),
        (event(Challenge.FLY_YOU_FOOLS), qu.BeforeEvent, PIPPIN, 3 + 1 + 1),
        (event(Challenge.ORCS_CONQUER), qu.BeforeEvent, FRODO, 2 + 3 + 3),
        (event(Challenge.PELENNOR_FIELDS, tokens={FRODO: [Token.HEART]}), qu.BeforeEvent, FRODO, 1 + 1),
    ],
)
def test_any_aid_matters_exactly_when_the_harm_could_reach_a_hobbit(position, window, seat, steps):
    def asked_at(gap):
        return window in windows_that_matter(hands=PLENTY, positions={seat: 15 - gap}, **position)

    assert [gap for gap in range(1, 10) if asked_at(gap)] == list(range(1, steps + 1))


@pytest.mark.parametrize(
    ("position", "windows"),
    [
        (HARMLESS_ROLL | {"rolls": [Face.TWO_CARDS]}, [qu.BeforeRoll, qu.AfterRoll, qu.BeforeElimination]),
        (event(Challenge.FACES_OF_THE_DEAD), [qu.BeforeEvent]),
        (event(Challenge.FACES_OF_THE_DEAD, shields=dict.fromkeys(range(3), 3)), []),
        (event(Challenge.RING_IS_MINE), [qu.BeforeEvent]),
    ],
)
def test_any_aid_matters_before_a_cost_that_may_be_unpayable_and_before_the_end(position, windows):
    assert windows_that_matter(hands={SAM: [Card.LEMBAS]}, **position) == windows


def test_a_window_follows_a_card_too():
    scene = playing(hands={FRODO: [Card.BOW]}, bearer=SAM, asking=Asking.ALWAYS)
    assert scene.do(FRODO, ac.PlayCard(Card.BOW, FIGHT)).asked == [(SAM, qu.AfterMove())]


def test_discarding_alone_opens_no_window():
    scene = Scene(tiles=[Tile.RING], hands={SAM: [Card.BOW, Card.STAFF]}, asking=(Asking.NEVER, *[Asking.ALWAYS] * 2))
    assert scene.turn_up().asked == [(FRODO, qu.NextTile())]


def crowded_window(asking=Asking.BEFORE_HARM):
    hands = {SAM: [Card.ELESSAR, Card.BOW], PIPPIN: [Card.LEMBAS]}
    return facing(Challenge.ORCS_ATTACK, hands=hands, positions={SAM: 1}, asking=asking)


def test_a_window_asks_its_seats_together_and_waits_for_the_last():
    scene = crowded_window()
    assert [(decision.seat, decision.window) for decision in scene.game.required()] == [(0, True), (1, True), (2, True)]
    scene.do(PIPPIN, ac.CarryOn()).do(FRODO, ac.CarryOn())
    assert (scene.asked, scene.table.events_passed) == ([(SAM, qu.BeforeEvent(Challenge.ORCS_ATTACK))], 4)
    assert scene.time_out().table.events_passed == 5


def test_playing_a_card_in_a_window_leaves_the_others_questions_standing():
    scene = crowded_window()
    before = scene.asked
    assert scene.do(SAM, ac.PlayYellowCard(Card.ELESSAR, SAM)).asked == [before[FRODO], before[PIPPIN]]


def test_a_seat_that_is_not_asked_can_still_play_while_the_window_is_open():
    scene = crowded_window((Asking.BEFORE_HARM, Asking.NEVER, Asking.NEVER))
    assert scene.game.optional(SAM).options[0] == ac.PlayYellowCard(Card.ELESSAR, SAM)
    assert scene.do(SAM, ac.PlayYellowCard(Card.ELESSAR, SAM)).asked == [(FRODO, qu.BeforeEvent(Challenge.ORCS_ATTACK))]


def test_a_change_of_setting_counts_from_the_next_window():
    scene = crowded_window()
    scene.game.asking = (Asking.NEVER,) * 3
    assert len(scene.do(SAM, ac.DiscardCard(Card.BOW)).asked) == 3


def test_an_optional_action_voids_no_answer_and_refills_no_clock():
    scene = playing(hands={FRODO: [Card.BOW], SAM: [Card.LEMBAS, Card.BOAT]})
    before = scene.game.required(), scene.game.turn
    scene.do(SAM, ac.DiscardCard(Card.BOAT), ac.PlayYellowCard(Card.LEMBAS, SAM))
    assert (scene.game.required(), scene.game.turn) == before


def test_healing_must_come_before_meeting_sauron():
    position = {"tiles": [Tile.RING], "hands": {SAM: [Card.ELESSAR]}, "positions": {FRODO: 9}, "sauron": 10}
    saved, lost = (Scene(asking=Asking.BEFORE_HARM, **position).turn_up() for _ in range(2))
    assert not saved.do(SAM, ac.PlayYellowCard(Card.ELESSAR, FRODO)).carry_on().game.over
    assert lost.carry_on().game.over
