"""Taking hobbit cards, feature cards and big shields from their piles."""

from tablestream.rules import Seat
from tablestream.titles.lotr.events import BigShieldDrawn, CardsDrawn, CardTurnedUp, CardWon, DeckRefilled
from tablestream.titles.lotr.pieces import Card
from tablestream.titles.lotr.rules.state import GameState

DECK_STREAM = "deck"
BIG_SHIELD_STREAM = "big_shields"


def draw(game: GameState, seat: Seat, count: int) -> None:
    """Give a seat so many hobbit cards, or as many as there are."""
    while count > 0 and _stock_deck(game):
        cards = game.table.deck[:count]
        game.emit(CardsDrawn(seat, len(cards), cards))
        count -= len(cards)


def turn_up_card(game: GameState, *, to_share: bool = False) -> Card | None:
    """Show the top hobbit card, if there is one."""
    if not _stock_deck(game):
        return None
    card = game.table.deck[0]
    game.emit(CardTurnedUp(card, to_share))
    return card


def win_card(game: GameState, seat: Seat, card: Card) -> None:
    """Give a seat a feature card, if it is still there."""
    if card in game.table.unclaimed:
        game.emit(CardWon(seat, card))


def draw_big_shield(game: GameState, seat: Seat) -> None:
    """Give a seat the top face-down shield. A game has four chances at the six, so they never run out."""
    game.emit(BigShieldDrawn(seat, game.table.big_shields[0]))


def _stock_deck(game: GameState) -> bool:
    table = game.table
    if not table.deck and table.discards:
        game.emit(DeckRefilled(tuple(game.chance.shuffled(DECK_STREAM, sorted(table.discards)))))
    return bool(table.deck)
