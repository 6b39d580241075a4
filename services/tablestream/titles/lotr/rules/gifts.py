"""Cards that change hands: at the Council, through Miruvor, and in the Preparations."""

from tablestream.rules import Decision, Seat
from tablestream.titles.lotr.actions import Decline, GiveCard
from tablestream.titles.lotr.events import CardPassed, CardShared
from tablestream.titles.lotr.frames import Gift, Sharing
from tablestream.titles.lotr.questions import WhichGift, WhoseCard
from tablestream.titles.lotr.rules.state import GameState
from tablestream.titles.lotr.rules.supply import turn_up_card

CARDS_TO_SHARE = 4


def can_give(game: GameState, gift: Gift) -> bool:
    """Return whether there is a card to give and somebody to take it."""
    return bool(game.table.players[gift.seat].hand) and len(game.table.living) > 1


def ask_gift(game: GameState, gift: Gift) -> Decision:
    """Return the choice of a card to hand over."""
    table, seat = game.table, gift.seat
    receivers = table.clockwise(seat)[1:] if gift.receiver is None else (gift.receiver,)
    gifts = [GiveCard(card, receiver) for card in dict.fromkeys(table.players[seat].hand) for receiver in receivers]
    return Decision(seat, WhichGift(gift.receiver), (Decline(), *gifts))


def has_cards_to_share(game: GameState, sharing: Sharing) -> bool:
    """Return whether cards are waiting on the table."""
    return bool(game.table.to_share)


def lay_out_cards(game: GameState, sharing: Sharing) -> None:
    """Turn up the cards of the Preparations, unless they have all been shared out already."""
    if not sharing.turned_up:
        for _ in range(CARDS_TO_SHARE):
            turn_up_card(game, to_share=True)
        game.agenda.append(Sharing(sharing.seat, turned_up=True))


def ask_share(game: GameState, sharing: Sharing) -> Decision:
    """Return the choice of who gets the next card. A timeout keeps it."""
    card = game.table.to_share[0]
    options = tuple(GiveCard(card, receiver) for receiver in game.table.clockwise(sharing.seat))
    return Decision(sharing.seat, WhoseCard(card), options)


def give_card(game: GameState, seat: Seat, action: GiveCard) -> None:
    """Hand over a card from the table, or from the hand."""
    if isinstance(game.agenda[-1], Sharing):
        game.emit(CardShared(action.receiver, action.card))
    else:
        game.agenda.pop()
        game.emit(CardPassed(seat, action.receiver, action.card))
