"""Shows a live match to one viewer: the log, the board, the options and the clock."""

import time
from collections.abc import Sequence

from rich.cells import set_cell_size

from tablestream.api.v1 import engine_pb2, match_pb2
from tablestream.cli.terminal import wording
from tablestream.cli.terminal.menu import Menu, Menus, in_brief, numbered, same_options
from tablestream.cli.terminal.screen import ALERT, BOLD, CHAT, DIM, Screen
from tablestream.cli.terminal.ways_out import CALL_OFF, WaysOut
from tablestream.client import Decision, Snapshot, Update
from tablestream.infra.lru import LruCache
from tablestream.rules.title import Title

RECENT_LINES = 20
_SPECTATORS_LINES_BETWEEN_BOARDS = 25
_DAY_SECONDS = 86_400
_REMOVABLE_MESSAGES = 200


class Display:
    """`names` go by seat. A viewer who has a seat but isn't `playing` is asked nothing."""

    def __init__(
        self, screen: Screen, title: Title, snapshot: Snapshot, names: Sequence[str], *, playing: bool
    ) -> None:
        self.screen = screen
        self.title = title
        self.info = snapshot.match
        self.names = names
        self.update = snapshot.update
        self.seat = self.update.seat if self.update.HasField("seat") else None
        self.playing = playing and self.seat is not None
        self.menus = Menus()
        self.log = [sentence for update in snapshot.history for sentence in self._sentences(update)]
        self._connected: set[int] | None = None
        self._speakers: LruCache[str, str] = LruCache(_REMOVABLE_MESSAGES)
        self._board: list[str] = []
        self._board_line = 0
        self._others_moved = False
        self._alerts: list[str] = []
        self._listed: Decision | None = None
        """The optional decision whose options were last printed."""

    @property
    def decisions(self) -> tuple[Decision | None, Decision | None]:
        """The required and the optional decision that the viewer can answer now."""
        if self.update.status != match_pb2.MATCH_STATUS_RUNNING or self.taken_over or not self.playing:
            return None, None
        by_kind = {decision.required: decision for decision in self.update.decisions}
        return by_kind.get(True), by_kind.get(False)

    @property
    def taken_over(self) -> bool:
        """Whether an AI plays the viewer's seat."""
        return self.seat is not None and bool(self.update.seats[self.seat].bot_level)

    @property
    def ways_out(self) -> WaysOut:
        """What a viewer who is `playing` can do now about absent players."""
        return WaysOut(self.info, self.names, self.update, time.time())

    def open(self) -> None:
        """Print who plays, and the end of the log so far."""
        for line in wording.heading(self.title, self.info, self.names, self.seat):
            self.screen.say(line, BOLD)
        self.screen.say("Type `help` for the commands.", DIM)
        if self.playing and self.ways_out.status.can_call_off and wording.has_company(self.info):
            self.screen.say(CALL_OFF, DIM)
        self.show_log(RECENT_LINES)
        self._tell_of_lost_seat()

    def advance(self, update: Update, *, own: bool) -> None:
        """Take the next update, which the viewer's `own` command made or not, and tell what happened."""
        was_taken_over, was_in_window, self.update = self.taken_over, self._in_window, update
        told = self._sentences(update)
        self.log += told
        self._others_moved |= update.reset or (bool(told) and not own)
        for sentence in told:
            self.screen.say(f"  {sentence}")
        lapsed = [event.timed_out.seat for event in update.match_events if event.HasField("timed_out")]
        if was_in_window and self.seat in lapsed and self.playing and not was_taken_over:
            self.screen.say("Your chance to step in has passed.", ALERT)
        if not was_taken_over:
            self._tell_of_lost_seat()

    def notice(self, notice: engine_pb2.Notice, spectator: str) -> None:
        """Tell of chat, its removal or presence. `spectator` names a speaker who has no seat."""
        if notice.HasField("chat"):
            speaker = self.names[notice.chat.seat] if notice.chat.HasField("seat") else spectator
            label = "chat" if notice.chat.HasField("seat") else "spectator"
            self.screen.say(f"[{label}] {speaker}: {notice.chat.text}", CHAT)
            self._speakers.put(notice.chat.id, speaker)
        elif notice.removed_chat_id in self._speakers:
            self.screen.say(f"[chat] A message from {self._speakers.pop(notice.removed_chat_id)} was removed.", DIM)
        elif notice.HasField("presence"):
            now, before = set(notice.presence.seats), self._connected
            for seat in sorted((now ^ before) - {self.seat}) if before is not None else ():
                self.screen.say(f"{self.names[seat]} {'is here' if seat in now else 'has gone'}.", DIM)
            self._connected = now

    def present(self) -> None:
        """Once the news is told, print the question if it is new, under the board unless that is still in sight."""
        (required, optional), menu = self.decisions, self.menus.latest
        if required is None:
            if menu.required is not None or menu.answered:
                self.menus.add(Menu(optional=menu.optional))
            onlooker = not self.playing or self.taken_over
            since_board = self.screen.lines - self._board_line - len(self._board)
            if not self._board or (onlooker and since_board >= _SPECTATORS_LINES_BETWEEN_BOARDS):
                self.show_board()
        elif menu.answered or menu.required is None or menu.required.id != required.id:
            needed = self.screen.lines - self._board_line + min(len(required.options), 12) + 4
            changed = self._render() != self._board
            if not self._board or (changed and self._others_moved) or needed > max(self.screen.height, 60):
                self.show_board()
            self.show_options(whole=self._in_window)
        if optional is not None and same_options(optional, self.menus.latest.optional):
            self.menus.latest.optional = optional  # The numbers on the screen mean the same, under a new id.

    def alert(self) -> None:
        """Tell of a walkover or a take-over that has become possible. Time alone can do that, with no update."""
        told, self._alerts = self._alerts, self.ways_out.alerts() if self.playing else []
        for sentence in self._alerts:
            if sentence not in told:
                self.screen.say(sentence, ALERT)

    def show_board(self) -> None:
        """Print the board."""
        self._board, self._board_line, self._others_moved = self._render(), self.screen.lines, False
        self.screen.show(["-" * self.screen.width], DIM)
        self.screen.show(self._board)
        self.screen.show(["-" * self.screen.width], DIM)

    def show_options(self, *, whole: bool = True) -> None:
        """Print the question. What may be done at any time is only counted, unless the `whole` is wanted."""
        required, optional = self.decisions
        if whole:
            self._listed = optional
        menu = self.menus.add(Menu(required, optional if same_options(optional, self._listed) else None))
        if required is None:
            self.screen.say(self.status(), BOLD)
        else:
            left = self._time_left(self.seat)
            self.screen.say(
                wording.with_names(required.prompt, self.names) + (f" ({left} left)" if left else ""), ALERT
            )
            self.screen.columns(numbered(required, 1, self.names))
        if optional is not None and whole:
            self.screen.say(wording.with_names(optional.prompt, self.names), BOLD)
            self.screen.columns(numbered(optional, menu.first_optional, self.names))
        elif optional is not None:
            self.screen.say(f"      `options` has more: {wording.with_names(in_brief(optional), self.names)}.", DIM)

    def show_hint(self, hint: engine_pb2.Hint | None) -> None:
        """Print the option that a hint names, with the number that chooses it."""
        optional = self.decisions[1]
        if hint and optional and hint.decision_id == optional.id and self.menus.latest.optional is None:
            self.show_options()
        menu = self.menus.latest
        number = menu.number_of(hint.decision_id, hint.option_index) if hint else None
        if number is None or (pick := menu.pick(number)) is None:
            self.screen.say("The match has moved on, so there is no hint for that question.", ALERT)
            return
        label = wording.with_names(pick.decision.options[pick.option].label, self.names)
        self.screen.say(f"An AI would choose {number}: {label}", BOLD)
        if hint and hint.reason:
            self.screen.say(wording.with_names(hint.reason, self.names))

    def show_log(self, count: int) -> None:
        """Print the end of the log."""
        for sentence in self.log[-count:]:
            self.screen.say(f"  {sentence}")

    def show_seats(self) -> None:
        """Print who plays each seat, and their clocks."""
        for seat, (name, status) in enumerate(zip(self.names, self.update.seats, strict=True)):
            absent = self._connected is not None and seat not in self._connected
            notes = [
                "you" if seat == self.seat else "" if status.bot_level else "away" if absent else "here",
                wording.OCCUPANCY.get(status.occupancy, ""),
                status.bot_level and f"{status.bot_level} AI",
                f"bank {wording.duration(status.bank.ToMilliseconds() / 1000)}" if status.HasField("bank") else "",
                f"out of time {status.strikes} of {self.info.clock.max_strikes} times" if status.strikes else "",
                f"{left} left" if (left := self._time_left(seat)) else "",
            ]
            self.screen.say(f"  {seat}  {set_cell_size(name, wording.NAME_WIDTH)}  {', '.join(filter(None, notes))}")

    def show_result(self) -> None:
        """Print the last board, and how the match ended."""
        self.show_board()
        self.screen.show(wording.result_lines(self.title, self.update.result, self.names), BOLD)

    def status(self) -> str:
        """Return one line on who is awaited. The keyboard's thread calls it, so it reads one update only."""
        update = self.update
        if update.status != match_pb2.MATCH_STATUS_RUNNING:
            return "The match is paused." if update.status == match_pb2.MATCH_STATUS_PAUSED else "The match is over."
        ways_out = WaysOut(self.info, self.names, update, time.time()) if self.playing else None
        awaited = [
            ("you" if item.seat == self.seat and not self.taken_over else self.names[item.seat])
            + (f" ({left})" if (left := (ways_out and ways_out.in_brief(item)) or self._time_left(item.seat)) else "")
            for item in update.awaited
        ]
        return f"Waiting for {', '.join(awaited)}." if awaited else "Waiting."

    @property
    def _in_window(self) -> bool:
        return any(item.window for item in self.update.awaited if item.seat == self.seat)

    def _time_left(self, seat: int | None) -> str:
        update = self.update
        for item in update.awaited:
            if item.seat == seat and item.HasField("deadline") and not update.seats[item.seat].bot_level:
                left = item.deadline.ToMilliseconds() / 1000 - time.time()
                if left < _DAY_SECONDS or self.info.clock.HasField("allowance"):
                    return wording.duration(left)
        return ""

    def _tell_of_lost_seat(self) -> None:
        if self.playing and self.update.seats[self.update.seat].occupancy == match_pb2.OCCUPANCY_TIMED_OUT:
            self.screen.say("An AI is playing your seat. Type `reclaim` to take it back.", ALERT)

    def _sentences(self, update: Update) -> list[str]:
        told = wording.sentences(self.title, update.match_events, wording.events_of(self.title, update), self.names)
        # A title that was built against release 0.1.0 lacks the field.
        if hasattr(update, "auto_answered_seat") and update.HasField("auto_answered_seat"):
            return ["A question is answered for you.", *told] if update.auto_answered_seat == self.seat else told
        return told

    def _render(self) -> list[str]:
        return wording.board(self.title, self.title.wire.views.from_message(self.update.view), self.names)
