"""Which card to hand over, at the Council, through Miruvor and in the Preparations."""

from tablestream.rules import Action, Seat
from tablestream.titles.lotr.actions import Decline, GiveCard
from tablestream.titles.lotr.cards import CARDS, HOBBIT_CARDS
from tablestream.titles.lotr.frames import Payment, Rescue
from tablestream.titles.lotr.hobbits import CHARACTERS
from tablestream.titles.lotr.pieces import Card, Symbol
from tablestream.titles.lotr.rules.state import GameState
from tablestream.titles.lotr.tactics.outlook import Outlook


def at_the_council(outlook: Outlook, receiver: Seat) -> Action:
    """Pass a card that is a Wild to the receiver alone, or else a spare Friend, which leaving Rivendell costs."""
    mine, theirs = CHARACTERS[outlook.me].symbols, CHARACTERS[receiver].symbols
    friends = [card for card in outlook.hand if mine[card] is Symbol.FRIEND]
    kept = friends[-1:] if mine[Card.WHITE_FRIEND] is not Symbol.WILD else []
    spare = [card for card in outlook.hand if card in HOBBIT_CARDS and outlook.hand.count(card) > kept.count(card)]
    if theirs[Card.WHITE_FRIEND] is Symbol.WILD:
        gifts = [card for card in spare if theirs[card] is not mine[card]]
    else:
        gifts = [card for card in spare if card in friends]
    return GiveCard(gifts[-1], receiver) if gifts else Decline()


def through_miruvor(game: GameState, outlook: Outlook) -> Action:
    """Give what saves a hobbit who can't pay, or else the least useful card to whoever has fewest."""
    match game.agenda[-3:-1]:
        case [Payment(owed=owed), Rescue(seat)] if seat != outlook.me:
            symbols = CHARACTERS[seat].symbols
            saving = [card for card in outlook.hand if not owed.symbols or symbols[card] is Symbol.WILD]
            if saving:
                return GiveCard(min(saving, key=outlook.worth), seat)
    others = outlook.clockwise(outlook.me)[1:]
    return GiveCard(outlook.cheapest(), Seat(min(others, key=outlook.hand_sizes.__getitem__)))


def in_the_preparations(outlook: Outlook, card: Card) -> Action:
    """Give a card to a hobbit in whose hand it is a Wild, or else to whoever has fewest."""
    gaining = [seat for seat in outlook.living if CHARACTERS[seat].symbols[card] is not CARDS[card].symbol]
    return GiveCard(card, Seat(min(gaining or outlook.living, key=outlook.hand_sizes.__getitem__)))
