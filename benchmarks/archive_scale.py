"""Measures what Redis keeps of players and finished matches, and what a read and a start cost as history grows."""

import argparse
import asyncio
import secrets
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import uvloop

from tablestream.api.v1.match_pb2 import FinishedMatch
from tablestream.bench.rig import STACK_SETTINGS, Processes, Rig, in_batches
from tablestream.bench.tables import SEATS
from tablestream.engine.storage.archive_queue import ArchiveQueue
from tablestream.engine.storage.keys import Keys
from tablestream.engine.storage.log import MatchLog
from tablestream.engine.storage.packing import PACKED
from tablestream.infra.archive import Archive
from tablestream.infra.eventlog.streams import FIELD, TAG
from tablestream.infra.redis import published
from tablestream.infra.redis.store import Store
from tablestream.rules.registry import all_titles
from tablestream.runtime.embedded.redis_server import EmbeddedRedis
from tablestream.runtime.local_stack import temporary_stack
from tablestream.runtime.operator import is_running
from tablestream.scoring.storage.ledger import Ledger

PLAYERS = 2000
TABLES = 32
STARTS = 5


class Bench:
    """A `tablestream up` whose Redis outlives it."""

    def __init__(self, rig, redis, store):
        self.rig, self.store, self.redis = rig, store, Processes(redis.pid)
        self.title = next(title for title in all_titles() if not title.traits.cooperative)
        self.keys, self.played, self.count = Keys(store, self.title.id), [], 0

    async def used(self):
        """Return `used_memory`, but for what connections and the file's buffer hold at the moment."""
        memory = await self.store.redis.info("memory")
        return memory["used_memory"] - memory["mem_clients_normal"] - memory["mem_aof_buffer"]

    async def play(self, rounds):
        async def play_out(table):
            self.played.extend([table.latest[0].match_id, *table.next_matches])
            while not table.is_over:
                await table.move()

        async with self.rig.tables(self.title, TABLES) as tables:
            await self.rig.stock(self.title, tables, rounds - 1)
            await asyncio.gather(*map(play_out, tables))
        self.count += rounds * TABLES
        await self.settled()

    async def settled(self):
        """Wait until every match has its result, and has moved."""
        queue = ArchiveQueue(self.store, self.keys)
        while await Ledger(self.store).end() < self.count or await queue.count(2**62):  # noqa: ASYNC110
            await asyncio.sleep(0.2)
        await asyncio.sleep(3)

    async def forget_tables(self):
        """Do what the sweep does after a week."""
        async for key in self.store.redis.scan_iter(self.store.key("lobby", "table", "*")):
            await self.store.redis.delete(key)

    async def copy_until(self, count):
        """Add copies of a played match, as compacted logs and results for the services to take in."""
        log, first = MatchLog(self.store, self.keys, archive=Archive.of(self.rig.stack.settings)), self.played[0]
        ((at, fields),) = await log.fetch(first, await log.stored(first))
        (entry,) = await Ledger(self.store).at([1])
        while self.count < count:
            ids = [secrets.token_hex(10) for _ in range(min(1000, count - self.count))]
            async with self.store.redis.pipeline(transaction=False) as pipeline:
                for entry.match.id in ids:
                    compacted = {TAG: fields[TAG], PACKED: fields[PACKED]}
                    pipeline.xadd(self.keys.log(entry.match.id), compacted, at[:-1] + b"1")
                    report = FinishedMatch(format_version=1, match=entry.match, result=entry.result)
                    outbox = published.outbox(self.store, self.store.partition_of(entry.match.id))
                    pipeline.xadd(outbox, {FIELD: report.SerializeToString()})
                await pipeline.execute()
            await log.archive_queue.add(ids)
            self.count += len(ids)
        await self.settled()

    async def costs(self):
        """Start the services again and again, and each time read matches that they have never loaded."""
        stack, samples = self.rig.stack, []
        for _ in range(STARTS):
            await asyncio.to_thread(stack.process.stop, 30)
            redis_cpu, commands = self.redis.cpu_seconds(), await self.commands()
            stack.process.start()
            while not is_running(stack.data):  # noqa: ASYNC110
                await asyncio.sleep(0.02)
            commands = await self.commands() - commands
            self.rig.servers = Processes(stack.process.pid)
            await self.rig.settle()
            start = self.rig.servers.cpu_seconds() + self.redis.cpu_seconds() - redis_cpu
            user = self.rig.app.with_token((await self.rig.users(1))[0][1])
            cpu = self.rig.servers.cpu_seconds() + self.redis.cpu_seconds()
            await in_batches(user.match(self.title.id, match_id).get() for match_id in self.played[:100])
            read = (self.rig.servers.cpu_seconds() + self.redis.cpu_seconds() - cpu) / len(self.played[:100])
            samples.append((start * 1000, commands, read * 1000))
        names = ("start, CPU ms", "start, commands to Redis", "first read, CPU ms")
        return dict(zip(names, map(median, zip(*samples, strict=True)), strict=True))

    async def commands(self):
        return (await self.store.redis.info("stats"))["total_commands_processed"]


async def measure(rig, redis, history):
    store = await Store.connect(rig.stack.settings)
    bench = Bench(rig, redis, store)
    await rig.sign_in()
    await rig.users(SEATS * TABLES)
    await bench.play(1)  # Scripts, groups and the players' careers exist from here on.
    await bench.forget_tables()
    before = await bench.used()
    await bench.play(8)
    with_tables = await bench.used()
    await bench.forget_tables()
    after = await bench.used()
    print(f"bytes for a finished match with its result {(after - before) / 8 / TABLES:8.0f}")
    print(f"bytes for its table, while that is kept    {(with_tables - after) / 8 / TABLES:8.0f}")
    objects = [path.stat().st_size for path in Archive.of(rig.stack.settings).folder.glob("matches/*/*/*")]
    print(f"bytes for its object                       {median(objects):8.0f}")
    await rig.users(SEATS * TABLES + PLAYERS)
    print(f"bytes for a player                         {(await bench.used() - after) / PLAYERS:8.0f}", flush=True)

    await bench.copy_until(history // 10)
    small, started = await bench.costs(), time.monotonic()
    await bench.copy_until(history)
    print(f"matches archived and scored a second       {history * 0.9 / (time.monotonic() - started):8.0f}")
    large = await bench.costs()
    print(f"{'finished matches':32}{history // 10:8}{history:8}   ratio")
    for name in small:
        print(f"{name:32}{small[name]:8.1f}{large[name]:8.1f}{large[name] / small[name]:8.2f}")
    await rig.app.close()
    await store.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=30_000, help="the size of the larger history, 3,000 or more")
    history = max(3000, parser.parse_args().matches)
    with ExitStack() as exits:
        log, archive = (Path(exits.enter_context(tempfile.TemporaryDirectory())) for _ in range(2))
        redis = exits.enter_context(EmbeddedRedis(log))
        settings = {"redis_url": redis.url, "archive_after_seconds": 0, "retry_period_seconds": 0, "cpu_share": 10}
        settings["archive_url"] = archive.as_uri()
        rig = Rig(exits.enter_context(temporary_stack(STACK_SETTINGS | settings)), exits)
        uvloop.run(measure(rig, redis, history))


if __name__ == "__main__":
    main()
