"""What matchmaking measures: the queue."""

from tablestream.api.store.v1.matchmaking_pb2 import StoredTicket
from tablestream.infra.telemetry.metrics import Metrics
from tablestream.matchmaking.queue.tickets import Tickets
from tablestream.matchmaking.storage import keys
from tablestream.matchmaking.storage.kind import now
from tablestream.rules.registry import title_ids

_WAIT_BOUNDS = (1, 2.5, 5, 10, 20, 30, 60, 120, 300, 600)


class QueueMetrics:
    """How many wait, and how long those had waited whom this replica seated."""

    def __init__(self, metrics: Metrics, tickets: Tickets) -> None:
        meaning = "From joining the queue until being seated."
        self._waits = {
            title: metrics.histogram("queue_wait_seconds", meaning, _WAIT_BOUNDS, title=title) for title in title_ids()
        }
        waiting = metrics.gauge("tickets_waiting", "Players and parties in the queue.")

        async def measure() -> None:
            waiting.value = await tickets.journal.count(keys.WAITING)

        metrics.probe(measure, waiting)

    def seated(self, ticket: StoredTicket) -> None:
        """Take note of a ticket's wait."""
        if (waits := self._waits.get(ticket.wish.title)) is not None:
            waits.observe(max(0, now() - ticket.queued) / 1e6)
