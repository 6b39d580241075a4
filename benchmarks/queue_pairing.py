"""Measures how the queue's cost grows, and what pairing by rating gains and costs beside first-come seating."""

import asyncio
import random
import secrets
import statistics
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from tablestream.api.store.v1.matchmaking_pb2 import TicketEvent, TicketWish
from tablestream.api.v1.match_pb2 import MatchSeat
from tablestream.infra.config.settings import Settings
from tablestream.infra.platform import open_platform
from tablestream.matchmaking.limits import Limits
from tablestream.matchmaking.matches.launcher import Launcher
from tablestream.matchmaking.queue.clocks import DEFAULT_CLOCK_CLASS
from tablestream.matchmaking.queue.matcher import Matcher
from tablestream.matchmaking.queue.pairing import Policy, Waiter, pair
from tablestream.matchmaking.queue.ticket import TICKET
from tablestream.matchmaking.queue.tickets import Tickets
from tablestream.matchmaking.settings import MatchmakingSettings
from tablestream.matchmaking.storage.commit import Commit
from tablestream.matchmaking.storage.news import News
from tablestream.matchmaking.tables.tables import Tables
from tablestream.rules.registry import all_titles
from tablestream.runtime.embedded.redis_server import EmbeddedRedis

SMALL, LARGE, ALLOWED_RATIO = 1_000, 10_000, 15
SETTINGS = MatchmakingSettings()
POLICY = Policy(SETTINGS.queue_window, SETTINGS.queue_window_growth, SETTINGS.queue_bot_wait_seconds)
SIZES = [(2,), (3,), (4,), (5,), (3, 4), (4, 5), (2, 3, 4, 5)]


def crowd(count: int) -> list[Waiter]:
    rng = random.Random(count)
    return [Waiter(f"q{n}", rng.gauss(25, 6), -rng.uniform(0, 10), rng.choice(SIZES)) for n in range(count)]


def pairing_seconds(count: int, policy: Policy) -> float:
    waiters, started = crowd(count), time.process_time()
    pair(waiters, 0, policy)
    return time.process_time() - started


async def pass_seconds(count: int, url: str) -> float:
    """Return the CPU time, ours and Redis's, to read a queue, pair it and store its tables."""
    title = next(title for title in all_titles() if not title.traits.cooperative)
    settings = Settings(redis_url=url, signing_key=secrets.token_hex(24), key_prefix=secrets.token_hex(4))
    async with open_platform(settings) as platform:
        store = platform.store
        tables = Tables(store, SETTINGS, Launcher(platform))
        tickets = Tickets(platform, SETTINGS, tables, News(store), Limits(platform, SETTINGS))
        waiters = crowd(count)
        for start in range(0, count, 100):
            commit = Commit(store)
            for waiter in waiters[start : start + 100]:
                wish = TicketWish(
                    title=title.id, seat_counts=waiter.seat_counts, clock_class=DEFAULT_CLOCK_CLASS, party_size=1
                )
                events = [TicketEvent(created=wish), TicketEvent(joined=MatchSeat(player_id=f"p{waiter.id}"))]
                tickets.journal.stage(commit, TICKET.blank(waiter.id), [*events, TicketEvent(queued=waiter.rating)])
            await commit.run()

        async def cpu() -> float:
            used = await store.redis.info("cpu")
            return time.process_time() + used["used_cpu_sys"] + used["used_cpu_user"]

        started = await cpu()
        formed = await Matcher(SETTINGS, tickets, tables, platform.revocations).form_tables()
        seconds = await cpu() - started
        assert sum(len(table.seats) for table in formed) > 0.9 * count
        return seconds


def report_growth(name: str, runs: list[tuple[float, float]]) -> bool:
    small, large = (statistics.median(times) for times in zip(*runs, strict=True))
    print(f"{name:<36}{small * 1000:>9.1f} ms{large * 1000:>9.1f} ms{large / small:>8.1f}")
    return large / small <= ALLOWED_RATIO


def simulate(per_minute: float, *, by_rating: bool, arrivals: int = 4000) -> tuple[list[float], list[float]]:
    """Return each player's wait and each table's spread, for random arrivals who want a table of four."""
    rng, now, coming = random.Random(1), 0.0, []
    for number in range(arrivals):
        now += rng.expovariate(per_minute / 60)
        coming.append(Waiter(str(number), rng.gauss(25, 6), now, (4,)))
    ratings = {waiter.id: waiter.rating for waiter in coming}
    coming = [waiter if by_rating else replace(waiter, rating=0) for waiter in reversed(coming)]
    now, waiting, waits, spreads = 0.0, set(), [], []
    while coming or len(waiting) >= 4:
        now += SETTINGS.sweep_seconds
        while coming and coming[-1].since <= now:
            waiting.add(coming.pop())
        for group in pair(waiting, now, POLICY) if len(waiting) >= 4 else ():
            waiting -= set(group.members)
            waits += [now - member.since for member in group.members]
            seated = [ratings[member.id] for member in group.members]
            spreads.append(max(seated) - min(seated))
    return waits, spreads


def main() -> None:
    print(f"{'CPU time, median':<36}{SMALL:>12,}{LARGE:>12,}{'ratio':>8}")
    within = []
    for name, policy in (("pairing alone", POLICY), ("pairing alone, nobody close enough", Policy(0, 0, 0))):
        runs = [(pairing_seconds(SMALL, policy), pairing_seconds(LARGE, policy)) for _ in range(9)]
        within.append(report_growth(name, runs))
    with tempfile.TemporaryDirectory() as folder, EmbeddedRedis(Path(folder)) as redis:
        runs = [tuple(asyncio.run(pass_seconds(count, redis.url)) for count in (SMALL, LARGE)) for _ in range(3)]
    within.append(report_growth("read, pair and store, with Redis", runs))

    print(f"\n{'arrivals a minute':<19}{'seating':<12}{'median wait':>12}{'95% wait':>10}{'mean spread':>13}")
    for per_minute in (6, 60, 600):
        for name, by_rating in (("by rating", True), ("first come", False)):
            waits, spreads = simulate(per_minute, by_rating=by_rating)
            median, late = statistics.median(waits), statistics.quantiles(waits, n=20)[-1]
            print(f"{per_minute:<19}{name:<12}{median:>10.1f} s{late:>8.1f} s{statistics.fmean(spreads):>13.1f}")
    if not all(within):
        raise SystemExit(f"Ten times the tickets cost more than {ALLOWED_RATIO} times as much.")


if __name__ == "__main__":
    main()
