"""What stays hidden, what a guess keeps, and what a seed fixes."""

from random import Random

from tablestream.rules import SeededChance, redact
from tablestream.titles.lotr import actions as ac
from tablestream.titles.lotr import events as ev
from tablestream.titles.lotr.game import TRAITS, LotrGame
from tablestream.titles.lotr.pieces import Card, GandalfCard, Location, Tile
from tests.titles.lotr.scene import FRODO, PIPPIN, SAM, Scene


def seen(scene, viewer):
    return [redact(event, viewer) for event in scene.log], scene.game.view(viewer)


def who_can_tell(one, other):
    return [viewer for viewer in (FRODO, SAM, PIPPIN, None) if seen(one, viewer) != seen(other, viewer)]


def test_only_its_owner_sees_a_hand():
    one, other = (Scene(Location.BAG_END, deck=[card] * 5) for card in (Card.GREY_HIDE, Card.GREY_FIGHT))
    assert who_can_tell(one, other) == [FRODO]


def test_only_the_two_players_see_a_passed_card():
    cards = [Card.GREY_HIDE, Card.GREY_FIGHT]
    one, other = (Scene(Location.RIVENDELL, hands={FRODO: cards}).do(FRODO, ac.GiveCard(card, SAM)) for card in cards)
    assert who_can_tell(one, other) == [FRODO, SAM]


def test_passing_a_card_that_was_won_openly_does_not_show_which():
    def passing(card):
        scene = Scene(tiles=[Tile.HIDE], hands={FRODO: [Card.MIRUVOR, Card.BOW]}).turn_up()
        return scene.do(FRODO, ac.PlayYellowCard(Card.MIRUVOR, FRODO), ac.GiveCard(card, SAM))

    assert who_can_tell(passing(Card.BOOK), passing(Card.BOW)) == [FRODO, SAM]


def foreseeing(tiles):
    return Scene(tiles=tiles, shields={SAM: 5}).call_gandalf(SAM, GandalfCard.FORESIGHT, PIPPIN).time_out()


def test_only_its_user_sees_what_foresight_shows():
    assert who_can_tell(foreseeing([Tile.EYE]), foreseeing([Tile.RING])) == [PIPPIN]


def test_nobody_sees_an_order_or_a_card_set_aside():
    game = LotrGame(TRAITS.setup(2), SeededChance(bytes(32)))
    log = game.start()
    while not game.over:
        decision = game.required()[0]
        log += game.act(decision.seat, decision.options[decision.default])
    blanks = {ev.DeckShuffled(()), ev.TilesShuffled(()), ev.BigShieldsShuffled(()), ev.CardsSetAside(4, ())}
    hidden = [event for event in log if type(event) in map(type, blanks)]
    assert {redact(event, viewer) for event in hidden for viewer in (FRODO, SAM, None)} == blanks
    assert not blanks & set(hidden)


def redeals(scene, viewer):
    rng = Random(0)
    return [scene.game.redeal(viewer, rng).table for _ in range(40)]


def test_a_redeal_draws_every_hidden_thing_afresh():
    scene = Scene(Location.RIVENDELL, seats=2, hands={SAM: [Card.GREY_HIDE]})
    tables = redeals(scene, FRODO)
    for pile in ("deck", "tiles", "big_shields", "set_aside"):
        assert len({getattr(table, pile) for table in tables}) > 10
    assert len({table.players[SAM].hand for table in tables}) > 10
    assert {table.players[FRODO].hand for table in tables} == {scene.table.players[FRODO].hand}


def test_a_redeal_keeps_how_many_feature_cards_each_was_dealt():
    scene = Scene(Location.RIVENDELL, hands={SAM: [Card.GREY_HIDE] * 5, PIPPIN: [Card.GREY_FIGHT] * 5})
    assert {sum(card >= Card.ARAGORN for card in table.players[SAM].hand) for table in redeals(scene, FRODO)} == {4}


def test_a_redeal_leaves_a_card_with_whoever_won_it_openly():
    scene = Scene(tiles=[Tile.HIDE], hands={FRODO: [Card.GREY_HIDE], PIPPIN: [Card.BOW]}).turn_up()
    assert all(Card.BOOK in table.players[FRODO].hand for table in redeals(scene, SAM))


def test_a_redeal_leaves_a_passed_card_where_its_giver_knows_it_is():
    scene = Scene(Location.RIVENDELL, hands={FRODO: [Card.BOW]}).do(FRODO, ac.GiveCard(Card.BOW, SAM))

    def sure(viewer):
        return all(Card.BOW in table.players[SAM].hand for table in redeals(scene, viewer))

    assert (sure(FRODO), sure(PIPPIN)) == (True, False)
    scene.do(SAM, ac.GiveCard(scene.hand(SAM)[0], PIPPIN))
    assert not sure(FRODO)


def test_a_redeal_keeps_foreseen_tiles_for_their_seer_alone():
    tiles = (Tile.EYE, Tile.RING, Tile.HIDE)
    assert {table.tiles[:3] for table in redeals(foreseeing(tiles), PIPPIN)} == {tiles}
    assert len({table.tiles[:3] for table in redeals(foreseeing(tiles), SAM)}) > 10


def test_a_fork_reshuffles_all_but_the_foreseen_tiles():
    scene = foreseeing([Tile.EYE, Tile.RING, Tile.HIDE])
    before = scene.table.copy()
    scene.game.chance = SeededChance(bytes(32))
    scene.game.reshuffle()
    assert scene.table.tiles[:3] == before.tiles[:3]
    assert all(getattr(scene.table, pile) != getattr(before, pile) for pile in ("deck", "tiles", "big_shields"))


def test_tables_that_share_a_seed_get_the_same_deal_and_rolls_however_they_play():
    def play(rng):
        game = LotrGame(TRAITS.setup(3, {"sauron": "15"}), SeededChance(bytes(32)))
        log = game.start()
        while not game.over and game.table.location < Location.HELMS_DEEP:
            decision = game.required()[0]
            log += game.act(decision.seat, rng.choice(decision.options))
        return log

    def dealt(log):
        piles = [
            event for event in log if isinstance(event, ev.DeckShuffled | ev.TilesShuffled | ev.BigShieldsShuffled)
        ]
        return piles, [event.cards for event in log if isinstance(event, ev.CardsDealt)]

    one, other = play(Random(1)), play(Random(2))
    assert one != other
    assert len(dealt(one)[0]) == 4
    assert dealt(one) == dealt(other)
    rolls = sorted(([event.face for event in log if isinstance(event, ev.DieRolled)] for log in (one, other)), key=len)
    assert rolls[0] == rolls[1][: len(rolls[0])] != []
