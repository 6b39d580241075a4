"""One player's turn: caballeros to court, an action card, then placement and special action in either order."""

from functools import cache

from tablestream.rules import Action, Decision, Seat
from tablestream.titles.elgrande.actions import PlaceCaballero, StopPlacing, TakeActionCard, UseSpecialActionFirst
from tablestream.titles.elgrande.board import CASTILLO, NEIGHBOURS, POWER_CARDS, Area
from tablestream.titles.elgrande.cards import FACES, Card
from tablestream.titles.elgrande.events import ActionCardTaken, CaballeroPlaced, TurnBegan
from tablestream.titles.elgrande.frames import Placing, TakingActionCard, TakingCaballeros
from tablestream.titles.elgrande.questions import WhereToPlace, WhichActionCard
from tablestream.titles.elgrande.rules import specials, veto
from tablestream.titles.elgrande.rules.state import GameState
from tablestream.titles.elgrande.rules.variants import is_strict

_TAKE = {card: TakeActionCard(card) for card in Card}
_VETO = Card.VETO


def start_turn(game: GameState, seat: Seat) -> None:
    """Begin the turn of a player who has played a power card."""
    value = game.table.power_cards[seat]
    assert value is not None
    game.emit(TurnBegan(seat))
    game.agenda.append(TakingActionCard(seat))
    if limit := POWER_CARDS[value]:
        game.agenda.append(TakingCaballeros(seat, limit))


def ask_action_card(game: GameState, frame: TakingActionCard) -> tuple[Decision, ...]:
    return (Decision(frame.seat, WhichActionCard(), tuple([_TAKE[card] for card in game.table.offer])),)


def take_action_card(game: GameState, frame: TakingActionCard, seat: Seat, action: TakeActionCard) -> None:
    card = action.card
    game.emit(ActionCardTaken(seat, card))
    limit = FACES[card].stack
    if card == _VETO:
        veto.keep(game, seat)
        game.agenda.append(Placing(seat, limit))
    elif game.table.courts[seat] or (card is Card.TAKE_TWO and is_strict(game.setup)):
        # Where placing is compulsory, the order decides whether the two stay in a court that is empty now.
        game.agenda += (specials.offer(seat, card), Placing(seat, limit, True))
    else:
        # With nothing to place yet, there is no order to choose.
        game.agenda += (Placing(seat, limit), specials.offer(seat, card))


def ask_placement(game: GameState, frame: Placing) -> tuple[Decision, ...]:
    table, seat = game.table, frame.seat
    may_defer = frame.may_defer and specials.possible(table, game.agenda[-2])
    return _placement(seat, table.king, min(frame.left, table.courts[seat]), may_defer, is_strict(game.setup))


@cache
def _placement(seat: Seat, king: Area, left: int, may_defer: bool, strict: bool) -> tuple[Decision, ...]:
    options: list[Action] = [PlaceCaballero(area) for area in (*NEIGHBOURS[king], CASTILLO) if left]
    if may_defer:
        options.append(UseSpecialActionFirst())
    if strict and left:
        return (Decision(seat, WhereToPlace(left, may_defer, compulsory=True), tuple(options)),)
    return (Decision(seat, WhereToPlace(left, may_defer), (*options, StopPlacing()), len(options)),)


def place(game: GameState, frame: Placing, seat: Seat, action: Action) -> None:
    if type(action) is PlaceCaballero:
        game.emit(CaballeroPlaced(seat, action.area))
        if frame.left > 1 and game.table.courts[seat]:
            game.agenda.append(Placing(seat, frame.left - 1))
    elif type(action) is UseSpecialActionFirst:
        special = game.agenda.pop()
        game.agenda.append(Placing(seat, frame.left))
        specials.go_first(game, special)
