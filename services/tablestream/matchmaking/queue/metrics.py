"""What matchmaking measures: the queue."""

from tablestream.api.store.v1.matchmaking_pb2 import StoredTicket
from tablestream.infra.telemetry.metrics import Metrics
from tablestream.matchmaking.queue.tickets import Tickets
from tablestream.matchmaking.storage import keys
from tablestream.matchmaking.storage.kind import now
from tablestream.rules.registry import title_ids

_WAIT_BOUNDS = (1, 2.5, 5, 10, 20, 30, 60, 120, 300, 600)


class QueueMetrics:
    """Measures the queue's length, and the waits of the tickets that this replica seats."""

    def __init__(self, metrics: Metrics, tickets: Tickets) -> None:
        meaning = "From joining the queue until being seated."
        self._waits = {
            title: metrics.histogram("queue_wait_seconds", meaning, _WAIT_BOUNDS, title=title) for title in title_ids()
        }

        async def measure(scrape: Metrics) -> None:
            waiting = await tickets.journal.count(keys.WAITING)
            scrape.gauge("tickets_waiting", "Players and parties in the queue.").set(waiting)

        metrics.probes.append(measure)

    def seated(self, ticket: StoredTicket) -> None:
        """Record how long a ticket waited."""
        if (waits := self._waits.get(ticket.wish.title)) is not None:
            waits.observe(max(0, now() - ticket.queued) / 1e6)
