"""Has AI entrants play two Swiss rounds and a final, or one round, and reports the time and peak memory."""

import argparse
import threading
import time
from contextlib import suppress
from urllib.request import urlopen

import psutil

from tablestream.api.v1 import scoring_pb2
from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.api.v1 import tournaments_pb2 as api
from tablestream.cli.connection import connect
from tablestream.cli.local_stack import local_stack
from tablestream.cli.options import parse_options
from tablestream.cli.tournament.demo import two_rounds_and_a_final
from tablestream.cli.tournament.lookup import TournamentHandle
from tablestream.cli.tournament.registration import add_bots
from tablestream.infra.rpc.server import free_port
from tablestream.rules.registry import all_titles, load_title
from tablestream.runtime.operator import operator_token


class Meter(threading.Thread):
    """Samples the memory and CPU time of all this process's descendants."""

    def __init__(self):
        super().__init__(daemon=True)
        self.peak, self.redis_peak, self.cpu, self.stop = 0, 0, {}, threading.Event()

    def run(self):
        while not self.stop.wait(1):
            self.sample()

    def sample(self):
        total = redis = 0
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                # Forked workers share pages, which the proportional size counts once.
                memory = process.memory_full_info()
                size = getattr(memory, "pss", memory.rss)
                total += size
                redis += size if "redis" in process.name() else 0
                self.cpu[process.pid] = sum(process.cpu_times()[:2])
        self.peak, self.redis_peak = max(self.peak, total), max(self.redis_peak, redis)


def counted(port, name):
    """Return the sum of one of the stack's metrics."""
    with urlopen(f"http://127.0.0.1:{port}/metrics") as response:
        return int(sum(float(line.split()[-1]) for line in response if line.startswith(f"tablestream_{name}".encode())))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entrants", type=int, default=1000)
    parser.add_argument("--title", default=next(title.id for title in all_titles() if not title.traits.cooperative))
    parser.add_argument("--option", action="append", metavar="NAME=VALUE")
    parser.add_argument("--level", default="random")
    parser.add_argument("--one-round", action="store_true", help="the tournament ends after its first round")
    arguments = parser.parse_args()
    title, meter = load_title(arguments.title), Meter()
    form = two_rounds_and_a_final(title, parse_options(arguments.option))
    if arguments.one_round:
        del form.stages[1:]
        form.stages[0].rounds = 1
    metrics_port = free_port("127.0.0.1", 0)
    with local_stack({"metrics_port": metrics_port}) as stack, connect(stack.address) as public:
        client = public.with_token(operator_token(stack.settings))
        request = api.CreateTournamentRequest(tournament={"name": "Benchmark", "title": title.id, "format": form})
        handle = TournamentHandle(client, client.tournaments.CreateTournament(request).tournament)
        add_bots(handle, arguments.entrants, arguments.level)
        meter.sample()
        idle, cpu_before, started = meter.peak, sum(meter.cpu.values()), time.perf_counter()
        meter.start()
        handle.direct("", start_round={"round": 1})
        number = 0
        for latest in public.tournaments.WatchStandings(api.WatchStandingsRequest(tournament_id=handle.id, top=1)):
            if latest.tournament.status == pb.TOURNAMENT_STATUS_PLAYING and latest.tournament.round > number:
                number = latest.tournament.round
                print(
                    f"{time.perf_counter() - started:7.1f} s  round {number}, {latest.tournament.table_count} tables",
                    flush=True,
                )
        seconds = time.perf_counter() - started
        meter.stop.set()
        meter.sample()
        rounds = [TournamentHandle(public, latest.tournament).round(n + 1) for n in range(latest.tournament.round)]
        tables = [table for played in rounds for table in played.tables]
        scored = public.scoring.ListResults(scoring_pb2.ListResultsRequest(tournament_id=handle.id)).total_size
        moves, defaults = (counted(metrics_port, name) for name in ("moves_total", "timeout_lag_seconds_count"))
    if scored != len(tables) or not all(table.finished and not table.aborted for table in tables):
        raise SystemExit(f"There were {len(tables)} tables, and scoring has {scored} results; not all were played out.")
    print(f"{arguments.entrants} entrants played {scored} matches of {title.name} in {seconds:.1f} s", end=" ")
    print(f"({sum(meter.cpu.values()) - cpu_before:.0f} CPU seconds, {psutil.cpu_count()} cores).")
    print(f"They made {moves} moves, of which {defaults} were timeouts' default moves.")
    print(f"Peak memory of all processes: {meter.peak / 1e6:.0f} MB, from {idle / 1e6:.0f} MB at the start;", end=" ")
    print(f"of Redis: {meter.redis_peak / 1e6:.0f} MB. {latest.standings[0].name} won.")


if __name__ == "__main__":
    main()
