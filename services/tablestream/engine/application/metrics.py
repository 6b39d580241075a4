"""What an engine measures and logs about its matches."""

from typing import Any

import structlog
from redis.asyncio import Redis

from tablestream.api.v1.match_pb2 import EndReason
from tablestream.engine.domain.pending import PendingVersion
from tablestream.engine.storage.heartbeat import Heartbeat
from tablestream.engine.storage.keys import Keys
from tablestream.infra import tasks
from tablestream.infra.platform import Platform
from tablestream.infra.seat_queue import backlog_key
from tablestream.infra.telemetry.metrics import LATENCY_BOUNDS, Metrics

_LATENESS_BOUNDS = (0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120)
_HOUR_MS = 3_600_000
_log = structlog.get_logger()


class EngineMetrics:
    """Counts and times what this replica stores for one title."""

    def __init__(self, metrics: Metrics, title: str) -> None:
        self.moves = metrics.counter("moves", "Moves stored, by players, AI seats and timeouts.", title=title)
        self.conflicts = metrics.counter("append_conflicts", "Appends that another got ahead of.", title=title)
        self.commands = metrics.histogram(
            "command_seconds", "From taking up an accepted command until it is stored.", LATENCY_BOUNDS, title=title
        )
        self._created = metrics.counter("matches_created", "Matches started.", title=title)
        self._ended = metrics.counter("matches_ended", "Matches ended.", title=title)
        self._lateness = metrics.histogram(
            "timeout_lag_seconds", "How long after a deadline its default move was made.", _LATENESS_BOUNDS, title=title
        )
        meaning = "From when an AI seat's move was due until it was made."
        self._ai_waits = {
            people: metrics.histogram("ai_wait_seconds", meaning, _LATENESS_BOUNDS, title=title, table=table)
            for people, table in ((True, "people"), (False, "ai_only"))
        }

    def stored(self, pending: PendingVersion) -> None:
        """Count a stored version's move and timeouts, and log the start or end of its match."""
        if pending.command.action is not None:
            self.moves.inc()
            if pending.command.bot and (seat := pending.command.seat) is not None:
                self._ai_waits[pending.before.has_people].observe(pending.bot_waited_ms(seat) / 1000)
        for event in pending.match_events:
            info = pending.state.info
            match event.WhichOneof("kind"):
                case "timed_out":
                    due = pending.before.seats[event.timed_out.seat].deadline_ms
                    self._lateness.observe(max(0, pending.now - due) / 1000)
                case "match_created":
                    self._created.inc()
                    origin = {"table_id": info.table_id, "tournament_id": info.tournament_id}
                    _log.info(
                        "match created", match_id=info.id, title=info.title, **{k: v for k, v in origin.items() if v}
                    )
                case "match_ended":
                    self._ended.inc()
                    reason = EndReason.Name(event.match_ended.result.end_reason)
                    _log.info("match ended", match_id=info.id, title=info.title, end_reason=reason)


def probe_engine(platform: Platform, title: str, keys: Keys, heartbeats: list[Heartbeat]) -> None:
    """Measure the work that waits, for engines and for workers, and the recent outages."""

    async def measure_due_work(scrape: Metrics) -> None:
        async with platform.store.redis.pipeline(transaction=False) as pipeline:
            for key in keys.due:
                pipeline.zrange(key, 0, 0, withscores=True)
            firsts = await pipeline.execute()
        late = [beat.now() - first[0][1] for beat, first in zip(heartbeats, firsts, strict=True) if first]
        meaning = "How overdue the oldest work is that no engine has leased."
        scrape.gauge("due_work_lag_seconds", meaning, title=title).set(max([0, *late]) / 1000)

    async def measure_outages(scrape: Metrics) -> None:
        outage_ms = max(beat.outage_since(n, beat.now() - _HOUR_MS) for n, beat in enumerate(heartbeats))
        meaning = "For how long, in the last hour, no engine served a partition."
        scrape.gauge("outage_seconds", meaning, title=title).set(outage_ms / 1000)

    async def measure_queues(scrape: Metrics) -> None:
        up = scrape.gauge("broker_up", "1 if the broker answers.")
        broker: Any = Redis.from_url(tasks.broker_url(platform.settings), protocol=2)
        async with broker:
            for queue in (tasks.BOT_QUEUE, tasks.TIMEOUT_QUEUE):
                waiting = await broker.llen(f"{tasks.broker_prefix(platform.settings)}{queue}")
                waiting += await broker.hlen(backlog_key(platform.settings)) if queue == tasks.BOT_QUEUE else 0
                scrape.gauge("tasks_waiting", "Tasks in the broker that no worker has taken.", queue=queue).set(waiting)
        up.set(1)

    platform.metrics.probes.extend((measure_due_work, measure_outages, measure_queues))
