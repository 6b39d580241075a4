"""Recreates the states and indexes of one kind from its streams, while the service runs or not."""

from collections import defaultdict

from tablestream.infra.errors import check_format
from tablestream.infra.eventlog.conflicts import ConflictRetry
from tablestream.infra.eventlog.streams import FIELD, read_after
from tablestream.matchmaking.errors import MatchmakingReason
from tablestream.matchmaking.storage import keys
from tablestream.matchmaking.storage.commit import Commit
from tablestream.matchmaking.storage.journal import Journal
from tablestream.matchmaking.storage.kind import FORMAT, E, S


async def rebuild_kind(journal: Journal[S, E]) -> int:
    """Rebuild one entity at a time, so that readers never meet an empty index. Return how many there are."""
    redis = journal.store.redis
    listed_in: defaultdict[str, set[str]] = defaultdict(set)
    async for key in redis.scan_iter(match=journal.keys.index(("*",)), count=1000):
        async for identifier, _ in redis.zscan_iter(key, count=1000):
            listed_in[identifier.decode()].add(key.decode())
    identifiers = set(listed_in)
    async for identifier, _ in redis.hscan_iter(journal.keys.states(), count=1000):
        identifiers.add(identifier.decode())
    async for key in redis.scan_iter(match=journal.keys.events("*"), count=1000):
        identifiers.add(key.decode().rpartition(":")[2])
    return sum([await _mend(journal, identifier, listed_in[identifier]) for identifier in sorted(identifiers)])


async def _mend(journal: Journal[S, E], identifier: str, listed_in: set[str]) -> bool:
    """Rebuild one entity's state and index entries, and return whether it exists."""
    kind, stream = journal.kind, journal.keys.events(identifier)
    retry = ConflictRetry(MatchmakingReason.CONTENDED)
    while True:
        entries = await read_after(journal.store, stream, 0, confirmed=False)
        events = [kind.event.FromString(fields[FIELD]) for _, fields in entries]
        for event in events:
            check_format(f"An event of the {kind.name} {identifier}", event.stamp.format_version, FORMAT)
        state = kind.fold(kind.blank(identifier), events)
        commit = Commit(journal.store)
        commit.expect_version(stream, len(events))
        if events:
            commit.add("HSET", journal.keys.states(), identifier, state.SerializeToString(deterministic=True))
            commit.shrink(stream)
        else:
            commit.add("HDEL", journal.keys.states(), identifier)
        scores = kind.scores(state)
        for key in listed_in - {journal.keys.index(index) for index in scores}:
            commit.add("ZREM", key, identifier)
        for index, score in scores.items():
            # Keep a due time that a lease, or a read of a ticket, has postponed.
            commit.add("ZADD", journal.keys.index(index), *(["GT"] if index == keys.DUE else []), score, identifier)
        if await commit.run():
            return bool(events)
        await retry.pause()
