"""Posts results as an engine does, and calls scoring as a client does."""

import asyncio

from google.protobuf.message_factory import GetMessageClass
from typer.testing import CliRunner

from tablestream.api.v1 import scoring_pb2, scoring_pb2_grpc
from tablestream.cli.main import build_app
from tablestream.infra.auth.callers import Role
from tablestream.infra.eventlog.streams import FIELD
from tablestream.infra.redis import published
from tablestream.scoring.storage import keys
from tablestream.scoring.storage.index import Index
from tablestream.scoring.storage.ledger import Ledger
from tests.support.stack import eventually

SERVICE = scoring_pb2.DESCRIPTOR.services_by_name["ScoringService"]


class Desk:
    def __init__(self, stack, store):
        self.stack = stack
        self.store = store
        self.ledger = Ledger(store)
        self.index = Index(store, keys.index(store))
        self.stub = scoring_pb2_grpc.ScoringServiceStub(stack.channel())
        self.outboxes = [published.outbox(store, partition) for partition in range(store.partitions)]

    def use(self, replica):
        self.stub = scoring_pb2_grpc.ScoringServiceStub(replica.channel)

    def call(self, method, role=None, /, **fields):
        request = GetMessageClass(SERVICE.methods_by_name[method].input_type)(**fields)
        return getattr(self.stub, method)(request, metadata=self.stack.headers(role) if role else ())

    async def command(self, *words, environment=None):
        """Return what a command prints."""
        app, words = build_app(words[:1]), [*words, "--server", self.stack.address]
        result = await asyncio.to_thread(CliRunner().invoke, app, words, env=environment, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    async def admin(self, *words):
        return await self.command("admin", *words, environment=self.stack.environment())

    async def post(self, *reports, partition=None):
        """Post `FinishedMatch` messages, or bytes."""
        async with self.store.redis.pipeline(transaction=False) as pipeline:
            for report in reports:
                raw = isinstance(report, bytes)
                own = 0 if raw else self.store.partition_of(report.match.id)
                outbox = self.outboxes[own if partition is None else partition]
                pipeline.xadd(outbox, {FIELD: report if raw else report.SerializeToString()})
            await pipeline.execute()

    async def waiting(self):
        return sum([await self.store.redis.xlen(outbox) for outbox in self.outboxes])

    async def drained(self):
        async def empty():
            return not await self.waiting()

        await eventually(empty)

    async def record(self, *reports):
        """Have them recorded in this order."""
        await self.post(*reports, partition=0)
        await self.drained()

    async def result(self, report, **fields):
        return (await self.call("GetResult", match_id=report.match.id, **fields)).result

    async def correct(self, report, role=Role.OPERATOR, **fields):
        fields = {"match_id": report.match.id, "reason": "Miscounted", **fields}
        return (await self.call("CorrectResult", role, **fields)).result

    async def ratings(self, players):
        found = await self.call("BatchGetRatings", title="lanterns", player_ids=players.split())
        return [player.rating for player in found.players]

    async def totals(self, player_id):
        (totals,) = (await self.call("GetPlayerStatistics", player_id=player_id)).titles
        return totals

    async def pages(self, method, field, role=None, /, **fields):
        """Return the items of all pages."""
        items, token = [], ""
        while True:
            page = await self.call(method, role, page_token=token, **fields)
            items += getattr(page, field)
            if not (token := page.next_page_token):
                return items

    async def entries(self):
        entries = []
        while batch := await self.ledger.after(len(entries)):
            entries += batch
        return entries

    async def everything(self):
        """Return the content and the time to live of each of scoring's keys."""
        redis, found = self.store.redis, {}
        readers = {b"hash": redis.hgetall, b"stream": redis.xrange, b"zset": lambda key: redis.zrange(key, 0, -1)}
        async for key in redis.scan_iter(self.store.key("scoring", "*"), count=1000):
            found[key] = await readers[await redis.type(key)](key), await redis.pttl(key)
        return found
