"""What a review takes from a match's export: an id for itself, and a copy for a worker."""

import hashlib

from tablestream.api.envelope.v1.envelope_pb2 import Entry, MatchExport
from tablestream.api.v1.match_pb2 import MatchInfo, MatchSeat
from tablestream.infra.load.long_work import sliced_map

_METHOD = b"1"
"""Raise it when the same match would get a very different review, so that those kept are passed over."""
_SOMEBODY = "player"


def review_id(export: MatchExport) -> str:
    """Return the id of a match's review. It has the time of the end, since after a restore a match can end again."""
    match, ended = export.match, export.result.end_time.SerializeToString()
    parts = [_METHOD, match.title.encode(), match.id.encode(), match.seed_hash, ended]
    return hashlib.blake2b(b" ".join(parts), digest_size=16).hexdigest()


async def for_worker(export: MatchExport) -> MatchExport:
    """Return only what a review needs: neither the seed, nor any id of a player, an app or a table."""
    match = export.match
    seats = [MatchSeat(bot_level=seat.bot_level) for seat in match.seats]
    info = MatchInfo(title=match.title, seats=seats, options=match.options, rules_version=match.rules_version)
    return MatchExport(match=info, entries=await sliced_map(_anonymous, export.entries))


def _anonymous(entry: Entry) -> Entry:
    told = [event for event in entry.match_events if event.WhichOneof("kind") in ("move_undone", "timed_out")]
    action = entry.action if entry.HasField("action") else None
    copy = Entry(version=entry.version, action=action, events=entry.events, agenda=entry.agenda, match_events=told)
    if action is not None:
        copy.actor.CopyFrom(entry.actor)
        copy.actor.player_id, copy.actor.app_id = entry.actor.player_id and _SOMEBODY, ""
    return copy
