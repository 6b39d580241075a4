"""Turns the flags of `tablestream play` into a request for a table, checked before anything is started."""

from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from google.protobuf.duration_pb2 import Duration

from tablestream.api.v1 import engine_pb2, match_pb2, tables_pb2
from tablestream.cli.options import usual_players
from tablestream.cli.terminal.keyboard import interactive
from tablestream.cli.terminal.seating import find_match, is_file
from tablestream.client import Client
from tablestream.engine.exports.files import read_export, untyped_export
from tablestream.errors import PlainError
from tablestream.rules.registry import load_title, title_ids

_PACE_SECONDS = 0.2
# Somebody who plays alone keeps nobody waiting, so a chance to step in need not lapse.
_LONE_WINDOW = Duration(seconds=7 * 86_400)


@dataclass(frozen=True)
class TableFlags:
    """What was asked for. None: the flag wasn't given."""

    title: str | None
    bots: int | None
    players: int | None
    levels: str | None
    options: dict[str, str]
    seat: int | None
    seed: str | None
    clock: float | None
    bank: float | None
    pace: float | None
    undo: bool | None
    private: bool
    fork: str | None
    at: int | None
    keep_seed: bool

    def request(self, client: Client | None) -> tables_pb2.CreateTableRequest:
        """Return the request. A `client` is needed only to fork a match of the server's."""
        origin, fork = self._fork(client)
        title_id = origin.title if origin else self.title
        if title_id is None:
            raise PlainError(f"Name the title to play: {', '.join(title_ids())}.")
        if self.title not in (None, title_id):
            raise PlainError(f"{self.fork} is a match of {title_id}, not of {self.title}.")
        traits = load_title(title_id).traits
        usual = len(origin.seats) if origin else usual_players(traits.seat_counts)
        seats = self.players or (usual if origin or self.bots is None else self.bots + 1)
        bots = self.bots if self.bots is not None else 0 if self.players else seats - 1
        if origin and (seats != usual or self.options or self.seed):
            raise PlainError(f"A fork keeps its match's {usual} seats and its options, and takes no --seed.")
        traits.setup(seats, self.options)
        if bots >= seats:
            raise PlainError(f"{bots} AI seats of {seats} leave none for you.")
        if (self.seat or 0) >= seats:
            raise PlainError(f"The seats are 0 to {seats - 1}, so --seat can't be {self.seat}.")
        if self.bank is not None and self.clock is None:
            raise PlainError("--bank needs --clock.")
        levels = [level.strip() for level in self.levels.split(",")] if self.levels else []
        if len(levels) not in (0, 1, bots):
            raise PlainError(f"Give --level one level, or one for each of the {bots} AI seats.")
        alone = bots == seats - 1
        return tables_pb2.CreateTableRequest(
            title=title_id,
            seat_count=seats,
            bot_count=bots,
            bot_levels=levels,
            options=self.options,
            seed=self.seed or "",
            clock=match_pb2.Clock(
                allowance=_duration(self.clock),
                bank=_duration(self.bank),
                window=_LONE_WINDOW if alone and self.clock is None else None,
            ),
            bot_pace=_duration(_PACE_SECONDS * interactive() if self.pace is None else self.pace),
            undo_allowed=alone if self.undo is None else self.undo,
            invite_only=self.private,
            fork=fork,
        )

    def _fork(self, client: Client | None) -> tuple[match_pb2.MatchInfo | None, engine_pb2.Fork | None]:
        if (self.fork is None) != (self.at is None) or (self.keep_seed and self.fork is None):
            raise PlainError("--fork and --at go together, and --keep-seed needs them.")
        if self.fork is None:
            return None, None
        fork = engine_pb2.Fork(version=self.at or 0, keep_seed=self.keep_seed)
        if is_file(self.fork) or client is None:
            export = untyped_export(read_export(Path(self.fork))[1])
            fork.export = export.SerializeToString()
            return export.match, fork
        fork.match_id = self.fork
        return find_match(client, self.fork).get().match, fork


def _duration(seconds: float | None) -> Duration | None:
    if seconds is None:
        return None
    duration = Duration()
    duration.FromTimedelta(timedelta(seconds=seconds))
    return duration
