"""What can follow from meeting a challenge or failing it, each with its description."""

from collections.abc import Callable
from operator import add
from typing import NamedTuple

from tablestream.rules import Seat
from tablestream.titles.lotr.cards import CARDS
from tablestream.titles.lotr.events import CardsForfeited, PledgesSpent, ShieldsPledged
from tablestream.titles.lotr.frames import PendingEvent, PendingRoll, Rest, Sharing
from tablestream.titles.lotr.pieces import Card, Ending
from tablestream.titles.lotr.rules.corruption import heal, move_sauron
from tablestream.titles.lotr.rules.rolls import force_discard
from tablestream.titles.lotr.rules.state import GameState, end_game
from tablestream.titles.lotr.rules.supply import draw, win_card

SHIELDS_FOR_THE_DEAD = 3

Effect = Callable[[GameState, Seat], None]


class Harm(NamedTuple):
    """What a consequence can do towards putting a hobbit out."""

    sauron: int = 0
    bearer_rolls: int = 0
    rolls: int = 0
    """How often each seat rolls that fails the challenge."""
    discards: int = 0
    """How many cards each such seat discards besides."""
    chained_events: int = 0
    """How many events follow with no chance to move a line."""


class Consequence(NamedTuple):
    """An effect on the game. It is given the seat that was asked alone or paid alone, or else the active one."""

    description: str
    happen: Effect


HARMS: dict[Consequence, Harm] = {}
"""The harm of every consequence. It is no field of one, since programs may unpack those as pairs."""


def _consequence(description: str, effect: Effect, **harm: int) -> Consequence:
    made = Consequence(description, effect)
    HARMS[made] = Harm(**harm)
    return made


def _described(description: str, **harm: int) -> Callable[[Effect], Consequence]:
    return lambda effect: _consequence(description, effect, **harm)


NONE = _consequence("", lambda game, seat: None)


def both(first: Consequence, second: Consequence) -> Consequence:
    """Return one consequence after another. The first must be over at once, with nothing left on the agenda."""

    def happen(game: GameState, seat: Seat) -> None:
        first.happen(game, seat)
        second.happen(game, seat)

    harm = Harm(*map(add, HARMS[first], HARMS[second]))
    return _consequence(f"{first.description} and {second.description}", happen, **harm._asdict())


def sauron(steps: int) -> Consequence:
    """Return Sauron's move."""
    return _consequence(f"Sauron moves {steps}", lambda game, seat: move_sauron(game, steps), sauron=steps)


def wins(card: Card) -> Consequence:
    """Return the active player's gain of a feature card."""
    return _consequence(
        f"the active player wins {CARDS[card].name}", lambda game, seat: win_card(game, game.table.active, card)
    )


@_described("they roll", rolls=1)
def rolls(game: GameState, seat: Seat) -> None:
    game.agenda.append(PendingRoll(seat))


@_described("they roll, then discard 2 cards", rolls=1, discards=2)
def rolls_then_discards(game: GameState, seat: Seat) -> None:
    force_discard(game, seat, 2)
    game.agenda.append(PendingRoll(seat))


@_described("the Ring-bearer rolls", bearer_rolls=1)
def bearer_rolls(game: GameState, seat: Seat) -> None:
    assert game.table.bearer is not None
    game.agenda.append(PendingRoll(game.table.bearer))


@_described("the Ring-bearer rolls twice", bearer_rolls=2)
def bearer_rolls_twice(game: GameState, seat: Seat) -> None:
    bearer_rolls.happen(game, seat)
    bearer_rolls.happen(game, seat)


@_described("everybody rolls", rolls=1)
def all_roll(game: GameState, seat: Seat) -> None:
    game.agenda.extend(PendingRoll(roller) for roller in reversed(game.table.clockwise(game.table.active)))


@_described("everybody draws 1")
def all_draw(game: GameState, seat: Seat) -> None:
    for drawer in game.table.clockwise(game.table.active):
        draw(game, drawer, 1)


@_described("the others draw 2")
def others_draw(game: GameState, seat: Seat) -> None:
    for drawer in game.table.clockwise(game.table.active)[1:]:
        draw(game, drawer, 2)


@_described("they heal 1")
def heals(game: GameState, seat: Seat) -> None:
    heal(game, seat)


@_described("they draw 2 or heal 1")
def rests(game: GameState, seat: Seat) -> None:
    game.agenda.append(Rest(seat))


@_described("they share out 4 hobbit cards")
def shares_cards(game: GameState, seat: Seat) -> None:
    game.agenda.append(Sharing(seat))


@_described(f"they pay {SHIELDS_FOR_THE_DEAD} shields or are out")
def pays_the_dead(game: GameState, seat: Seat) -> None:
    game.emit(ShieldsPledged(seat, SHIELDS_FOR_THE_DEAD))
    game.emit(PledgesSpent())


@_described("the next event happens")
def next_event(game: GameState, seat: Seat) -> None:
    game.agenda.append(PendingEvent())


@_described("the next event follows at once", chained_events=1)
def chained_event(game: GameState, seat: Seat) -> None:
    game.agenda.append(PendingEvent(chained=True))


@_described("this board's remaining feature cards are lost")
def board_cards_lost(game: GameState, seat: Seat) -> None:
    table = game.table
    if cards := tuple(card for card in table.unclaimed if CARDS[card].home is table.location):
        game.emit(CardsForfeited(cards))


@_described("the game is lost")
def game_lost(game: GameState, seat: Seat) -> None:
    end_game(game, Ending.RING_IS_MINE)
