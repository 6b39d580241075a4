"""`tablestream simulate --find`: looks for a game in which something happens, and exports it, ready to fork."""

import difflib
import json
import re
import time
from collections.abc import Callable, Iterator
from enum import IntEnum
from pathlib import Path
from typing import Any

import msgspec
from google.protobuf.descriptor import Descriptor

from tablestream.ai.arena import Contest
from tablestream.api.v1.match_pb2 import MatchInfo, MatchSeat
from tablestream.engine.exports.files import typed_export, write_export
from tablestream.engine.exports.offline import OfflineMatch
from tablestream.errors import PlainError
from tablestream.rules import Event, Value, redact
from tablestream.rules.codec import snake_case
from tablestream.rules.registry import load_title
from tablestream.rules.title import Title


def find(contest: Contest, games: int, wanted: str, folder: Path | None, *, as_json: bool) -> None:
    """Play up to `games` games, and report the first in which the `wanted` names stand in one event."""
    title = load_title(contest.title_id)
    happens = _matcher(title, wanted)
    for number in range(games):
        played = contest.play(number)
        if not any(map(happens, played.events)):
            continue
        seats = [
            MatchSeat(bot_level=level) for _, level in sorted(zip(contest.seats(number), contest.levels, strict=True))
        ]
        info = MatchInfo(id=f"simulated-{played.seed.hex()[:12]}", seats=seats, options=contest.setup.options)
        match = OfflineMatch(title, info, played.seed, int(time.time() * 1000))
        match.play(played.moves)
        export, read = match.export(), match.state.encoding.read_event
        version, event = next(
            (e.version, read(data)) for e in export.entries for data in e.events if happens(read(data))
        )
        path = None if folder is None else write_export(typed_export(title, export), folder)
        fork_at = max(1, version - 1)
        if as_json:
            found = {"seed": contest.seed, "game": number + 1, "version": version, "fork_at": fork_at}
            print(json.dumps({"title": title.id, **found, "export": path and str(path)}))
            return
        sentence = title.text.narrate(event, [f"Seat {seat}" for seat in range(len(seats))]) or repr(event)
        print(f"Seed {contest.seed}, game {number + 1}, version {version}: {sentence}")
        if path is None:
            print("Add --export DIR to save the match.")
        else:
            print(f"Play on from just before it: tablestream play {title.id} --fork {path} --at {fork_at} --keep-seed")
        return
    raise PlainError(f"That didn't happen in {games:,} games. Try more --games, or other --bots.")


def _matcher(title: Title, wanted: str) -> Callable[[Event], bool]:
    names = {re.sub(r"[\s-]+", "_", name.strip().lower()) for name in wanted.split(",")}
    update: Any = title.wire.message("Update").DESCRIPTOR
    known = set(_known_names(update.fields_by_name["events"].message_type, top=True))
    for name in sorted(names - known):
        close = [other for other in sorted(known) if name and name in other] or difflib.get_close_matches(name, known)
        raise PlainError(f"{title.name} has no event or card {name[:40]!r}. Try: {', '.join(close or sorted(known))}.")
    # Only what is public counts: a shuffle names every card.
    return lambda event: names <= {snake_case(type(event).__name__), *_names_in(redact(event, None))}


def _known_names(message: Descriptor, *, top: bool = False) -> Iterator[str]:
    for field in message.fields:
        if top:
            yield field.name
        if field.enum_type is not None:
            prefix = f"{snake_case(field.enum_type.name)}_"
            yield from (value.name.lower().removeprefix(prefix) for value in field.enum_type.values if value.number)
        elif field.message_type is not None:
            yield from _known_names(field.message_type)


def _names_in(value: object) -> Iterator[str]:
    if isinstance(value, IntEnum):
        yield value.name.lower()
    elif isinstance(value, Value | tuple):
        for part in msgspec.structs.astuple(value) if isinstance(value, Value) else value:
            yield from _names_in(part)
