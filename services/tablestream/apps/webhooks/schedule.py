"""Decides which of a webhook's events are sent next, and what follows from each attempt. The time is passed in.

Events about one match go in order, and a failure holds back those behind it. After `HOLDING_FAILURES` a later one is
tried too, but only straight after the first has failed once more. So an outage of any length keeps the order, while an
event that the receiver always refuses holds up its match for a minute or so, and no other match at all.
"""

import secrets
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from tablestream.api.store.v1.webhooks_pb2 import StoredWebhook, WaitingEvent
from tablestream.api.v1 import webhooks_pb2 as api
from tablestream.api.v1.app_events_pb2 import AppEvent
from tablestream.infra.app_events import OVERLOADED, EventType
from tablestream.rules.splicing import time_fields

PING = "webhook.ping"
EVENTS_MISSED = "webhook.events_missed"

MAX_WAITING = 500
"""Further events stay in the feed, unread, until there is room."""
HOLDING_FAILURES = 5

_RESERVED = 100
"""Of that room, this much is kept until all that waits has long failed. New events then show if the receiver is up."""
_LONGEST_PAUSE_MS = 3_600_000
_OVERLOAD_PAUSE_MS = 1000
_GONE = 410


class RetryPolicy(NamedTuple):
    """The operator's settings."""

    first_pause_ms: int
    give_up_ms: int


def message_id(webhook: StoredWebhook, waiting: WaitingEvent) -> str:
    """Return an event's `webhook-id`. It names the app, since two apps' feeds can have the same position."""
    return f"evt_{abs(waiting.position)}_{webhook.app_id}"


def wants(webhook: StoredWebhook, event_type: str) -> bool:
    """Return whether a type passes a webhook's filter. No filter hides that the app's view may be wrong."""
    always = (EventType.SERVER_RESTORED, EVENTS_MISSED)
    return not webhook.event_types or event_type in webhook.event_types or event_type in always


def room(webhook: StoredWebhook) -> int:
    """Return how many more events can wait, if those that the receiver keeps refusing make way."""
    queues = [queue for queue in _queues(webhook) if not _makes_way(queue[0])]
    stuck = queues and all(queue[0].failures >= HOLDING_FAILURES for queue in queues)
    return max(0, MAX_WAITING - (0 if stuck else _RESERVED) - sum(map(len, queues)))


def read(webhook: StoredWebhook, events: Iterable[AppEvent], now: int) -> list[api.Delivery]:
    """Take in the feed's next events, for which there must be `room`. Return log entries for those that made way."""
    for event in events:
        webhook.position = event.position
        if wants(webhook, event.type):
            add(webhook, event, now)
    displaced = [each for each in webhook.waiting if _makes_way(each)][: max(0, len(webhook.waiting) - MAX_WAITING)]
    entries = [_entry(webhook, each, now, api.DELIVERY_OUTCOME_DISPLACED) for each in displaced]
    drop(webhook, {each.position for each in displaced})
    return entries


def add(webhook: StoredWebhook, event: AppEvent, now: int) -> None:
    """Have an event of the feed sent."""
    subject = zlib.crc32((event.match_id or event.table_id or event.tournament_id or event.player_id).encode())
    webhook.waiting.add(position=event.position, type=event.type, subject=subject, due_ms=now)


def notify(webhook: StoredWebhook, event_type: str, now: int) -> WaitingEvent:
    """Have an event about the webhook itself sent, unless one of this type is waiting."""
    for each in webhook.waiting:
        if each.type == event_type:
            return each
    number, notice = secrets.randbits(48) + 1, AppEvent(type=event_type, app_id=webhook.app_id, time=time_fields(now))
    return webhook.waiting.add(position=-number, type=event_type, subject=number >> 16, due_ms=now, notice=notice)


def drop(webhook: StoredWebhook, positions: set[int]) -> None:
    """Stop waiting for events."""
    for index in reversed(range(len(webhook.waiting) if positions else 0)):
        if webhook.waiting[index].position in positions:
            del webhook.waiting[index]


def drop_if(webhook: StoredWebhook, unwanted: Callable[[WaitingEvent], bool]) -> None:
    """Stop waiting for those events of the feed that are `unwanted`."""
    drop(webhook, {each.position for each in webhook.waiting if each.position > 0 and unwanted(each)})


def next_batch(webhook: StoredWebhook, now: int, most: int) -> list[list[WaitingEvent]]:
    """Return the events to send now, in sequences that must each stop at a failure. The longest overdue come first."""
    ready = []
    for queue in _queues(webhook):
        if (due := _queue_due(webhook, queue)) <= now:
            ready.append((due, _sequence(webhook, queue, now)))
    batch = []
    for _, sequence in sorted(ready, key=lambda each: each[0]):
        if most > 0:
            batch.append(sequence[:most])
            most -= len(sequence)
    return batch


def next_due(webhook: StoredWebhook) -> int | None:
    """Return when there is next something to do for a webhook, unless its feed grows."""
    if webhook.state != api.WEBHOOK_STATE_ENABLED:
        return None
    if webhook.lease_ends_ms:
        return webhook.lease_ends_ms
    return min((_queue_due(webhook, queue) for queue in _queues(webhook)), default=None)


def record(
    webhook: StoredWebhook, attempts: Iterable[api.ReportDeliveriesRequest.Attempt], now: int, policy: RetryPolicy
) -> list[api.Delivery]:
    """Take in what became of a batch, and return the entries for the log."""
    waiting = {message_id(webhook, each): each for each in webhook.waiting}
    entries, done = [], set()
    for attempt in attempts:
        if (event := waiting.pop(attempt.message_id, None)) is None:
            continue  # The app has dropped it meanwhile.
        entry = _entry(webhook, event, now, attempt.outcome)
        entry.attempt, entry.status_code = event.failures + 1, attempt.status_code
        entry.duration.FromMilliseconds(attempt.duration_ms)
        failed = attempt.outcome != api.DELIVERY_OUTCOME_ACCEPTED
        event.unheard = attempt.outcome != api.DELIVERY_OUTCOME_REFUSED or attempt.status_code in OVERLOADED
        if failed and (webhook.url_changed or _retries(webhook, event, now, policy)):
            entry.retry_time.FromMilliseconds(max(event.due_ms, now))
        else:
            done.add(event.position)
        entries.append(entry)
    drop(webhook, done)
    if webhook.url_changed:
        return entries  # How the old URL answers says nothing about the new one.
    if any(entry.status_code in OVERLOADED for entry in entries):
        webhook.lease_ends_ms = now + min(_OVERLOAD_PAUSE_MS, policy.first_pause_ms)
    if any(entry.outcome == api.DELIVERY_OUTCOME_ACCEPTED for entry in entries):
        webhook.accepted_ms, webhook.failing_since_ms = now, 0
    elif entries:
        webhook.failing_since_ms = webhook.failing_since_ms or now
    if webhook.state == api.WEBHOOK_STATE_ENABLED:
        if any(entry.status_code == _GONE for entry in entries):
            webhook.state = api.WEBHOOK_STATE_GONE
        elif 0 < webhook.failing_since_ms <= now - policy.give_up_ms and not room(webhook):
            webhook.state = api.WEBHOOK_STATE_ABANDONED
    return entries


def _retries(webhook: StoredWebhook, event: WaitingEvent, now: int, policy: RetryPolicy) -> bool:
    """Count a failure, and return whether the event is to be tried again."""
    if _is_suspect(webhook, event):
        event.set_aside, event.first_failed_ms = True, now  # The days of an outage don't count against it.
    at_fault = event.set_aside and (not event.unheard or webhook.accepted_ms >= event.last_failed_ms)
    event.due_ms = now + min(policy.first_pause_ms << min(event.failures, 30), _LONGEST_PAUSE_MS)
    event.failures += 1
    event.first_failed_ms, event.last_failed_ms = event.first_failed_ms or now, now
    return event.type != PING and not (at_fault and now - event.first_failed_ms >= policy.give_up_ms)


def _makes_way(event: WaitingEvent) -> bool:
    return event.set_aside and not event.unheard


def _is_suspect(webhook: StoredWebhook, event: WaitingEvent) -> bool:
    """The receiver has accepted another since this last failed. Either it is back, or it refuses just this one."""
    return event.failures >= HOLDING_FAILURES and webhook.accepted_ms >= event.last_failed_ms and not event.set_aside


def _queue_due(webhook: StoredWebhook, queue: list[WaitingEvent]) -> int:
    if queue[0].failures < HOLDING_FAILURES:
        return queue[0].due_ms
    due = min(each.due_ms for each in queue)
    return min(due, webhook.accepted_ms) if _is_suspect(webhook, queue[0]) else due


def _sequence(webhook: StoredWebhook, queue: list[WaitingEvent], now: int) -> list[WaitingEvent]:
    """Return what to send of a queue that is due."""
    first, *rest = queue
    if not first.failures:
        return queue
    if first.failures >= HOLDING_FAILURES and first.due_ms > now and not _is_suspect(webhook, first):
        probe = next((each for each in rest if each.due_ms <= now), None)
        if (
            probe
            and first.last_failed_ms >= probe.due_ms
            and all(first.last_failed_ms > x.last_failed_ms for x in rest)
        ):
            return [probe]
    return [first]


def _queues(webhook: StoredWebhook) -> Iterator[list[WaitingEvent]]:
    by_subject = defaultdict(list)
    for each in webhook.waiting:
        if each.set_aside:
            yield [each]
        else:
            by_subject[each.subject].append(each)
    yield from by_subject.values()


def _entry(
    webhook: StoredWebhook, event: WaitingEvent, now: int, outcome: api.DeliveryOutcome.ValueType
) -> api.Delivery:
    return api.Delivery(
        message_id=message_id(webhook, event),
        position=max(0, event.position),
        event_type=event.type,
        time=time_fields(now),
        outcome=outcome,
    )
