"""A webhook's order and retries over days, on a clock of the test's own."""

from collections import Counter
from functools import partial
from itertools import pairwise

import pytest

from tablestream.api.store.v1.webhooks_pb2 import StoredWebhook
from tablestream.api.v1 import webhooks_pb2 as api
from tablestream.api.v1.app_events_pb2 import AppEvent
from tablestream.apps.webhooks import schedule
from tablestream.infra.app_events import OVERLOADED

SECOND, MINUTE, HOUR, DAY = 1000, 60_000, 3_600_000, 86_400_000
POLICY = schedule.RetryPolicy(5 * SECOND, 3 * DAY)


class Site:
    """Plays the feed, the dispatcher, a worker and the receiver, which takes the positions that it `accepts`."""

    def __init__(self, accepts, refusal=500):
        self.accepts, self.refusal = accepts, refusal
        self.webhook = StoredWebhook(app_id="a", state=api.WEBHOOK_STATE_ENABLED)
        self.now, self.feed, self.log = 1, [], []

    def happens(self, *match_ids):
        for match_id in match_ids:
            self.feed.append(AppEvent(position=len(self.feed) + 1, type="turn.started", match_id=match_id))

    def wait(self, duration):
        ends, webhook = self.now + duration, self.webhook
        while self.now < ends and webhook.state == api.WEBHOOK_STATE_ENABLED:
            self.log += schedule.read(webhook, self.feed[webhook.position :][: schedule.room(webhook)], self.now)
            if self.now >= webhook.lease_ends_ms:
                webhook.lease_ends_ms = 0
            if not webhook.lease_ends_ms and (attempts := [*self._send()]):
                self.now += 10
                self.log += schedule.record(webhook, attempts, self.now, POLICY)
                self.now += 1
            else:
                due = schedule.next_due(webhook) or ends
                assert due > self.now
                self.now = min(due, ends)

    def _send(self):
        for sequence in schedule.next_batch(self.webhook, self.now, 100):
            for each in sequence:
                attempt = partial(
                    api.ReportDeliveriesRequest.Attempt, message_id=schedule.message_id(self.webhook, each)
                )
                if not self.accepts(each.position):
                    yield attempt(outcome=api.DELIVERY_OUTCOME_REFUSED, status_code=self.refusal)
                    if self.refusal in OVERLOADED:
                        return
                    break
                yield attempt(outcome=api.DELIVERY_OUTCOME_ACCEPTED, status_code=204)

    @property
    def accepted(self):
        return [each.position for each in self.log if each.outcome == api.DELIVERY_OUTCOME_ACCEPTED]

    def tries(self, position):
        return [each.time.ToMilliseconds() for each in self.log if each.position == position]


def test_pauses_double_up_to_an_hour_and_a_receiver_that_accepts_nothing_loses_nothing():
    site = Site(lambda _: False)
    site.happens("a")
    site.wait(5 * DAY)
    pauses = [(later - earlier) // SECOND for earlier, later in pairwise(site.tries(1))]
    assert pauses[:12] == [5, 10, 20, 40, 80, 160, 320, 640, 1280, 2560, 3600, 3600]
    site.accepts = lambda _: True
    site.wait(HOUR)
    assert site.accepted == [1]


@pytest.mark.parametrize("outage", [10 * SECOND, 100 * SECOND, 10 * MINUTE, 5 * HOUR, 4 * DAY])
def test_after_an_outage_of_any_length_each_match_has_its_events_in_order(outage):
    site = Site(lambda _: False)
    for _ in range(5):
        site.happens(*"abcab")
        site.wait(outage // 5 + 321)
    site.accepts = lambda _: True
    site.happens("b")
    site.wait(HOUR)
    for match_id in "abc":
        positions = [each.position for each in site.feed if each.match_id == match_id]
        assert [each for each in site.accepted if each in positions] == positions


def test_one_success_has_all_that_waited_long_sent_at_once():
    site = Site(lambda _: False)
    site.happens(*"aab")
    site.wait(DAY)
    site.accepts = lambda _: True
    site.happens("c")
    site.wait(SECOND)
    assert sorted(site.accepted) == [1, 2, 3, 4]


def test_an_event_that_is_always_refused_holds_up_its_own_match_briefly_and_is_given_up_after_days():
    site = Site(lambda position: position != 1)
    site.happens(*"aab")
    site.wait(SECOND)
    assert site.accepted == [3]
    site.wait(80 * SECOND)
    assert site.accepted == [3, 2]
    site.happens("a")
    site.wait(SECOND)
    assert site.accepted == [3, 2, 4]
    site.wait(4 * DAY)
    assert 3 * DAY <= site.tries(1)[-1] <= 3 * DAY + HOUR
    assert not site.webhook.waiting


def test_an_event_long_refused_does_not_hold_up_the_next_of_its_match_until_its_own_retry():
    site = Site(lambda position: position != 1)
    site.happens("a")
    site.wait(DAY + MINUTE)
    site.happens("a")
    site.wait(SECOND)
    assert site.accepted == [2]


def test_more_refused_events_than_can_wait_make_way_for_the_others():
    site = Site(lambda position: position % 2)
    site.happens(*map(str, range(3 * schedule.MAX_WAITING)))
    site.wait(5 * MINUTE)
    assert sorted(site.accepted) == [each.position for each in site.feed[::2]]
    displaced = [each for each in site.log if each.outcome == api.DELIVERY_OUTCOME_DISPLACED]
    assert len(site.webhook.waiting) <= schedule.MAX_WAITING
    assert len(displaced) + len(site.webhook.waiting) == len(site.feed) // 2


def test_a_webhook_that_is_full_and_has_failed_for_days_is_disabled_and_keeps_its_place():
    site = Site(lambda _: False)
    site.happens(*map(str, range(schedule.MAX_WAITING + 1)))
    site.wait(5 * MINUTE)
    assert site.webhook.state == api.WEBHOOK_STATE_ENABLED
    site.now += 3 * DAY
    site.wait(MINUTE)
    assert site.webhook.state == api.WEBHOOK_STATE_ABANDONED
    assert len(site.webhook.waiting) == site.webhook.position == schedule.MAX_WAITING


@pytest.mark.parametrize("outage", [0, HOUR])
@pytest.mark.parametrize("refusal", [429, 503])
def test_a_receiver_that_takes_one_event_a_second_gets_all_of_a_backlog(refusal, outage, monkeypatch):
    monkeypatch.setattr(schedule, "MAX_WAITING", 50)
    monkeypatch.setattr(schedule, "_RESERVED", 10)
    site, seconds = Site(lambda _: False, 502), Counter()

    def first_in_its_second(_):
        seconds[site.now // SECOND] += 1
        return seconds[site.now // SECOND] == 1

    site.happens(*map(str, range(150)))
    site.wait(outage)
    site.accepts, site.refusal = first_in_its_second, refusal
    site.wait(2 * outage + 10 * MINUTE)
    assert len(site.accepted) == len(site.feed)


def test_an_event_that_always_overloads_a_receiver_which_takes_others_is_given_up_too():
    site = Site(lambda position: position != 1, 503)
    for _ in range(4):
        site.happens("a")
        site.wait(DAY + HOUR)
    site.happens("a")
    site.wait(2 * HOUR)
    assert (site.accepted, len(site.webhook.waiting)) == ([2, 3, 4, 5], 0)


def test_a_receiver_that_is_back_for_a_moment_in_an_outage_of_days_loses_nothing():
    site = Site(lambda _: False, 502)
    site.happens(*"abc")
    for back_for in ({1}, set()):
        site.wait(4 * DAY)
        site.accepts = back_for.__contains__
        site.wait(2 * HOUR)
    site.accepts = lambda _: True
    site.wait(HOUR)
    assert site.accepted == [1, 2, 3]
