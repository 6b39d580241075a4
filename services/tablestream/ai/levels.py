"""The levels of AI seat, and what one is given to decide with."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Protocol

from tablestream.errors import PlainError
from tablestream.rules import Action, Decision, Knowledge
from tablestream.rules.title import Title


class UnknownLevel(PlainError, ValueError):
    """There is no AI level of this name."""


class Bot(Protocol):
    """Decides for a seat. It is asked only while the seat has a required decision."""

    def choose(self, decisions: Sequence[Decision], recall: Callable[[], Knowledge], rng: Random) -> Action:
        """Return an option of one of the seat's `decisions`, of which the first is the required one.

        `recall` gives all that the seat has been shown. It may cost a call to the server, so it is left to the bot.
        """


class RandomBot:
    """Answers the required decision with any option."""

    def __init__(self, title: Title) -> None:
        pass

    def choose(self, decisions: Sequence[Decision], recall: Callable[[], Knowledge], rng: Random) -> Action:
        options = decisions[0].options
        return options[int(rng.random() * len(options))]


LEVELS: dict[str, Callable[[Title], Bot]] = {"random": RandomBot}
DEFAULT_LEVEL = "random"


def check_level(level: str) -> str:
    """Return the name of a level that exists."""
    if level not in LEVELS:
        raise UnknownLevel(f"There is no AI level {level[:40]!r}. The levels are: {', '.join(LEVELS)}.")
    return level


def make_bot(level: str, title: Title) -> Bot:
    """Return a bot of the named level."""
    return LEVELS[check_level(level)](title)
