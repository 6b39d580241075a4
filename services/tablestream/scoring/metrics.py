"""What scoring measures: how far it is behind the engines, and what it couldn't record."""

import time

from tablestream.infra.redis import published
from tablestream.infra.redis.store import Store
from tablestream.infra.telemetry.metrics import Metrics
from tablestream.scoring.storage import keys
from tablestream.scoring.storage.ledger import Ledger


def probe_scoring(metrics: Metrics, store: Store) -> None:
    """Measure the outboxes and the ledger. Every replica finds the same."""

    async def measure(scrape: Metrics) -> None:
        async with store.redis.pipeline(transaction=False) as pipeline:
            pipeline.hlen(keys.set_aside(store).records)
            for partition in range(store.partitions):
                pipeline.xlen(published.outbox(store, partition))
                pipeline.xrange(published.outbox(store, partition), count=1)
            set_aside, *outboxes = await pipeline.execute()
        posted = [int(oldest[0][0].partition(b"-")[0]) / 1000 for oldest in outboxes[1::2] if oldest]
        lag = max([0, *(time.time() - moment for moment in posted)])
        scrape.gauge("results_waiting", "Finished matches that scoring has yet to record.").set(sum(outboxes[::2]))
        scrape.gauge("consumer_lag_seconds", "For how long the oldest of those has waited.").set(lag)
        scrape.gauge("set_aside_entries", "Results that couldn't be recorded, and wait for an operator.").set(set_aside)
        position = await Ledger(store).end()  # Last, since it alone waits for Redis's replicas.
        scrape.gauge("ledger_position", "How many results and corrections are recorded.").set(position)

    metrics.probes.append(measure)
