"""What scoring measures: how far it is behind the engines, and what it couldn't record."""

import time
from typing import Any

from tablestream.infra.redis import published
from tablestream.infra.redis.store import Store
from tablestream.infra.telemetry.metrics import Metrics
from tablestream.scoring.storage import keys
from tablestream.scoring.storage.ledger import Ledger


def probe_scoring(metrics: Metrics, store: Store) -> None:
    """Measure the outboxes and the ledger. Every replica finds the same."""
    waiting = metrics.gauge("results_waiting", "Finished matches that scoring has yet to record.")
    lag = metrics.gauge("consumer_lag_seconds", "For how long the oldest of those has waited.")
    set_aside = metrics.gauge("set_aside_entries", "Results that couldn't be recorded, and wait for an operator.")
    position = metrics.gauge("ledger_position", "How many results and corrections are recorded.")

    async def measure() -> None:
        redis: Any = store.redis
        async with redis.pipeline(transaction=False) as pipeline:
            pipeline.hlen(keys.set_aside(store).records)
            for partition in range(store.partitions):
                pipeline.xlen(published.outbox(store, partition))
                pipeline.xrange(published.outbox(store, partition), count=1)
            set_aside.value, *outboxes = await pipeline.execute()
        waiting.value = sum(outboxes[::2])
        posted = [int(oldest[0][0].partition(b"-")[0]) / 1000 for oldest in outboxes[1::2] if oldest]
        lag.value = max([0, *(time.time() - moment for moment in posted)])
        position.value = await Ledger(store).end()

    metrics.probe(measure, waiting, lag, set_aside, position)
