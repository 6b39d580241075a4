"""Bag End, Rivendell and Lothlórien, step by step."""

from collections.abc import Callable
from typing import NamedTuple

from tablestream.titles.lotr.cards import CARDS
from tablestream.titles.lotr.challenges import TERMS
from tablestream.titles.lotr.events import CardsDealt, CardsSetAside, HavenStepStarted
from tablestream.titles.lotr.frames import Arrival, Gift, HavenStep
from tablestream.titles.lotr.pieces import Challenge, Location
from tablestream.titles.lotr.rules import payments
from tablestream.titles.lotr.rules.state import GameState
from tablestream.titles.lotr.rules.supply import draw

STARTING_HAND = 6
MOST_FEATURE_CARDS_EACH = 4


class Step(NamedTuple):
    """One step of a safe haven: a challenge, or something else that `happen` does."""

    name: str
    happen: Callable[[GameState], None]
    description: str = ""
    challenge: Challenge | None = None
    option: str | None = None
    """The table option that must be on."""


def _deal_hobbit_cards(game: GameState) -> None:
    for seat in game.table.clockwise(game.table.active):
        draw(game, seat, STARTING_HAND)


def deal_feature_cards(game: GameState) -> None:
    """Deal the haven's cards round the living, and set aside what is over."""
    table = game.table
    cards = [card for card in table.unclaimed if CARDS[card].home is table.location]
    cards = game.chance.shuffled(f"cards/{table.location.name.lower()}", cards)
    seats = table.clockwise(table.active)
    dealt = len(seats) * MOST_FEATURE_CARDS_EACH
    for index, seat in enumerate(seats):
        share = tuple(cards[index : dealt : len(seats)])
        game.emit(CardsDealt(seat, len(share), share))
    if rest := tuple(cards[dealt:]):
        game.emit(CardsSetAside(len(rest), rest))


def _hold_council(game: GameState) -> None:
    seats = game.table.clockwise(game.table.active)
    game.agenda += reversed(list(map(Gift, seats, seats[1:] + seats[:1])))


def _challenge(challenge: Challenge, option: str | None = None) -> Step:
    return Step(TERMS[challenge].name, lambda game: payments.begin(game, challenge), "", challenge, option)


_FEATURE_CARDS = Step("Gifts", deal_feature_cards, "the haven's 12 feature cards are dealt, at most 4 each")

HAVENS = {
    Location.BAG_END: (
        Step("Setting out", _deal_hobbit_cards, f"everybody draws {STARTING_HAND} hobbit cards"),
        _challenge(Challenge.PREPARATIONS, option="preparations"),
        _challenge(Challenge.LEAVING_BAG_END),
    ),
    Location.RIVENDELL: (
        _FEATURE_CARDS,
        Step("Council", _hold_council, "each player in turn may pass a card to the left, face down"),
        _challenge(Challenge.LEAVING_RIVENDELL),
    ),
    Location.LOTHLORIEN: (
        _FEATURE_CARDS,
        _challenge(Challenge.REST_IN_LOTHLORIEN),
        _challenge(Challenge.LEAVING_LOTHLORIEN),
    ),
}


def take_step(game: GameState, frame: HavenStep) -> None:
    """Carry out a step, with the next one or the next location to follow."""
    location, number = game.table.location, frame.number
    steps = HAVENS[location]
    game.agenda.append(HavenStep(number + 1) if number < len(steps) else Arrival(Location(location + 1)))
    step = steps[number - 1]
    if step.option is None or game.setup.options[step.option] == "on":
        game.emit(HavenStepStarted(location, number))
        step.happen(game)
