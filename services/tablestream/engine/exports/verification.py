"""Checks an export by playing its commands again from its seed."""

from dataclasses import dataclass

from google.protobuf.message import DecodeError

from tablestream.api.envelope.v1.envelope_pb2 import Entry, MatchExport
from tablestream.api.v1 import match_pb2
from tablestream.engine.domain.pending import can_be_undone
from tablestream.engine.exports.files import EXPORT_FORMAT
from tablestream.errors import PlainError
from tablestream.infra.errors import check_format
from tablestream.infra.match_setup import rules_version_needed
from tablestream.infra.result_policy import verdict
from tablestream.rules import Asking, BadSetup, Event, Game, Seat, SeededChance
from tablestream.rules.chance import SEED_BYTES, seed_hash
from tablestream.rules.title import Title


class Unverified(PlainError):
    """An export doesn't check out, from some version on."""

    def __init__(self, version: int, message: str) -> None:
        super().__init__(message)
        self.version = version


class Falsified(Unverified):
    """The export contradicts its own seed, or the rules that it names."""

    def __init__(self, version: int, problem: str) -> None:
        super().__init__(version, f"Version {version} is wrong: {problem}.")


class OtherRules(Unverified):
    """The match was played under a version of the rules that this release lacks, and ours play it differently."""

    def __init__(self, version: int, theirs: int, ours: int) -> None:
        super().__init__(
            version,
            f"Version {version} can't be checked here: it was played under version {theirs} of the rules, and this "
            f"Tablestream has version {ours}. Verify it with the release that hosted it.",
        )


class _Mismatch(Exception):
    """Replaying a version gave something other than what the export holds."""


@dataclass(frozen=True)
class Verified:
    """A summary of an export that passed verification."""

    versions: int
    moves: int
    random_numbers: int


def verify(title: Title, export: MatchExport) -> Verified:
    """Raise `Unverified`, naming the first version that is wrong, unless the export checks out."""
    check_format("This export", export.format_version, EXPORT_FORMAT)
    match, entries = export.match, export.entries
    if not entries or [event.match_created.match for event in entries[0].match_events] != [match]:
        raise Falsified(1, "it doesn't create the match that the export describes")
    if len(export.seed) != SEED_BYTES or seed_hash(match.id, export.seed) != match.seed_hash:
        raise Falsified(1, "the seed doesn't fit the hash that was published at the start")
    try:
        replay = _Replay(title, export)
    except BadSetup as error:
        raise Falsified(1, f"its set-up is impossible ({str(error).rstrip('.')})") from None
    for version, entry in enumerate(entries, 1):
        if entry.version != version:
            raise Falsified(version, f"in its place stands version {entry.version}")
        try:
            replay.step(entry)
        except Exception as error:
            # A fork's start is taken as given, and a false one can break the rules in any way, at any later move.
            if not (isinstance(error, _Mismatch | ValueError | DecodeError) or match.HasField("fork")):
                raise
            if entry.rules_version > 0 and entry.rules_version not in (
                title.rules_version,
                *title.older_rules_versions,
            ):
                raise OtherRules(version, entry.rules_version, title.rules_version) from None
            raise Falsified(version, str(error) if isinstance(error, _Mismatch) else "it can't be read") from None
    if replay.result is None:
        raise Falsified(len(entries) + 1, "it is missing, and the match isn't over without it")
    if replay.result != export.result:
        raise Falsified(replay.ended_at, "the export's result isn't the one with which the match ended")
    return Verified(len(entries), replay.moves, sum(replay.positions().values()))


class _Replay:
    def __init__(self, title: Title, export: MatchExport) -> None:
        self._wire = title.wire
        self._export = export
        self._match = export.match
        setup = title.setup_of(self._match)
        if title.rules_version_for(setup) < rules_version_needed(title.traits, setup.options):
            raise BadSetup("One of its options is newer than its rules.")
        self._game: Game = title.game(setup, SeededChance(export.seed))
        self._cooperative = title.traits.cooperative
        self._scores_at_relief: tuple[int, ...] = ()
        self._undo: list[tuple[int, int, Game]] = []
        self._auto_answers = [tuple(self._match.default_auto_answers)] * len(self._match.seats)
        self.result: match_pb2.MatchResult | None = None
        self.ended_at = self.moves = 0

    def positions(self) -> dict[str, int]:
        assert isinstance(self._game.chance, SeededChance)
        return dict(self._game.chance.positions)

    def step(self, entry: Entry) -> None:
        drawn = self.positions()
        claimed = [self._wire.events.decode(event) for event in entry.events]
        if entry.version == 1:
            events = self._forked(entry, claimed) if self._match.HasField("fork") else self._game.start()
        else:
            events = self._move(entry, drawn) if entry.HasField("action") else []
        if events != claimed:
            pairs = zip([*events, None], [*claimed, None], strict=False)
            due, found = next((ours, theirs) for ours, theirs in pairs if ours != theirs)
            raise _Mismatch(f"the rules and the seed give {_brief(due)}, but it has {_brief(found)}")
        for event in entry.match_events:
            if event.HasField("preferences_changed"):
                asking = list(self._game.asking)
                asking[self._seat(event.preferences_changed.seat)] = Asking(event.preferences_changed.asking)
                self._game.asking = tuple(asking)
                self._auto_answers[event.preferences_changed.seat] = tuple(event.preferences_changed.auto_answers)
            elif event.HasField("move_undone"):
                self._take_back(event.move_undone.seat, event.move_undone.to_version)
            elif event.occupancy_changed.occupancy == match_pb2.OCCUPANCY_RELIEVED and self._cooperative:
                self._scores_at_relief = self._game.outcome().scores
            elif event.HasField("match_ended"):
                self._end(event.match_ended.result, entry.version)
        if [self._wire.frames.decode(frame) for frame in entry.agenda] != self._game.agenda:
            raise _Mismatch("its agenda isn't what the rules have to do next")
        if drawn | {stream.purpose: stream.position for stream in entry.streams} != self.positions():
            raise _Mismatch("it doesn't draw the random numbers that the rules do")
        if self._game.over and self.result is None:
            raise _Mismatch("the game ends there, but the match doesn't")

    def _forked(self, entry: Entry, events: list[Event]) -> list[Event]:
        """Set up a fork's starting position. It comes from another match, so its events are taken as given."""
        game = self._game
        game.chance = SeededChance(self._export.seed, {stream.purpose: stream.position for stream in entry.streams})
        try:
            for event in events:
                game.apply(event)
            game.agenda = [self._wire.frames.decode(frame) for frame in entry.agenda]
            game.check()
        except Exception:
            raise _Mismatch("the position that it was forked at is impossible") from None
        return events

    def _move(self, entry: Entry, drawn: dict[str, int]) -> list[Event]:
        game, seat, action = self._game, self._seat(entry.actor.seat), self._wire.actions.decode(entry.action)
        offered = game.decisions(seat) if self.result is None else []
        if not any(action in decision.options for decision in offered):
            raise _Mismatch(f"seat {seat} wasn't offered {_brief(action)}")
        timed_out = entry.control.HasField("expire") or any(event.HasField("timed_out") for event in entry.match_events)
        if timed_out and (seat, action) not in [
            (asked.seat, asked.options[asked.default]) for asked in game.required()
        ]:
            raise _Mismatch("a timeout made another move than the default")
        if entry.actor.automatic and action not in [
            game.auto_answer(asked, self._auto_answers[seat]) for asked in game.required() if asked.seat == seat
        ]:
            raise _Mismatch(f"none of seat {seat}'s auto-answers gives {_brief(action)}")
        if entry.actor.player_id not in ("", self._match.seats[seat].player_id):
            raise _Mismatch(f"the player who moved doesn't sit in seat {seat}")
        before = game.copy() if self._match.undo_allowed and not timed_out else None
        events = game.act(seat, action)
        self.moves += 1
        if before is None or drawn != self.positions() or not can_be_undone(before, seat, events, game):
            self._undo.clear()
        elif not entry.actor.automatic:  # An auto-answer goes back with the move before it.
            self._undo.append((seat, entry.version - 1, before))
        return events

    def _take_back(self, seat: int, version: int) -> None:
        if not self._undo or self._undo[-1][:2] != (seat, version):
            raise _Mismatch("it takes back a move that couldn't be")
        earlier = self._undo.pop()[2]
        earlier.asking, self._game = self._game.asking, earlier

    def _end(self, result: match_pb2.MatchResult, version: int) -> None:
        outcome, walkover = self._game.outcome(), result.end_reason == match_pb2.END_REASON_WALKOVER
        early = walkover or result.end_reason == match_pb2.END_REASON_ABORTED
        if self.result is not None or early == self._game.over:
            raise _Mismatch("the match ends where the game doesn't")
        early_winners = tuple(result.counted_winners) if walkover else ()
        due = (outcome.scores, outcome.places, *((early_winners, "") if early else (outcome.winners, outcome.name)))
        if (tuple(result.scores), tuple(result.places), tuple(result.winners), result.outcome) != due:
            raise _Mismatch(f"its result doesn't add up: the scores are {list(outcome.scores)}")
        if result.counted_places or result.counted_winners or result.counted_scores:
            self._check_counted(result)
        self.result, self.ended_at = result, version

    def _check_counted(self, result: match_pb2.MatchResult) -> None:
        if len(result.endings) != len(result.places):
            raise _Mismatch("its result doesn't say how each seat ended")
        due = *verdict(result, cooperative=self._cooperative), self._scores_at_relief or result.scores
        given = result.counted_places, result.counted_winners, result.counted_scores
        if any(list(ours) != theirs for ours, theirs in zip(due, given, strict=True)):
            raise _Mismatch("the places, winners and scores that count don't follow from its result")

    def _seat(self, seat: int) -> Seat:
        if not 0 <= seat < len(self._match.seats):
            raise _Mismatch(f"there is no seat {seat}")
        return Seat(seat)


def _brief(value: object) -> str:
    text = "nothing more" if value is None else repr(value)
    return text if len(text) <= 200 else f"{text[:200]}…"
