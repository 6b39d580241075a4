"""The title's actions, questions, frames, events and view. Each has a protobuf twin."""

from enum import IntEnum
from typing import ClassVar

from tablestream.rules import Action, Event, Frame, Question, Seat, SecretEvent, Value, View, Viewer


class Goal(IntEnum):
    HIGHEST = 1
    LOWEST = 2


class NameGoal(Action, frozen=True):
    goal: Goal


class SetStake(Action, frozen=True):
    points: int


class Bid(Action, frozen=True):
    card: int


class Snuff(Action, frozen=True): ...


class Pass(Action, frozen=True): ...


class Swap(Action, frozen=True):
    card: int
    price: int


class WhichGoal(Question, frozen=True): ...


class WhichStake(Question, frozen=True): ...


class WhichBid(Question, frozen=True): ...


class WhetherToSnuff(Question, frozen=True): ...


class WhetherToSwap(Question, frozen=True): ...


class Leading(Frame, frozen=True): ...


class Bidding(Frame, frozen=True): ...


class Snuffing(Frame, frozen=True):
    seats: tuple[Seat, ...]


class DeckShuffled(SecretEvent, frozen=True):
    cards: tuple[int, ...]

    def redact(self, viewer: Viewer) -> Event:
        return DeckShuffled(())


class CardDrawn(SecretEvent, frozen=True):
    reveals: ClassVar[bool] = True
    seat: Seat
    card: int | None

    def redact(self, viewer: Viewer) -> Event:
        return self if viewer == self.seat else CardDrawn(self.seat, None)


class RoundStarted(Event, frozen=True):
    round: int


class GoalNamed(Event, frozen=True):
    goal: Goal


class StakeSet(Event, frozen=True):
    points: int


class BidPlaced(SecretEvent, frozen=True):
    seat: Seat
    card: int | None

    def redact(self, viewer: Viewer) -> Event:
        return self if viewer == self.seat else BidPlaced(self.seat, None)


class BidsRevealed(Event, frozen=True):
    reveals: ClassVar[bool] = True
    cards: tuple[int, ...]


class RoundSnuffed(Event, frozen=True):
    reveals: ClassVar[bool] = True
    seat: Seat


class RoundWon(Event, frozen=True):
    seats: tuple[Seat, ...]
    points: int


class CardSwapped(Event, frozen=True):
    reveals: ClassVar[bool] = True
    seat: Seat
    card: int
    price: int


class GameEnded(Event, frozen=True):
    scores: tuple[int, ...]


class OwnView(Value, frozen=True):
    hand: tuple[int, ...]
    bid: int | None


class LanternsView(View, frozen=True):
    round: int
    goal: Goal | None
    stake: int
    scores: tuple[int, ...]
    hand_sizes: tuple[int, ...]
    bidders: tuple[Seat, ...]
    shown: tuple[int, ...]
    discards: tuple[int, ...]
    prices: tuple[int, ...]
    agenda: tuple[Frame, ...]
    own: OwnView | None = None


class Catalogue(Value, frozen=True):
    cards: tuple[int, ...]
    prices: tuple[int, ...]
