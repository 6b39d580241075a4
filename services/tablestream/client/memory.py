"""Turns one seat's updates into what a bot decides with: the rules' own values."""

from itertools import chain

from tablestream.api.v1 import match_pb2
from tablestream.client.messages import Snapshot, Update
from tablestream.errors import PlainError
from tablestream.rules import Asking, Decision, Event, Knowledge, Seat, Setup
from tablestream.rules.title import Title


class MemoryIncomplete(PlainError):
    """The memory hasn't been given all that the seat was shown."""


class Memory:
    """All that one seat has been shown. Feed it with `add` from a stream, with `load` from GetMatch, or both.

    A match's `recall(memory)` fetches whatever is missing, and nothing if the memory is `complete`.
    """

    def __init__(self, title: Title) -> None:
        self._wire = title.wire
        self._defaults = {option.name: option.default for option in title.traits.options}
        self._info: match_pb2.MatchInfo | None = None
        self._events: list[list[Event]] = []
        """By version, from 1, with no gap. A version that was undone is empty."""
        self._latest: Update | None = None

    @property
    def version(self) -> int:
        """The version up to which every event is known: the `history_after_version` to ask for."""
        return len(self._events)

    @property
    def latest_version(self) -> int:
        """The version of the latest update, or 0 if there has been none."""
        return self._latest.version if self._latest else 0

    @property
    def epoch(self) -> int | None:
        """The `epoch` with which to resume a watch after `version`, or None if nothing is known."""
        return self._latest.epoch if self._latest and self._events else None

    @property
    def complete(self) -> bool:
        """Whether `knowledge` can be had: no version is missing, and the last came with its view."""
        latest = self._latest
        return bool(self._info and latest and latest.version == self.version and latest.HasField("view"))

    def add(self, update: Update) -> None:
        """Take the next update of a stream. One that is already known is harmless; one after a gap leaves the gap."""
        kinds = {event.WhichOneof("kind") for event in update.match_events}
        new_epoch = self._latest is not None and update.epoch != self._latest.epoch
        if new_epoch or (update.reset and "move_undone" not in kinds):
            # Unless this is the restore itself, we can't tell how much of what we know has survived it.
            follows = update.version == self.version + 1 or (update.version == self.version and not new_epoch)
            if not follows or "match_restored" not in kinds:
                self._events.clear()
        elif self._latest and update.version < self._latest.version:
            self._note(update)
            return
        self._note(update)
        self._latest = update

    def load(self, snapshot: Snapshot) -> None:
        """Take an answer of GetMatch. Its `history` should start after `version`."""
        self._info, ours, theirs = snapshot.match, self._latest, snapshot.update
        if ours and (theirs.epoch != ours.epoch or theirs.version < self.version):
            self._events.clear()
        for update in (*snapshot.history, theirs):
            self._note(update)
        # A version that has passed meanwhile comes without its decisions.
        if not (ours and (ours.version, ours.epoch) == (theirs.version, theirs.epoch) and ours.HasField("view")):
            self._latest = theirs

    def knowledge(self) -> Knowledge:
        """Return all that the seat has been shown, as `Game.imagine` takes it."""
        update = self._seated()
        if self._info is None or not self.complete:
            raise MemoryIncomplete(
                f"The memory has events up to version {self.version} of {update.version}, or lacks the view. "
                "Call the match's `recall` with it."
            )
        return Knowledge(
            setup=Setup(
                len(self._info.seats), self._defaults | dict(self._info.options), self._info.rules_version or 1
            ),
            seat=Seat(update.seat),
            view=self._wire.views.from_message(update.view),
            events=list(chain.from_iterable(self._events)),
            awaited=tuple(Seat(awaited.seat) for awaited in update.awaited),
            asking=tuple(Asking(seat.asking_setting or seat.asking or Asking.BEFORE_HARM) for seat in update.seats),
            people=tuple(Seat(number) for number, seat in enumerate(update.seats) if not seat.bot_level),
        )

    def decisions(self) -> list[Decision]:
        """Return the latest update's decisions, in its order: the required one first. They need no history."""
        update = self._seated()
        window = any(awaited.window for awaited in update.awaited if awaited.seat == update.seat)
        return [
            Decision(
                seat=Seat(update.seat),
                question=self._wire.questions.from_message(decision.question),
                options=tuple(self._wire.actions.from_message(option.action) for option in decision.options),
                default=decision.default_index,
                window=window and decision.required,
            )
            for decision in update.decisions
        ]

    def _seated(self) -> Update:
        if self._latest is None or not self._latest.HasField("seat"):
            raise MemoryIncomplete("The memory has had no update for a seat; a spectator's are not enough.")
        return self._latest

    def _note(self, update: Update) -> None:
        if update.version != self.version + 1:
            return
        events = [self._wire.events.from_message(event) for event in update.events]
        for happened in update.match_events:
            if happened.HasField("match_created"):
                # A part would keep the whole response in memory.
                self._info = match_pb2.MatchInfo.FromString(happened.match_created.match.SerializeToString())
            elif happened.HasField("move_undone"):
                for undone in self._events[happened.move_undone.to_version :]:
                    undone.clear()
        self._events.append(events)
