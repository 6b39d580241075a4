"""Measures how scoring's costs grow with its ledger, on the embedded Redis with an fsync for every write."""

import argparse
import asyncio
import random
import secrets
import statistics
import tempfile
import time
from pathlib import Path

import grpc
import uvloop

from tablestream.api.v1 import scoring_pb2, scoring_pb2_grpc
from tablestream.api.v1.match_pb2 import END_REASON_COMPLETED, OCCUPANCY_PLAYER, FinishedMatch
from tablestream.infra.eventlog.streams import FIELD
from tablestream.infra.redis import published
from tablestream.infra.rpc.server import free_port
from tablestream.rules.registry import load_title, title_ids
from tablestream.runtime.bootstrap import run_services
from tablestream.runtime.embedded.redis_server import EmbeddedRedis
from tablestream.runtime.operator import operator_token
from tablestream.scoring.storage import keys
from tablestream.scoring.storage.ledger import Ledger
from tablestream.scoring.storage.rebuild import rebuild

HOST = "127.0.0.1"
SAMPLE = 1000
MATCHES_A_PLAYER = 20


class Bench:
    """One scoring service, and an engine's side of its outboxes."""

    def __init__(self, running, channel):
        self.store, self.stub = running.platform.store, scoring_pb2_grpc.ScoringServiceStub(channel)
        self.headers = running.platform.peers.headers()
        self.title = next(title.id for title in map(load_title, title_ids()) if not title.traits.cooperative)
        self.operator = [("authorization", f"Bearer {operator_token(running.platform.settings)}")]
        self.chance, self.posted, self.others, self.annulled = random.Random(1), 0, 0, False

    async def post(self, count):
        """Post rated four-player matches, among a field that grows with the ledger."""
        field = range(max(4, (self.posted + count) * 4 // MATCHES_A_PLAYER))
        async with self.store.redis.pipeline(transaction=False) as pipeline:
            for _ in range(count):
                seats = [{"player_id": f"{player:020d}"} for player in self.chance.sample(field, 4)]
                match = {"id": self.chance.randbytes(10).hex(), "title": self.title, "rated": True, "seats": seats}
                scores = sorted(self.chance.sample(range(40, 140), 4), reverse=True)
                result = {"scores": scores, "places": [1, 2, 3, 4], "winners": [0], "end_reason": END_REASON_COMPLETED}
                ending = {"occupancy": OCCUPANCY_PLAYER, "decisions": {"own": 66}}
                result |= {"endings": [ending] * 4, "counted_scores": scores, "counted_places": [1, 2, 3, 4]}
                result["counted_winners"] = [0]
                report = FinishedMatch(format_version=1, match={**match, "seed_hash": bytes(32)}, result=result)
                outbox = published.outbox(self.store, self.store.partition_of(report.match.id))
                pipeline.xadd(outbox, {FIELD: report.SerializeToString()})
            await pipeline.execute()
        self.posted += count

    async def record(self, count):
        await self.post(count)
        while await Ledger(self.store).end() < self.posted + self.others:  # noqa: ASYNC110
            await asyncio.sleep(0.02)

    async def read_pages(self, count):
        for _ in range(count):
            player_id = f"{self.chance.randrange(100):020d}"
            await self.stub.GetLeaderboard(
                scoring_pb2.GetLeaderboardRequest(title=self.title, around_player_id=player_id), metadata=self.headers
            )

    async def recompute(self):
        """Annul the result of the first match, which reaches nearly every player, or make it count again."""
        first = (await Ledger(self.store).at([1]))[0].match.id
        self.annulled = not self.annulled
        correction = scoring_pb2.CorrectResultRequest(match_id=first, reason="Cheat", aborted=self.annulled)
        await self.stub.CorrectResult(correction, metadata=self.operator)
        request = scoring_pb2.RecomputeRatingsRequest(title=self.title, reason="Cheat")
        made = (await self.stub.RecomputeRatings(request, metadata=self.operator)).recomputations
        self.others += 1 + len(made)

    async def cpu_seconds(self):
        """Of this process and of Redis."""
        used = await self.store.redis.info("cpu")
        return time.process_time() + used["used_cpu_sys"] + used["used_cpu_user"]

    async def costs(self):
        """Return microseconds of CPU for one of each, and bytes for one result."""
        found = {}
        for name, work, count in (
            ("record a result, µs", lambda: self.record(SAMPLE), SAMPLE),
            ("read 50 players around one, µs", lambda: self.read_pages(200), 200),
            ("rebuild, µs a result", lambda: rebuild(self.store), self.posted + SAMPLE),
        ):
            before = await self.cpu_seconds()
            await work()
            found[name] = (await self.cpu_seconds() - before) / count * 1e6
        kept = (keys.ledger(self.store), *keys.index(self.store))
        used = sum([await self.store.redis.memory_usage(key, samples=0) for key in kept])
        before = await self.cpu_seconds()
        await self.recompute()
        found["recompute, µs a result"] = (await self.cpu_seconds() - before) / self.posted * 1e6
        return found | {"memory, bytes a result": used / self.posted}

    async def delays(self, count):
        """Return the milliseconds from posting a result to reading it on a stream."""
        stream, found = self.stub.WatchResults(scoring_pb2.WatchResultsRequest(), metadata=self.headers), []
        await stream.read()
        for _ in range(count):
            await asyncio.sleep(self.chance.uniform(0, 0.1))
            start = time.monotonic()
            await self.post(1)
            await stream.read()
            found.append((time.monotonic() - start) * 1000)
        stream.cancel()
        return found


async def measure(redis_url, results):
    # Nothing listens at `address`, so answers come without names.
    settings = {"redis_url": redis_url, "signing_key": secrets.token_hex(24), "address": f"{HOST}:{free_port(HOST, 0)}"}
    async with (
        run_services(["scoring"], HOST, 0, settings) as running,
        grpc.aio.insecure_channel(f"{HOST}:{running.port}") as channel,
    ):
        bench = Bench(running, channel)
        small = await bench.costs()
        while (missing := results - SAMPLE - bench.posted) > 0:
            await bench.record(min(missing, 5000))
        large = await bench.costs()
        print(f"{'results in the ledger':32}{SAMPLE:8}{bench.posted:8}   ratio")
        for name in small:
            print(f"{name:32}{small[name]:8.0f}{large[name]:8.0f}{large[name] / small[name]:8.2f}")
        delays = await bench.delays(40)
        print(f"from outbox to stream: median {statistics.median(delays):.0f} ms, worst {max(delays):.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=int, default=20_000, help="the size of the larger ledger")
    results = parser.parse_args().results
    with tempfile.TemporaryDirectory() as folder, EmbeddedRedis(Path(folder)) as redis:
        uvloop.run(measure(redis.url, results))


if __name__ == "__main__":
    main()
