"""What scoring measures: how far it is behind the engines, and what it couldn't record."""

from tablestream.infra.eventlog.outboxes import backlog
from tablestream.infra.redis import published
from tablestream.infra.redis.store import Store
from tablestream.infra.telemetry.metrics import Metrics
from tablestream.scoring.storage import keys
from tablestream.scoring.storage.ledger import Ledger


def probe_scoring(metrics: Metrics, store: Store) -> None:
    """Measure the outboxes and the ledger. Every replica finds the same."""

    async def measure(scrape: Metrics) -> None:
        waiting, lag = await backlog(store, [published.outbox(store, each) for each in range(store.partitions)])
        set_aside = await store.redis.hlen(keys.set_aside(store).records)
        scrape.gauge("results_waiting", "Finished matches that scoring has yet to record.").set(waiting)
        scrape.gauge("consumer_lag_seconds", "For how long the oldest of those has waited.").set(lag)
        scrape.gauge("set_aside_entries", "Results that couldn't be recorded, and wait for an operator.").set(set_aside)
        position = await Ledger(store).end()  # Last, since it alone waits for Redis's replicas.
        scrape.gauge("ledger_position", "How many results and corrections are recorded.").set(position)

    metrics.probes.append(measure)
