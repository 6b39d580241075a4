"""Measures a Swiss round for 1,000 and 10,000 entrants, and how other calls fare while the service seats it."""

import argparse
import asyncio
import random
import secrets
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

import uvloop

from tablestream.api.v1 import scoring_pb2
from tablestream.api.v1 import tournament_format_pb2 as formats
from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.api.v1 import tournaments_pb2 as api
from tablestream.client import AsyncClient
from tablestream.infra.rpc.server import free_port
from tablestream.rules.registry import all_titles
from tablestream.runtime.bootstrap import run_services
from tablestream.runtime.embedded.redis_server import EmbeddedRedis
from tablestream.runtime.operator import operator_token
from tablestream.tournaments.domain import progress
from tablestream.tournaments.domain.pairing import seat_round
from tablestream.tournaments.domain.points import places_by
from tablestream.tournaments.seating.history import History, Seating
from tablestream.tournaments.storage.log import TournamentLog

HOST = "127.0.0.1"
MOST_RATIO = 15


async def create(service, entrants, rounds):
    title = next(title.id for title in all_titles() if not title.traits.cooperative)
    form = {"stages": [{"kind": formats.STAGE_KIND_SWISS, "rounds": rounds, "table_size": 4}], "keep_clubs_apart": True}
    tournament = {"name": "Benchmark", "title": title, "format": form, "manual_rounds": True}
    request = api.CreateTournamentRequest(tournament=tournament, pairing_seed="1")
    created = (await service.CreateTournament(request)).tournament
    bots = [{"name": f"Bot {n}", "bot_level": "random", "club": f"Club {n // 8}"} for n in range(entrants)]
    await service.AddEntrants(api.AddEntrantsRequest(tournament_id=created.id, entrants=bots))
    return created.id


async def until(service, tournament_id, status):
    request = api.GetTournamentRequest(tournament_id=tournament_id)
    while True:
        if (await service.GetTournament(request)).tournament.status == status:
            return
        await asyncio.sleep(0.05)


async def seat(service, tournament_id, number):
    act = {"start_round": {"round": number}}
    await service.DirectTournament(api.DirectTournamentRequest(tournament_id=tournament_id, act=act))
    await until(service, tournament_id, pb.TOURNAMENT_STATUS_PLAYING)


def invent_results(change, chance):
    """No engine runs, so the matches are noted as started and given random scores."""
    state, results = change.state, []
    for table in state.latest.tables:
        scores = [chance.randrange(60, 120) for _ in table.entrants]
        match_id, places = state.match_id(state.round_number, table.number, 0), places_by([-s for s in scores])
        results.append(scoring_pb2.RecordedResult(match_id=match_id, revision=1, scores=scores, places=places))
    progress.record_errands(change, list(state.errands), [])
    progress.record_results(change, results)


async def prepare(service, store, entrants, rounds):
    """Return a tournament that has played all its rounds but the last, and its competition."""
    log, chance = TournamentLog(store, await create(service, entrants, rounds)), random.Random(1)
    for number in range(1, rounds):
        await seat(service, log.id, number)
        await log.change(partial(invent_results, chance=chance))
        await until(service, log.id, pb.TOURNAMENT_STATUS_BETWEEN_ROUNDS)
    return log.id, (await log.read()).competition


def cost(competition, times):
    """Return the CPU seconds of one seating, points so far included, and the repeated meetings that it makes."""
    started = time.thread_time()
    for _ in range(times):
        seated = seat_round(competition, 0, "1")
    seconds = (time.thread_time() - started) / times
    history = History(Seating([list(table.entrants) for table in played.tables]) for played in competition.rounds)
    history.add(Seating([list(table.entrant_ids) for table in seated.seating.tables]))
    return seconds, history.repeats()


async def waits_during(service, work):
    """Return how long `work` took, and each of the calls that were made meanwhile."""
    request = api.GetTournamentRequest(tournament_id=await create(service, 4, 1))
    started, task, waits = time.perf_counter(), asyncio.create_task(work), []
    while not task.done():
        asked = time.perf_counter()
        await service.GetTournament(request)
        waits.append(time.perf_counter() - asked)
    await task
    return time.perf_counter() - started, waits


async def measure(url, arguments):
    port, fields = free_port(HOST, 0), (arguments.entrants // 10, arguments.entrants)
    settings = {"redis_url": url, "signing_key": secrets.token_hex(24), "address": f"{HOST}:{port}"}
    settings |= {"calls_per_second": 10_000, "max_entrants": max(2, arguments.entrants)}
    async with (
        run_services(["matchmaking"], HOST, port, settings) as running,
        AsyncClient(settings["address"], token=operator_token(running.platform.settings)) as client,
    ):
        store, service = running.platform.store, client.tournaments
        prepared = [await prepare(service, store, entrants, arguments.rounds) for entrants in fields]
        seconds, waits = await waits_during(service, seat(service, prepared[1][0], arguments.rounds))
    # The small field is seated ten times a sample, so that both samples are as long and meet the same noise.
    samples = [(cost(prepared[0][1], 10), cost(prepared[1][1], 1)) for _ in range(arguments.repeat)]
    print(f"Swiss round {arguments.rounds} at tables of 4, clubs of 8 kept apart; medians of {arguments.repeat}")
    for entrants, costs in zip(fields, zip(*samples, strict=True), strict=True):
        cpu = statistics.median(each for each, _ in costs)
        print(f"  {entrants:>6} entrants: {cpu:.3f} CPU seconds, {costs[0][1]} repeated meetings in all rounds")
    ratio = statistics.median(large[0] / small[0] for small, large in samples)
    print(f"  ratio {ratio:.1f} (at most {MOST_RATIO} wanted)")
    print(
        f"In the service, {fields[1]} were seated in {seconds:.2f} s. Meanwhile {len(waits)} other calls were answered:"
    )
    print(f"  median {statistics.median(waits) * 1000:.0f} ms, slowest {max(waits) * 1000:.0f} ms")
    return ratio


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entrants", type=int, default=10_000, help="the large field; the small one is a tenth")
    parser.add_argument("--rounds", type=int, default=5, help="the round that is measured")
    parser.add_argument("--repeat", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, EmbeddedRedis(Path(folder)) as redis:
        raise SystemExit(uvloop.run(measure(redis.url, arguments)) > MOST_RATIO)


if __name__ == "__main__":
    main()
