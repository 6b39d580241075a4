"""What must hold whenever the game waits for a decision."""

from collections import Counter

from tablestream.rules.piles import minus
from tablestream.titles.lotr.boards import BIG_SHIELDS, BOARDS, LAST_CORRUPTION_SPACE
from tablestream.titles.lotr.cards import FEATURE_CARDS, HOBBIT_CARDS, HOBBIT_DECK
from tablestream.titles.lotr.frames import Payment
from tablestream.titles.lotr.rules.scenarios import finished
from tablestream.titles.lotr.rules.state import GameState
from tablestream.titles.lotr.rules.table import Player, Table
from tablestream.titles.lotr.tiles import ALL_TILES

_ALL_CARDS = sorted(HOBBIT_DECK + FEATURE_CARDS)


def check(game: GameState) -> None:
    """Raise AssertionError if something is amiss."""
    table = game.table
    _check_pieces(table)
    for player in table.players:
        _check_player(table, player)
    assert list(table.living) == [seat for seat, player in enumerate(table.players) if player.alive]
    assert game.over == (table.ending is not None), "The agenda is empty exactly when the game has ended."
    assert not table.pledges or any(isinstance(frame, Payment) for frame in game.agenda), "A pledge was left behind."
    if game.strict and table.location in BOARDS and finished(table):
        assert table.ring_used, "A scenario has ended under the strict rules with the Ring unused."
    if not game.over:
        asked = [decision.seat for decision in game.required() if decision.options]
        assert asked, "Nobody has a decision."
        assert {*asked, table.active} <= set(table.living), "An eliminated seat is asked or active."
        assert table.bearer is None or table.bearer in table.living, "The game goes on without its Ring-bearer."


def _check_pieces(table: Table) -> None:
    cards = [*table.deck, *table.discards, *table.to_share, *table.unclaimed, *table.set_aside, *table.spent]
    cards += [pledge.card for pledge in table.pledges if pledge.card is not None]
    cards += [card for player in table.players for card in player.hand]
    assert sorted(cards) == _ALL_CARDS, "A card is missing, or in two places."
    assert HOBBIT_CARDS.issuperset(table.deck + table.discards), "A feature card has got into the deck."
    assert tuple(sorted(table.tiles + table.turned_tiles)) == ALL_TILES, "A tile is missing, or in two places."
    assert Counter(table.big_shields) <= Counter(BIG_SHIELDS), "A big shield has appeared."
    assert 0 <= table.sauron <= LAST_CORRUPTION_SPACE, "Sauron is off the line."
    if table.location in BOARDS:
        assert all(table.spaces_left(line) >= 0 for line in table.markers), "A marker is past its line's end."
        assert table.events_passed <= len(BOARDS[table.location].events), "There has been a seventh event."


def _check_player(table: Table, player: Player) -> None:
    assert player.shields >= 0, "Shields were overspent."
    if player.alive:
        assert 0 <= player.position < table.sauron, "A living hobbit has met Sauron."
    else:
        assert not player.hand and not player.tokens, "An eliminated hobbit kept something."
    known = [*player.known_cards, *(card for _, card in player.gifts)]
    assert Counter(known) <= Counter(player.hand), "A card is known to be where it isn't."
    hidden_features = sum(card not in HOBBIT_CARDS for card in minus(player.hand, player.known_cards))
    assert hidden_features >= player.min_hidden_features, "A hand has fewer feature cards than everybody thinks."
