"""Collects the servers' side of the evidence, once play is over. It reads Redis with a client of its own."""

import asyncio
import lzma
from contextlib import suppress

import redis

from tablestream.api.store.v1.match_log_pb2 import MatchArchive, MatchRecord
from tablestream.api.store.v1.scoring_pb2 import LedgerEntry
from tablestream.api.v1.scoring_pb2 import BatchGetRatingsRequest
from tablestream.api.v1.tournaments_pb2 import GetRoundRequest, GetStandingsRequest
from tablestream.client import ApiError
from tablestream.scoring.storage.rebuild import rebuild as rebuild_scoring
from tablestream.tournaments.service import rebuild as rebuild_tournaments
from tests.chaos.evidence import SOURCES
from tests.chaos.plan import TITLES

_ANSWER_SECONDS = 30


async def gather(rig, play, evidence):
    """Fill in `evidence`. What a server refuses to give is left out, for the checker to miss."""
    await asyncio.to_thread(_read_streams, rig, evidence)
    for part in rig.parts:
        if part.gather:
            await part.gather(rig, evidence)
    for match_id, log in evidence.logs.items():
        title = log[0][1].entry.match_events[0].match_created.match.title
        with suppress(ApiError):
            evidence.exports[match_id] = await play.players[0].match(title, match_id).export()
    for number in range(1, rig.plan.rounds + 1):
        with suppress(ApiError):
            request = GetRoundRequest(tournament_id=play.tournament_id, round=number, page_size=200)
            evidence.tournament_tables += (await play.operator.tournaments.GetRound(request)).tables
    *live, rebuilt = SOURCES
    for number, source in enumerate(live):
        ports = {name: rig.processes[name][number].link.port for name in ("matchmaking", "scoring")}
        await _ask(rig, play, evidence, source, ports)

    await rebuild_scoring(rig.store)
    await rebuild_tournaments(rig.store)
    fresh = await rig.stack.replica("matchmaking", "scoring")  # It has nothing in memory.
    await _ask(rig, play, evidence, rebuilt, {"matchmaking": fresh.port, "scoring": fresh.port})
    await fresh.stop()


async def _ask(rig, play, evidence, source, ports):
    addresses = {name: f"127.0.0.1:{port}" for name, port in ports.items()}
    client = rig.client(service_addresses=addresses, timeout=_ANSWER_SECONDS)
    player_ids = {player.player_id for player in play.players} | set(play.records.notes["banned"])
    with suppress(ApiError):
        request = BatchGetRatingsRequest(title=TITLES[0], player_ids=sorted(player_ids))
        rated = (await client.scoring.BatchGetRatings(request)).players
        evidence.ratings[source] = {(TITLES[0], player.player_id): player.rating for player in rated}
    with suppress(ApiError):
        request = GetStandingsRequest(tournament_id=play.tournament_id, page_size=200)
        evidence.standings[source] = await client.tournaments.GetStandings(request)


def _read_streams(rig, evidence):
    prefix = rig.stack.settings["key_prefix"]
    with (redis.RedisCluster if rig.clustered else redis.Redis).from_url(rig.redis.url, socket_timeout=60) as client:
        for key in set(client.scan_iter(match=f"{prefix}:*:engine:*:log:*", count=1000)):
            match_id, entries = key.decode().rpartition(":")[2], client.xrange(key)
            if digest := entries[0][1].get(b"a"):
                evidence.pointers[match_id] = digest
            elif archive := entries[0][1].get(b"z"):
                records = evidence.archives[match_id] = list(MatchArchive.FromString(lzma.decompress(archive)).records)
                evidence.logs[match_id] = [(f"{version}-0", record) for version, record in enumerate(records, 1)]
            else:
                evidence.logs[match_id] = [(at.decode(), MatchRecord.FromString(each[b"e"])) for at, each in entries]
        ledger = client.xrange(f"{prefix}:{{scoring}}:ledger")
        evidence.ledger = [LedgerEntry.FromString(fields[b"e"]) for _, fields in ledger]
