"""Records a title's stored matches for the tests, as this release writes them. It never replaces what is there."""

import argparse
import json
import lzma
import sys
from functools import partial
from pathlib import Path
from random import Random

from google.protobuf import json_format

from tablestream.ai.levels import make_bot
from tablestream.api.store.v1.match_log_pb2 import MatchArchive
from tablestream.api.v1.match_pb2 import MatchInfo
from tablestream.engine.domain.state import RECORD_FORMAT
from tablestream.engine.exports.files import typed_export
from tablestream.engine.exports.offline import OfflineMatch
from tablestream.engine.storage.packing import ARCHIVE_FORMAT
from tablestream.rules import Action, redact
from tablestream.rules.chance import seed_from_text
from tablestream.rules.codec import snake_case
from tablestream.rules.registry import load_title
from tablestream.rules.title import Title

TESTS = Path(__file__).resolve().parent.parent / "tests" / "titles"
START_MS = 1_798_000_000_000
CLOCK = {"allowance": {"seconds": 60}, "bank": {"seconds": 600}}


def play(title: Title, number: int) -> tuple[OfflineMatch, dict[str, int]]:
    """Play a match. Return it, and for each kind of frame and event a version at which it stands or has happened."""
    rng = Random(number)
    seats = rng.choice(title.traits.seat_counts)
    options = {
        o.name: rng.choice([c for c in o.choices if o.min_seats.get(c, 0) <= seats]) for o in title.traits.options
    }
    people = [{"player_id": f"player{seat}"} for seat in range(seats)]
    info = MatchInfo(
        id=f"fixture-{number}", seats=people, options=options, clock=CLOCK, rules_version=title.rules_version
    )
    match = OfflineMatch(title, info, seed_from_text(f"fixture {number}"), START_MS)
    # Good play gets far into a game, and whims reach its corners.
    bot, whim, events, found = make_bot("greedy", title), rng.choice([0.02, 0.1, 0.5, 1, 1, 1, 1, 1]), [], {}
    while True:
        game, version = match.state.game, match.state.version
        events += match.state.events
        for event in match.state.events:
            found.setdefault(f"event {snake_case(type(event).__name__)}", version)
        for frame in game.agenda:
            found.setdefault(
                f"{'top' if frame is game.agenda[-1] else 'frame'} {snake_case(type(frame).__name__)}", version
            )
        if game.over:
            return match, found
        seat = rng.choice(game.required()).seat
        decisions = game.decisions(seat)
        action: Action = rng.choice(rng.choice(decisions).options)
        if rng.random() > whim:
            action = bot.choose(
                decisions, partial(game.knowledge, seat, [redact(event, seat) for event in events]), rng
            )
        match.now += rng.randrange(500, 9000)
        match.play([(seat, action)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("title")
    parser.add_argument("--games", type=int, default=150, help="how many to choose from")
    arguments = parser.parse_args()
    title = load_title(arguments.title)
    folder = TESTS / title.id / "fixtures" / f"format-{RECORD_FORMAT}-rules-{title.rules_version}"
    if folder.exists():
        sys.exit(f"{folder} exists. Every later release must open it, so it stays as it is.")
    folder.mkdir(parents=True)
    played = [play(title, number) for number in range(arguments.games)]
    wanted, stops = {kind for _, found in played for kind in found}, []
    while wanted:
        match, found = max(played, key=lambda each: len(wanted & each[1].keys()))
        archive = MatchArchive(format_version=ARCHIVE_FORMAT, records=[entry.record for entry in match.entries])
        export = json_format.MessageToJson(typed_export(title, match.export()), indent=None)
        (folder / f"{match.state.id}.log.xz").write_bytes(lzma.compress(archive.SerializeToString()))
        (folder / f"{match.state.id}.json.xz").write_bytes(lzma.compress(export.encode()))
        for kind in sorted(wanted & found.keys()):
            if not kind.startswith("event"):
                stops.append({"frame": kind.split()[1], "match": match.state.id, "version": found[kind]})
        wanted -= found.keys()
    (folder / "stops.json").write_text(json.dumps(stops, indent=1) + "\n", "utf-8")
    frames = title.wire.message("Entry").DESCRIPTOR.fields_by_name["agenda"].message_type.fields_by_name
    print("Frames that no game reached:", ", ".join(sorted(set(frames) - {stop["frame"] for stop in stops})) or "none")


if __name__ == "__main__":
    main()
