"""Each metric follows what it is named for."""

import asyncio
import socket
from pathlib import Path

import pytest

from tablestream.errors import PlainError
from tablestream.infra.auth.callers import Role
from tablestream.infra.eventlog.streams import FIELD
from tablestream.infra.redis import published
from tablestream.scoring.ingest.outboxes import Outboxes
from tests.integration.matchmaking.club import Club
from tests.integration.metrics.scraping import Scraper, declarations
from tests.support.matches import EngineClient, Stream
from tests.support.stack import HOST, open_stack, refusal


@pytest.fixture
def scraper():
    return Scraper()


async def test_every_released_metric_keeps_its_type_labels_buckets_and_help(stack, scraper):
    await stack.start("matchmaking", "scoring", "lanterns", "elgrande", metrics_port=scraper.port)
    await scraper.until("store_up", 1)
    text = await scraper.text()
    released = set(Path(__file__).with_name("released_metrics.txt").read_text("utf-8").splitlines())
    assert released - declarations(text) == set()
    assert "_created " not in text
    # Prometheus refuses a scrape that repeats a line, as two titles' probes of one broker could.
    series = [line.rpartition(" ")[0] for line in text.splitlines()]
    assert len(series) == len(set(series))


async def test_moves_matches_and_latency_are_counted_by_the_replica_that_stored_them(stack, scraper):
    idle = Scraper()
    await stack.start("lanterns", metrics_port=scraper.port)
    await stack.replica("lanterns", metrics_port=idle.port)
    match = await EngineClient(stack, "lanterns").create()
    await match.control(0, "preferences", {"asking": "ASKING_ALWAYS"})
    moves = (await match.finish()).version - 2

    assert await scraper.value("moves_total", title="lanterns") == moves
    assert await scraper.value("matches_created_total") == await scraper.value("matches_ended_total") == 1
    assert await scraper.value("command_seconds_count") == moves + 1
    assert await scraper.value("command_seconds_bucket", le="+Inf") == moves + 1
    assert 0 < await scraper.value("command_seconds_sum") < await scraper.value("call_seconds_sum", method="Act")
    assert await idle.value("moves_total") == 0


async def test_an_append_that_loses_a_race_is_a_conflict(stack, scraper):
    await stack.start("lanterns", metrics_port=scraper.port)
    match = await EngineClient(stack, "lanterns").create()
    await match.on(await stack.replica("lanterns")).step()
    assert await scraper.value("append_conflicts_total") == 0
    await match.control(match.service, "pause")
    assert await scraper.value("append_conflicts_total") == 1


async def test_refusals_are_counted_by_reason_and_requests_add_no_series(stack, scraper):
    await stack.start("lanterns", metrics_port=scraper.port)
    engine = EngineClient(stack, "lanterns")
    await refusal(engine.call("GetMatch", 0, match_id="missing"))
    series = len(await scraper.samples())
    await refusal(engine.call("GetMatch", (), match_id="missing"))
    await refusal(engine.call("Watch", 1, match_id="absent").read())
    stream = Stream(engine.play(2))
    await stream.call.write(engine.request("Play", act={"match_id": "unknown", "option_index": 0}))
    await stream.next("acknowledgements")

    assert await scraper.value("refusals_total", service="LanternsService", reason="MATCH_NOT_FOUND") == 3
    assert await scraper.value("refusals_total", reason="TOKEN_MISSING") == 1
    assert await scraper.value("refusals_total", reason="INTERNAL") == 0
    assert len(await scraper.samples()) == series


async def test_open_streams_go_up_and_down(stack, scraper):
    await stack.start("lanterns", metrics_port=scraper.port)
    match = await EngineClient(stack, "lanterns").create()
    streams = [match.watch(seat) for seat in range(3)]
    await scraper.until("open_streams", 3, method="Watch")
    streams[0].call.cancel()
    await scraper.until("open_streams", 2)
    await match.control(match.service, "end", {"abort": True})
    await scraper.until("open_streams", 0)


async def test_work_that_no_engine_leases_shows_as_lag(stack, scraper, monkeypatch):
    monkeypatch.setattr("tablestream.engine.application.dispatcher.Dispatcher.poll", lambda *_: asyncio.sleep(0))
    await stack.start("lanterns", metrics_port=scraper.port, bot_deadline_seconds=0.1)
    await scraper.until("due_work_lag_seconds", 0)
    await EngineClient(stack, "lanterns").create(2, bots=(0, 1))
    await scraper.until("due_work_lag_seconds", lambda lag: 0.3 < lag < 100)


async def test_with_no_workers_tasks_wait_and_a_timeout_is_late(stack, scraper):
    await stack.start("lanterns", metrics_port=scraper.port, bot_deadline_seconds=0.1)
    match = await EngineClient(stack, "lanterns").create(2, bots=(0, 1))
    for queue in ("bots", "timeouts"):
        await scraper.until("tasks_waiting", lambda count: count >= 1, queue=queue)
    await asyncio.sleep(0.3)
    await match.control(stack.headers(Role.TIMEKEEPER, match.id), "expire")
    assert await scraper.value("timeout_lag_seconds_sum") >= 0.29
    await scraper.until("broker_up", 1)


async def test_the_backlog_counts_as_waiting_and_an_ai_seats_wait_is_measured_by_its_kind_of_table(stack, scraper):
    await stack.start("lanterns", metrics_port=scraper.port, lease_seconds=600, bot_deadline_seconds=600)
    engine = EngineClient(stack, "lanterns")
    matches = [await engine.create(2, bots=bots) for bots in ([0], [0], [0, 1])]
    await scraper.until("tasks_waiting", 3, queue="bots")

    waited_ms = []
    for match in matches:
        bot = stack.headers(Role.BOT, match.id, generation=1)
        await match.act(bot, (await match.get(bot)).decisions[0])
        asked, moved = (update.time.ToMilliseconds() for update in await match.history())
        waited_ms.append(moved - asked)

    assert await scraper.value("ai_wait_seconds_sum", table="people") == pytest.approx(sum(waited_ms[:2]) / 1000)
    assert await scraper.value("ai_wait_seconds_sum", table="ai_only") == pytest.approx(waited_ms[2] / 1000)


async def test_results_that_wait_or_are_set_aside_show(stack, scraper, monkeypatch):
    store, go = await stack.store(), asyncio.Event()

    async def held_back(self, follow=Outboxes.follow):
        await go.wait()
        await follow(self)

    monkeypatch.setattr(Outboxes, "follow", held_back)
    await stack.start("lanterns", "scoring", metrics_port=scraper.port)
    match = await EngineClient(stack, "lanterns").create()
    await match.control(match.service, "end", {"abort": True})
    await store.redis.xadd(published.outbox(store, 0), {FIELD: b"\xff"})
    await scraper.until("results_waiting", 2)
    await scraper.until("consumer_lag_seconds", lambda lag: 0.2 < lag < 100)
    go.set()
    for name, value in {"results_waiting": 0, "consumer_lag_seconds": 0, "set_aside_entries": 1}.items():
        await scraper.until(name, value)
    await scraper.until("ledger_position", 1)


async def test_the_queue_shows_who_waits_and_how_long_they_did(stack, scraper):
    club = Club(stack)
    await club.open("scoring", metrics_port=scraper.port, sweep_seconds=0.05)
    first, second = await club.players(2)
    await first.ticket()
    await scraper.until("tickets_waiting", 1)
    await asyncio.sleep(0.2)
    await second.ticket()
    await scraper.until("queue_wait_seconds_count", 2, title="lanterns")
    assert 0.2 <= await scraper.value("queue_wait_seconds_sum") < 100
    await scraper.until("tickets_waiting", 0)


async def test_a_scrape_is_answered_while_redis_is_away_and_the_outage_shows_afterwards(
    private_redis, tmp_path, scraper
):
    async with open_stack(private_redis.url, tmp_path) as stack:
        await stack.start("lanterns", metrics_port=scraper.port, outage_seconds=2)
        await scraper.until("store_up", 1)
        await (await stack.store()).redis.config_set("maxmemory", "1gb")
        await scraper.until("store_fullness_ratio", lambda ratio: 0 < ratio < 0.1)
        await asyncio.to_thread(private_redis.pause)
        try:
            assert await scraper.value("store_up") == await scraper.value("broker_up") == 0
            assert await scraper.value("store_memory_bytes") is None
        finally:
            await asyncio.to_thread(private_redis.unpause)
        await scraper.until("store_up", 1)
        await scraper.until("outage_seconds", lambda seconds: seconds >= 2)


async def test_a_busy_metrics_port_is_named_at_start(stack):
    with socket.create_server((HOST, 0)) as taken, pytest.raises(PlainError, match="TABLESTREAM_METRICS_PORT"):
        await stack.start("scoring", metrics_port=taken.getsockname()[1])


async def test_a_scrape_lacks_only_what_replicas_do_not_confirm_or_a_broken_probe_measures(stack, scraper):
    async def broken(_):
        raise KeyError

    replica = await stack.start("scoring", metrics_port=scraper.port, replica_acks=8, redis_timeout_seconds=2)
    await scraper.until("results_waiting", 0)
    replica.running.platform.metrics.probes.append(broken)

    names = {sample.name.removeprefix("tablestream_") for sample in await scraper.samples()}

    assert "refusals_total" in names
    assert "ledger_position" not in names
