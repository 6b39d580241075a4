"""What a bot does where any player would know what to do."""

from random import Random

import pytest

from tablestream.rules import Asking
from tablestream.titles.lotr import actions as ac
from tablestream.titles.lotr import events as ev
from tablestream.titles.lotr import questions as qu
from tablestream.titles.lotr.pieces import Card, Challenge, Ending, Face, GandalfCard, Location, Tile, Token
from tablestream.titles.lotr.tactics import lookahead
from tablestream.titles.lotr.tactics.observation import observe
from tests.titles.lotr.scene import ALL_TOKENS, FIGHT, FRODO, HIDE, MERRY, PIPPIN, SAM, TRAVEL, Scene, facing, playing
from tests.titles.lotr.tactics.bots import TACTICS, choice, hands, play_while

FOUR = {"seats": 4, "asking": Asking.WHEN_IT_MATTERS}
PROVIDED = dict.fromkeys(range(4), ALL_TOKENS)
SHELOB, MORDOR = Location.SHELOBS_LAIR, Location.MORDOR


def without_the_ring(scene):
    scene.table.ring_used = True
    return scene


def until_the_next_tile(scene):
    return play_while(scene, lambda: not isinstance(scene.asked[0][1], (qu.NextTile, qu.FirstCard)))


def pledgers(scene, kind):
    return sorted(event.seat for event in scene.happened(kind))


def test_a_bot_with_cards_to_spare_collects_the_life_tokens_that_it_lacks():
    held = hands(pippin=[Card.LEGOLAS, Card.GREY_FIGHT, Card.GREY_TRAVEL, Card.WHITE_FRIEND])
    held = {seat: [*hand, Card.WHITE_WILD, Card.WHITE_WILD, Card.WHITE_FIGHT] for seat, hand in held.items()}
    scene = playing(SHELOB, seats=4, active=PIPPIN, hands=held, markers={FIGHT: 8, HIDE: 1}, positions={PIPPIN: 7})
    play_while(scene, lambda: scene.table.active == PIPPIN)
    assert {Token.RING, Token.HEART} <= set(scene.tokens(PIPPIN))


def test_a_spare_tile_goes_to_the_line_with_a_missing_token():
    tokens = PROVIDED | {FRODO: [Token.RING, Token.SUN]}
    near = {"tokens": tokens, "positions": {FRODO: 7}, "sauron": 10}
    scene = Scene(SHELOB, seats=4, hands=hands(), markers={FIGHT: 5, HIDE: 2}, tiles=[Tile.FRIEND], **near)
    assert choice(without_the_ring(scene).turn_up()) == ac.ChooseLine(HIDE)


@pytest.mark.parametrize(("position", "ends_it"), [(4, True), (8, False)])
def test_a_bot_ends_a_scenario_only_if_the_ring_bearer_survives_the_token_check(position, ends_it):
    scene = playing(
        SHELOB,
        seats=4,
        active=SAM,
        hands=hands(frodo=[Card.WHITE_TRAVEL] * 3, sam=[Card.BOROMIR, Card.ELVEN_ROPE], pippin=[Card.GANDALF]),
        markers={FIGHT: 8},
        positions={FRODO: position, SAM: 4, PIPPIN: 4, MERRY: 4},
        tokens={seat: [Token.HEART, Token.SUN] for seat in (SAM, PIPPIN, MERRY)},
        events_passed=5,
        sauron=10,
    )
    play_while(scene, lambda: scene.table.active == SAM and scene.table.location is SHELOB)
    assert (scene.table.location is MORDOR, scene.game.over) == (ends_it, False)


def test_a_ring_bearer_next_to_sauron_heals():
    scene = playing(SHELOB, seats=4, hands=hands(), positions={FRODO: 9}, sauron=10)
    assert choice(without_the_ring(scene)) == ac.Heal()


def test_a_bot_keeps_a_ring_bearers_last_cards_and_pays_from_its_own_full_hand():
    rich = {FRODO: [Card.GREY_FRIEND] * 2, SAM: [Card.WHITE_FRIEND] * 6, PIPPIN: [Card.GREY_HIDE]}
    scene = Scene(MORDOR, hands=rich, events_passed=5, markers={TRAVEL: 10}, tiles=[Tile.SUNDIAL_CARDS]).turn_up()
    until_the_next_tile(scene)
    assert (pledgers(scene, ev.CardPledged), scene.table.events_passed) == ([SAM] * 3, 5)


def test_among_equal_hands_the_first_seats_pay_and_the_rest_are_not_asked():
    equal = {
        seat: [card] * 4
        for seat, card in enumerate((Card.GREY_HIDE, Card.GREY_FRIEND, Card.WHITE_HIDE, Card.GREY_FIGHT))
    }
    scene = Scene(MORDOR, seats=4, hands=equal, events_passed=5, markers={TRAVEL: 10}, tiles=[Tile.SUNDIAL_CARDS])
    until_the_next_tile(scene.turn_up())
    assert pledgers(scene, ev.CardPledged) == [FRODO, FRODO, SAM]


def test_the_last_bot_asked_makes_up_what_others_would_not_pay():
    held = hands(merry=[Card.BOW])
    scene = Scene(MORDOR, seats=4, hands=held, events_passed=5, markers={TRAVEL: 11}, tiles=[Tile.SUNDIAL_CARDS])
    until_the_next_tile(scene.turn_up().decline(FRODO, SAM, PIPPIN))
    assert (pledgers(scene, ev.CardPledged), scene.game.over) == ([MERRY] * 3, False)


def test_a_bot_pays_with_a_plain_card_before_a_wild():
    scene = facing(Challenge.WATCHER_IN_THE_WATER, active=PIPPIN, hands={PIPPIN: [Card.ARAGORN, Card.GREY_HIDE]})
    assert choice(scene) == ac.PledgeCard(Card.GREY_HIDE, (HIDE,))


def test_a_double_card_that_pays_it_all_is_not_joined_by_a_single_one():
    held = hands(pippin=[Card.WHITE_TRAVEL, Card.SHADOWFAX])
    scene = facing(Challenge.FIRE_OF_ORTHANC, seats=4, active=PIPPIN, hands=held, deck=[Card.GREY_TRAVEL])
    until_the_next_tile(scene)
    assert [event.card for event in scene.happened(ev.CardPledged)] == [Card.SHADOWFAX]


def test_the_hobbit_furthest_from_sauron_volunteers_for_the_ring_bearers_sake():
    positions, late = {FRODO: 8, SAM: 6, PIPPIN: 0, MERRY: 6}, {"markers": {FIGHT: 8}, "tokens": PROVIDED}
    scene = Scene(SHELOB, seats=4, hands=hands(), positions=positions, sauron=9, tiles=[Tile.EYE], **late).turn_up()
    until_the_next_tile(scene)
    assert (pledgers(scene, ev.Volunteered), scene.sauron) == ([PIPPIN], 9)


def test_a_bot_volunteers_when_those_better_placed_have_refused():
    positions = {FRODO: 8, SAM: 0, PIPPIN: 0, MERRY: 5}
    scene = Scene(SHELOB, seats=4, hands=hands(), positions=positions, sauron=9, tiles=[Tile.EYE]).turn_up()
    assert choice(scene.decline(FRODO, SAM, PIPPIN)) == ac.Volunteer()


def test_the_ring_is_put_on_to_reach_mount_doom_before_the_last_event():
    scene = facing(Challenge.RING_IS_MINE, hands=hands(), markers={TRAVEL: 11}, **FOUR)
    assert choice(scene) == ac.PutOnRing()
    play_while(scene, lambda: True)
    assert scene.table.ending is Ending.RING_DESTROYED


def test_the_ring_stays_off_when_most_rolls_would_lose_the_game():
    scene = playing(SHELOB, seats=4, hands=hands(), positions={FRODO: 9}, sauron=10)
    assert scene.options(FRODO, ac.PutOnRing)
    assert choice(scene) != ac.PutOnRing()


def test_gandalf_is_called_to_skip_an_event_that_would_lose_the_game():
    scene = facing(
        Challenge.SURROUNDED,
        active=SAM,
        shields={PIPPIN: 5},
        positions={FRODO: 7},
        sauron=8,
        markers={TRAVEL: 8},
        **FOUR,
    )
    until_the_next_tile(without_the_ring(scene).do(FRODO, ac.CarryOn()))
    assert [event.card for event in scene.happened(ev.GandalfCardUsed)] == [GandalfCard.MAGIC]


def about_to_fall(**position):
    """Return a scene in which Frodo, who bears the Ring, has rolled the one step that takes him to Sauron."""
    position |= {"markers": {FIGHT: 5}, "tiles": [Tile.FIGHT], "rolls": [Face.ONE_DOT], "positions": {FRODO: 9}}
    return Scene(SHELOB, sauron=10, **position, **FOUR).turn_up()


@pytest.mark.parametrize(
    "means",
    [{"hands": hands(merry=[card])} for card in (Card.BELT, Card.MITHRIL, Card.ELESSAR)]
    + [{"hands": hands(), "shields": {MERRY: 5}}],
    ids=["Belt", "Mithril", "Elessar", "Gandalf"],
)
def test_a_bot_saves_the_ring_bearer_from_a_roll(means):
    scene = about_to_fall(**means)
    until_the_next_tile(scene)
    assert scene.asked == [(FRODO, qu.FirstCard())]


def test_mithril_saves_a_hobbit_who_does_not_bear_the_ring():
    roll = {"active": PIPPIN, "markers": {TRAVEL: 10}, "tiles": [Tile.TRAVEL], "rolls": [Face.THREE_DOTS]}
    scene = Scene(MORDOR, sauron=10, positions={PIPPIN: 7}, hands=hands(merry=[Card.MITHRIL]), **roll, **FOUR)
    until_the_next_tile(scene.turn_up())
    assert scene.asked == [(PIPPIN, qu.FirstCard())]


def test_mithril_is_kept_when_a_roll_costs_little():
    scene = Scene(
        hands=hands(merry=[Card.MITHRIL]),
        markers={FIGHT: 6},
        tiles=[Tile.FIGHT],
        rolls=[Face.ONE_DOT],
        active=SAM,
        sauron=12,
        **FOUR,
    )
    assert choice(scene.turn_up()) == ac.CarryOn()


def test_athelas_goes_to_a_ring_bearer_who_would_fall_at_the_token_check():
    scene = Scene(
        hands=hands(merry=[Card.ATHELAS]), markers={FIGHT: 9}, tiles=[Tile.FIGHT], positions={FRODO: 12}, **FOUR
    )
    assert choice(scene.turn_up()) == ac.PlayYellowCard(Card.ATHELAS, FRODO)


@pytest.mark.parametrize("card", [Card.LEMBAS, Card.MIRUVOR])
def test_a_ring_bearer_who_is_a_card_short_is_given_one(card):
    held = hands(merry=[card]) | {FRODO: [Card.BOW]}
    scene = Scene(hands=held, markers={FIGHT: 6}, tiles=[Tile.FIGHT], rolls=[Face.TWO_CARDS], **FOUR).turn_up()
    until_the_next_tile(scene)
    assert scene.asked == [(FRODO, qu.FirstCard())]


def test_the_staff_cancels_a_sundial_that_would_bring_the_last_event():
    scene = Scene(
        MORDOR, hands={SAM: [Card.STAFF]}, events_passed=5, markers={TRAVEL: 8}, tiles=[Tile.SUNDIAL_CARDS], **FOUR
    )
    assert choice(scene.turn_up(), SAM) == ac.PlayYellowCard(Card.STAFF)


def test_the_phial_skips_the_tile_when_the_cards_in_hand_reach_mount_doom():
    scene = Scene(MORDOR, seats=4, hands=hands(frodo=[Card.PHIAL, Card.GHAN]), events_passed=5, markers={TRAVEL: 11})
    play_while(scene, lambda: True)
    assert (scene.happened(ev.TileTurnedUp), scene.table.ending) == ([], Ending.RING_DESTROYED)


def test_foreseen_sundials_go_to_the_back():
    scene = Scene(shields={FRODO: 5}, tiles=[Tile.SUNDIAL, Tile.RING, Tile.HIDE])
    scene.call_gandalf(FRODO, GandalfCard.FORESIGHT, FRODO)
    assert choice(scene) == ac.OrderTiles((Tile.HIDE, Tile.RING, Tile.SUNDIAL))


def test_shields_are_kept_for_the_score_once_the_win_is_safe():
    scene = playing(
        MORDOR, hands=hands(frodo=[Card.GHAN]), shields={FRODO: 9}, markers={TRAVEL: 12}, positions={SAM: 3}, **FOUR
    )
    play_while(scene, lambda: True)
    assert (scene.happened(ev.GandalfCalled), scene.table.ending) == ([], Ending.RING_DESTROYED)


def test_at_the_council_frodo_is_passed_a_card_that_is_wild_for_him():
    scene = Scene(Location.RIVENDELL, hands={PIPPIN: [Card.WHITE_HIDE, Card.WHITE_FRIEND]}).decline(FRODO, SAM)
    assert choice(scene) == ac.GiveCard(Card.WHITE_HIDE, FRODO)


def test_search_plans_both_cards_of_a_turn_and_names_one_option():
    scene = playing(
        MORDOR, seats=4, hands=hands(frodo=[Card.GHAN, Card.ELVEN_ROPE]), markers={TRAVEL: 9}, events_passed=5
    )
    planned = lookahead.planned_value(observe(without_the_ring(scene).game, FRODO))
    while not scene.game.over:
        (action,) = TACTICS.candidates(scene.game, scene.game.decisions(FRODO), Random(0))
        scene.do(FRODO, action)
    assert (scene.happened(ev.TileTurnedUp), scene.table.ending) == ([], Ending.RING_DESTROYED)
    assert planned > 0.5
