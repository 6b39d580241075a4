"""The commands by which a player chooses when they are asked."""

from collections.abc import Callable

from tablestream.api.v1 import control_pb2, engine_pb2
from tablestream.cli.terminal.display import Display
from tablestream.cli.terminal.screen import ALERT, BOLD
from tablestream.client import Match

_ASKING = {
    "always": (control_pb2.ASKING_ALWAYS, "whenever you could play one"),
    "harm": (control_pb2.ASKING_BEFORE_HARM, "before any harm"),
    "matters": (control_pb2.ASKING_WHEN_IT_MATTERS, "if the harm is serious, or you hold the very card for it"),
    "never": (control_pb2.ASKING_NEVER, "never"),
}
_SWITCH = {"on": True, "off": False}


class Preferences:
    """Carries out `ask` and `auto`. With nothing after it, each lists its choices. `sent` takes a command's version."""

    def __init__(self, display: Display, match: Match, sent: Callable[[int], None]) -> None:
        self._display = display
        self._screen = display.screen
        self._match = match
        self._sent = sent
        self.offered = [each for each in match.title.traits.auto_answers if each.name in display.info.auto_answers]

    @property
    def _status(self) -> engine_pb2.SeatStatus:
        return self._display.update.seats[self._display.update.seat]

    def ask(self, when: str) -> None:
        """Choose in which windows the seat is asked."""
        status = self._status
        choices = {word: choice for word, choice in _ASKING.items() if word != "matters" or status.has_when_it_matters}
        if when.lower() in choices:
            self._sent(self._match.preferences(asking=choices[when.lower()][0]))
            self._screen.say("That holds from the next question on.")
            return
        self._screen.say(
            "Type one of these. The game then stops for you to play a card out of turn:", ALERT if when else BOLD
        )
        present = status.asking_setting or status.asking
        for word, (asking, meaning) in choices.items():
            self._screen.say(f"  {'*' if asking == present else ' '} ask {word:9}{meaning}")

    def auto(self, words: str) -> None:
        """Turn an auto-answer on or off."""
        name, _, switch = words.lower().partition(" ")
        if name in self._display.info.auto_answers and (on := _SWITCH.get(switch.strip())) is not None:
            self._sent(self._match.preferences(auto_answers={name: on}))
            self._screen.say("Such questions are now answered for you." if on else "You are now asked such questions.")
            return
        self._screen.say("Type `auto NAME on` or `auto NAME off`, with one of these names:", ALERT if words else BOLD)
        for each in self.offered:
            state = "on" if each.name in self._status.auto_answers else "off"
            self._screen.say(f"  {each.name} ({state}): {each.description}")
