"""What a player can be asked."""

from tablestream.rules import Question, Seat
from tablestream.titles.lotr.actions import UseGandalfCard
from tablestream.titles.lotr.costs import Cost
from tablestream.titles.lotr.pieces import Card, Challenge, Face, Tile


class NextTile(Question, frozen=True):
    """The active player is to turn up a tile."""


class FirstCard(Question, frozen=True):
    """The active player plays a card, draws or heals."""


class SecondCard(Question, frozen=True):
    """The active player plays a second card, or ends the turn."""


class WhichLine(Question, frozen=True):
    """Which line is to move?"""

    steps: int
    by_ring: bool
    landing_counts: bool = False
    """The Ring moves it under `rules=strict`, so the bearer takes what the landing space shows."""


class WhatPayment(Question, frozen=True):
    """What does the seat put towards a payment?"""

    challenge: Challenge
    owed: Cost
    second_round: bool = False
    """The group's first round fell short, and this one is the last."""
    must_if_able: bool = False
    """The seat is leaving a safe haven under `rules=strict`, and may decline only if it can't pay."""


class DrawOrHeal(Question, frozen=True):
    """The seat has paid for a rest, and draws two cards or heals."""


class WhichGift(Question, frozen=True):
    """Which card, if any, does the seat hand over face down?"""

    receiver: Seat | None
    """Who gets it, at the Council. Unset with Miruvor, where the giver chooses."""


class WhoseCard(Question, frozen=True):
    """Who gets this card from the Preparations?"""

    card: Card


class WhichGandalfCard(Question, frozen=True):
    """Gandalf has been called, and the active player picks his card."""

    caller: Seat
    hope: UseGandalfCard | None = None
    """The pick that the caller hopes for, if it said. While that is among the options, it is the default."""

    def requested_answer(self) -> UseGandalfCard | None:
        return self.hope


class WhatOrder(Question, frozen=True):
    """In what order do the tiles that Foresight showed go back?"""


class AfterTile(Question, frozen=True):
    """A window: a tile has been turned up, and is about to take effect."""

    tile: Tile


class AfterMove(Question, frozen=True):
    """A window: a tile or a card has been dealt with."""


class BeforeEvent(Question, frozen=True):
    """A window: an event is about to happen."""

    challenge: Challenge


class BeforeRoll(Question, frozen=True):
    """A window: somebody is about to roll."""

    seat: Seat
    """Who rolls."""


class AfterRoll(Question, frozen=True):
    """A window: a roll is about to take effect."""

    seat: Seat
    """Who rolled."""
    face: Face


class BeforeTokenCheck(Question, frozen=True):
    """A window: missing life tokens are about to be counted."""


class BeforeElimination(Question, frozen=True):
    """A window: somebody can't pay a compulsory cost, and is about to be out."""

    seat: Seat
    """Who can't pay."""
    owed: Cost


class AnyTime(Question, frozen=True):
    """What the seat may do unasked. The game doesn't wait for it."""
