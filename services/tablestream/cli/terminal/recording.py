"""Steps through a finished match, from its export alone."""

from collections.abc import Sequence
from random import Random
from typing import Any, NamedTuple

from tablestream.cli.terminal import wording
from tablestream.cli.terminal.glossary import explain
from tablestream.cli.terminal.keyboard import asker
from tablestream.cli.terminal.screen import ALERT, BOLD, DIM, Screen
from tablestream.errors import PlainError
from tablestream.rules import Event, FastChance, Game, Seat, redact
from tablestream.rules.title import Title

MAX_VERSIONS = 20_000

_HELP = (
    ("Enter, n", "the next move"),
    ("p", "the move before"),
    ("NUMBER", "go to that version"),
    ("+N, -N", "go so many versions on or back"),
    ("end", "go to the end"),
    ("find TEXT", "go to the next move whose log holds the text"),
    ("seat N", "see only what that seat saw, with its hand; `seat` alone shows every secret in the log again"),
    ("b, board", "show the board again"),
    ("explain WORD", "look up a card or another piece"),
    ("q, quit", "leave"),
)


class Moment(NamedTuple):
    """One version: its entry, its events, and the game after it."""

    entry: Any
    events: list[Event]
    game: Game


def moments(title: Title, export: Any) -> list[Moment]:
    """Fold an export's events. No rule is run, so it opens after the rules have been corrected too."""
    if not 0 < len(export.entries) <= MAX_VERSIONS:
        raise PlainError(f"An export has 1 to {MAX_VERSIONS} versions; this one has {len(export.entries)}.")
    game = title.game(title.setup_of(export.match), FastChance(Random(0)))
    folded: list[Moment] = []
    for entry in export.entries:
        events = wording.events_of(title, entry)
        for happened in entry.match_events:
            if happened.HasField("move_undone"):
                game = folded[happened.move_undone.to_version - 1].game.copy()
        for event in events:
            game.apply(event)
        game.agenda = [title.wire.frames.from_message(frame) for frame in entry.agenda]
        folded.append(Moment(entry, events, game.copy()))
    return folded


class Recording:
    """A finished match and a place in it. With no `seat`, the log shows every secret."""

    def __init__(self, title: Title, export: Any, names: Sequence[str], seat: int | None) -> None:
        self._title = title
        self._export = export
        self._names = names
        self._moments = moments(title, export)
        self._screen = Screen()
        self._seat = None if seat is None else self._checked(seat)
        self._version = 0

    def print_whole(self) -> None:
        """Print the whole log, and the last board."""
        self._introduce()
        self._go(len(self._moments), whole=True)

    def step_through(self, start: int) -> None:
        """Show one version, and then obey what is typed."""
        if not 1 <= start <= len(self._moments):
            raise PlainError(f"The match has versions 1 to {len(self._moments)}, not {start}.")
        self._introduce()
        self._screen.say("Enter shows the next move. Type `help` for the other commands.", DIM)
        self._go(start)
        ask = asker()
        while True:
            line = ask(f"{self._version}/{len(self._moments)}> ")
            if line is None or line.strip().lower() in ("q", "quit"):
                return
            word, _, rest = line.strip().partition(" ")
            self._obey(word.lower(), rest.strip())

    def _obey(self, word: str, rest: str) -> None:
        last = len(self._moments)
        onwards, backwards = range(self._version + 1, last + 1), range(self._version - 1, 0, -1)
        if word in ("", "n", "next"):
            self._seek(onwards, "", "That was the last move.")
        elif word in ("p", "previous"):
            self._seek(backwards, "", "This is the start.")
        elif word in ("f", "find") and rest:
            self._seek(onwards, rest, f"The rest of the log doesn't hold “{rest}”.")
        elif (number := _number(word)) is not None:
            self._go(max(1, min(last, number + (self._version if word[0] in "+-" else 0))))
        elif word in ("end", "b", "board"):
            self._go(last if word == "end" else self._version)
        elif word == "seat" and (not rest or _number(rest) in range(len(self._names))):
            self._seat = Seat(int(rest)) if rest else None
            self._go(self._version)
        elif word in ("e", "explain"):
            for line in explain(self._title.catalogue, rest) or [f"The catalogue has nothing on “{rest}”."]:
                self._screen.say(line)
        else:
            self._screen.show(f"  {usage:14}{does}" for usage, does in _HELP)

    def _seek(self, versions: range, text: str, otherwise: str) -> None:
        for version in versions:
            if any(text.casefold() in sentence.casefold() for sentence in self._sentences(version)):
                self._go(version)
                return
        self._screen.say(otherwise, ALERT)

    def _go(self, version: int, *, whole: bool = False) -> None:
        """The log comes below the board, next to the prompt, where the eye is."""
        self._version, screen = version, self._screen
        if whole:
            self._tell(range(1, version + 1))
        screen.show(["-" * screen.width], DIM)
        screen.show(wording.board(self._title, self._moments[version - 1].game.view(self._seat), self._names))
        screen.show(["-" * screen.width], DIM)
        if not whole:
            self._tell(range(version, version + 1))
        if version == len(self._moments):
            screen.show(wording.result_lines(self._title, self._export.result, self._names), BOLD)

    def _tell(self, versions: range) -> None:
        for version in versions:
            for sentence in self._sentences(version):
                self._screen.say(f"{version:4}  {sentence}")

    def _sentences(self, version: int) -> list[str]:
        entry, events, _ = self._moments[version - 1]
        seen = events if self._seat is None else [redact(event, self._seat) for event in events]
        return wording.sentences(self._title, entry.match_events, seen, self._names)

    def _introduce(self) -> None:
        for line in wording.heading(self._title, self._export.match, self._names, None):
            self._screen.say(line, BOLD)

    def _checked(self, seat: int) -> Seat:
        if seat not in range(len(self._names)):
            raise PlainError(f"The match has seats 0 to {len(self._names) - 1}, not {seat}.")
        return Seat(seat)


def _number(word: str) -> int | None:
    digits = word[1:] if word[:1] in "+-" else word
    return int(word) if digits.isdecimal() and len(digits) <= 9 else None
