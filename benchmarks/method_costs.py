"""Measures the dearest methods of matchmaking, tournaments and scoring, with the largest inputs that limits allow.

For each it gives the process's CPU time and the event loop's longest step. The caller shares the process, and parses
no answer. No engine runs.
"""

import argparse
import asyncio
import gc
import logging
import random
import secrets
import statistics
import sys
import tempfile
import threading
import time
from functools import partial
from pathlib import Path

import grpc
import structlog
from google.protobuf.message_factory import GetMessageClass
from tournament_seating import HOST, invent_results, until

from tablestream.api.v1 import match_pb2, matchmaking_pb2, scoring_pb2, tournaments_pb2
from tablestream.api.v1 import tournament_format_pb2 as formats
from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.client import AsyncClient
from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.eventlog.streams import FIELD
from tablestream.infra.redis import published
from tablestream.infra.rpc.server import free_port
from tablestream.rules.registry import all_titles
from tablestream.runtime.bootstrap import run_services
from tablestream.runtime.embedded.redis_server import EmbeddedRedis
from tablestream.tournaments.storage.log import TournamentLog

METHODS = {
    method.name: method
    for module in (matchmaking_pb2, scoring_pb2, tournaments_pb2)
    for service in module.DESCRIPTOR.services_by_name.values()
    for method in service.methods
}
PAGE = 200


class Steps:
    """Times each step of the event loop, and the garbage collector apart from it."""

    def __init__(self):
        self.longest = self.collecting = 0.0
        run = asyncio.Handle._run

        def timed(handle):
            started, self.collecting = time.thread_time(), 0.0
            run(handle)
            self.longest = max(self.longest, time.thread_time() - started - self.collecting)

        asyncio.Handle._run = timed
        gc.callbacks.append(self._collector)

    def _collector(self, phase, _):
        if threading.current_thread() is threading.main_thread():
            self.collecting += time.thread_time() * (-1 if phase == "start" else 1)


class Meter:
    def __init__(self, running, steps):
        self.channel = grpc.aio.insecure_channel(f"{HOST}:{running.port}")
        self.platform, self.steps = running.platform, steps

    def token(self, role, subject="operator"):
        return self.platform.tokens.issue(Caller(role, subject), 3600)[0]

    def prepare(self, name, token=None, **fields):
        method = METHODS[name]
        send = self.channel.unary_unary(f"/{method.containing_service.full_name}/{name}")
        request = GetMessageClass(method.input_type)(**fields).SerializeToString()
        return partial(send, request, metadata=[("authorization", f"Bearer {token or self.token(Role.OPERATOR)}")])

    async def call(self, name, token=None, **fields):
        return GetMessageClass(METHODS[name].output_type).FromString(await self.prepare(name, token, **fields)())

    async def measure(self, label, work, times=5, pause=0):
        samples = []
        for _ in range(times):
            await asyncio.sleep(pause)
            self.steps.longest, started = 0.0, time.process_time()
            try:
                answer = await work()
            except grpc.aio.AioRpcError as error:
                if error.code() not in (grpc.StatusCode.INVALID_ARGUMENT, grpc.StatusCode.FAILED_PRECONDITION):
                    raise
                answer = b""
            await asyncio.sleep(0)
            samples.append((time.process_time() - started, self.steps.longest))
        cpu, step = (1000 * statistics.median(each) for each in zip(*samples, strict=True))
        print(f"{label:<48} {cpu:8.1f} {step:8.1f} {len(answer or b'') / 1000:8.1f}", flush=True)

    async def method(self, name, note="", token=None, times=5, pause=0, **fields):
        await self.measure(f"{name} {note}", self.prepare(name, token, **fields), times, pause)


async def matchmaking(meter, title):
    players = [await meter.call("RegisterPlayer", display_name=f"Player {n}") for n in range(1000)]
    seats = title.traits.seat_counts[-1]
    for number in range(1000):
        host = players[number].token
        await meter.call("CreateTable", host, title=title.id, seat_count=seats, bot_count=seats - 2)
    await meter.method(
        "RegisterPlayer", "64 KB of accents", times=1, display_name="\u0301" * 16_000 + "\u0323" * 16_000
    )
    await meter.method("CreateTable", "a name of 1 MB", title=title.id, seat_count=seats, display_name="x" * 10**6)
    await meter.method("ListTitles")
    await meter.method("BatchGetPlayers", ids=[each.player.id for each in players])
    await meter.method("ListTables", page_size=PAGE)
    await meter.method("ListTables", "that finds nothing", page_size=PAGE, seat_count=2)
    return players


async def scoring(meter, title, ids):
    seats, store = title.traits.seat_counts[-1], meter.platform.store
    for number in range(400):
        at = [ids[0], *(ids[1 + (number * seats + seat) % (len(ids) - 1)] for seat in range(seats - 1))]
        match = {"id": f"m{number}", "title": title.id, "rated": True, "seats": [{"player_id": each} for each in at]}
        result = match_pb2.MatchResult(
            scores=range(seats, 0, -1),
            places=range(1, seats + 1),
            winners=[0],
            endings=[{"occupancy": match_pb2.OCCUPANCY_PLAYER}] * seats,
            end_reason=match_pb2.END_REASON_COMPLETED,
            end_time={"seconds": 1_800_000_000 + number},
        )
        report = match_pb2.FinishedMatch(format_version=1, match=match, result=result)
        await store.redis.xadd(published.outbox(store, 0), {FIELD: report.SerializeToString()})
    while True:
        if not await store.redis.xlen(published.outbox(store, 0)):
            break
        await asyncio.sleep(0.05)
    method = partial(meter.method, pause=0.3)  # Names are looked up afresh.
    await method("ListResults", player_id=ids[0], page_size=PAGE)
    await method("BatchGetRatings", title=title.id, player_ids=ids)
    await method("GetLeaderboard", title=title.id, page_size=PAGE)
    await method("GetRatingCurve", title=title.id, player_id=ids[0], page_size=PAGE)


async def tournaments(meter, service, title, player, entrants, rounds):
    form = {"stages": [{"kind": formats.STAGE_KIND_SWISS, "rounds": rounds + 1, "table_size": 4}]}
    setup = {"name": "Benchmark", "title": title.id, "format": form, "manual_rounds": True}
    cup = (await meter.call("CreateTournament", tournament=setup)).tournament.id
    method, log = partial(meter.method, tournament_id=cup), TournamentLog(meter.platform.store, cup)
    bots = [{"name": f"Bot {n}", "bot_level": "random", "club": f"Club {n // 8}"} for n in range(entrants - 1)]
    await method("AddEntrants", times=1, entrants=bots)

    async def come_and_go():
        for name in ("EnterTournament", "GetTournament", "Withdraw", "GetTournament"):
            await meter.call(name, player.token, tournament_id=cup)

    async def seat(number):
        await meter.call("DirectTournament", tournament_id=cup, act={"start_round": {"round": number}})
        await until(service, cup, pb.TOURNAMENT_STATUS_PLAYING)

    await meter.measure("Enter, Withdraw and twice GetTournament", come_and_go)
    for number in range(1, rounds + 1):
        await seat(number)
        await log.change(partial(invent_results, chance=random.Random(number)))
        await until(service, cup, pb.TOURNAMENT_STATUS_BETWEEN_ROUNDS)
    await method("GetStandings", "after a change", times=1, page_size=PAGE)
    await method("GetStandings", page_size=PAGE)
    await method("GetRound", page_size=PAGE)
    await meter.measure(f"Seating round {rounds + 1}", partial(seat, rounds + 1), 1)
    await method("GetEntrant", entrant_id=entrants // 2)
    await method("ListEntrants", page_size=PAGE)
    await method("DirectTournament", "replay all", times=1, act={"replay": {"round": rounds + 1, "all_tables": True}})
    await method("DirectTournament", "pause", times=1, act={"pause": {}})

    async def fold():
        await TournamentLog(meter.platform.store, cup).read()

    await meter.measure("Folding the log", fold, 1)


async def measure(url, arguments):
    port, title = free_port(HOST, 0), next(title for title in all_titles() if not title.traits.cooperative)
    settings = {"redis_url": url, "signing_key": secrets.token_hex(24), "address": f"{HOST}:{port}"}
    settings |= {"calls_per_second": 10_000, "cpu_share": 100, "max_entrants": arguments.entrants}
    async with run_services(["matchmaking", "scoring"], HOST, port, settings) as running:
        meter = Meter(running, Steps())
        print(f"{'':<48} {'CPU ms':>8} {'step ms':>8} {'KB':>8}")
        players = await matchmaking(meter, title)
        await scoring(meter, title, [each.player.id for each in players])
        async with AsyncClient(settings["address"], token=meter.token(Role.OPERATOR)) as client:
            await tournaments(meter, client.tournaments, title, players[0], arguments.entrants, arguments.rounds)
        await meter.channel.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entrants", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=5, help="the rounds that have been played")
    arguments = parser.parse_args()
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.ERROR))
    gc.set_threshold(50_000, 20, 20)  # Both are as in a server.
    sys.setswitchinterval(0.0002)
    with tempfile.TemporaryDirectory() as folder, EmbeddedRedis(Path(folder)) as redis:
        asyncio.run(measure(redis.url, arguments))


if __name__ == "__main__":
    main()
