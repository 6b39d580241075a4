"""The numbered options on the screen, and which of them a typed number was meant for."""

import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tablestream.cli.terminal.keyboard import Line
from tablestream.cli.terminal.wording import with_names
from tablestream.client import Decision


class Pick(NamedTuple):
    """What a number stands for."""

    decision: Decision
    option: int


@dataclass
class Menu:
    """Optional decisions are numbered from 101, so that a late answer to a question can never spend a card."""

    required: Decision | None = None
    optional: Decision | None = None
    since: float = field(default_factory=time.monotonic)
    answered: bool = False

    @property
    def first_optional(self) -> int:
        """The number of the optional decision's first option."""
        return 101 + (max(len(self.required.options) - 1, 0) // 100 * 100 if self.required else 0)

    def pick(self, number: int) -> Pick | None:
        """Return the option with this number, if there is one."""
        for decision, first in ((self.required, 1), (self.optional, self.first_optional)):
            if decision is not None and 0 <= number - first < len(decision.options):
                return Pick(decision, number - first)
        return None

    def number_of(self, decision_id: str, option: int) -> int | None:
        """Return an option's number, if its decision is on this menu."""
        for decision, first in ((self.required, 1), (self.optional, self.first_optional)):
            if decision is not None and decision.id == decision_id:
                return first + option
        return None


class Menus:
    """The menus that were lately on the screen."""

    def __init__(self) -> None:
        self._shown: deque[Menu] = deque([Menu(since=0)], maxlen=64)

    @property
    def latest(self) -> Menu:
        """The one on the screen now."""
        return self._shown[-1]

    def add(self, menu: Menu) -> Menu:
        """Note that a menu has been printed."""
        self._shown.append(menu)
        return menu

    def meant_by(self, line: Line) -> Menu:
        """Return the menu that somebody was looking at when they typed a line.

        That is the one at their first key; but if it had only just replaced an unanswered one, it is that one.
        """
        earlier = self._at(line.decided)
        return earlier if earlier.required and not earlier.answered else self._at(line.begun)

    def _at(self, moment: float) -> Menu:
        return next((menu for menu in reversed(self._shown) if menu.since <= moment), Menu())


def same_options(one: Decision | None, other: Decision | None) -> bool:
    """Return whether two decisions read the same, number for number."""
    if one is None or other is None:
        return one is other
    return one.prompt == other.prompt and list(one.options) == list(other.options)


def numbered(decision: Decision, first: int, names: Sequence[str]) -> list[str]:
    """Return a decision's options, each after its number."""
    return [f"{number:4}  {with_names(option.label, names)}" for number, option in enumerate(decision.options, first)]


def in_brief(decision: Decision) -> str:
    """Return the first option of each kind, and how many there are like it."""
    kinds: dict[str, list[str]] = {}
    for option in decision.options:
        kinds.setdefault(option.label_id, []).append(option.label)
    return "; ".join(first + (f" (and {len(rest)} like it)" if rest else "") for first, *rest in kinds.values())
