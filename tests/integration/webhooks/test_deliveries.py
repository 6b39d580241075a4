"""From the feed to a receiver, through the broker and a real worker. A test that starts one checks several things."""

import asyncio
from itertools import pairwise

import pytest
from google.protobuf.json_format import ParseDict
from standardwebhooks import Webhook, WebhookVerificationError

from tablestream.api.v1 import webhooks_pb2 as api
from tablestream.api.v1.app_events_pb2 import AppEvent
from tablestream.apps.storage.webhooks import KEPT_DELIVERIES
from tests.integration.backup.stores import back_up, bring_back, sibling
from tests.integration.matchmaking.club import Club
from tests.integration.webhooks.receivers import hang
from tests.integration.webhooks.sites import happen, hooked, log, settled
from tests.support.stack import eventually, open_stack


@pytest.fixture
async def working(club, receiver):
    club.stack.worker("--queue", "webhooks")
    await club.open()


async def test_a_match_reaches_the_app_signed_in_order_and_as_the_feed_has_it(club, receiver, working):
    site, results = await receiver(), await receiver()
    app, webhook_id, secret = await hooked(club, site)
    await app.CreateWebhook(url=results.url, event_types=["match.finished"])
    users = [await club.user(app, name) for name in ("ada", "ben")]
    await club.play_out((await app.table(player_ids=[user.id for user in users])).match_id, users)
    await app.told("match.finished", 2)
    webhook, events = await settled(app), await app.events()

    bodies = [Webhook(secret).verify(each.body, each.headers) for each in site.requests]
    assert [ParseDict(each["data"], AppEvent()) for each in bodies] == events
    assert [(each["type"], each["timestamp"]) for each in bodies] == [(e.type, e.time.ToJsonString()) for e in events]
    assert len({each.id for each in site.requests}) == len(events)
    assert [each.type for each in await results.has(2)] == ["match.finished"] * 2
    with pytest.raises(WebhookVerificationError):
        Webhook(secret).verify(results.requests[0].body, results.requests[0].headers)
    assert webhook.position == events[-1].position
    entries = await log(app, webhook_id)
    assert [(each.message_id, each.position) for each in entries] == [(r.id, r.position) for r in site.requests[::-1]]
    assert {(each.outcome, each.status_code, each.attempt) for each in entries} == {
        (api.DELIVERY_OUTCOME_ACCEPTED, 204, 1)
    }


async def test_replay_rotation_and_disabling(club, receiver, working):
    site = await receiver()
    app, webhook_id, first_secret = await hooked(club, site)
    await happen(club, app, "a", "a", "a")
    ids, positions = zip(*((each.id, each.position) for each in await site.has(3)), strict=True)

    async def sent_by(call):
        await settled(app)
        site.requests.clear()
        answer = await call()
        await site.has(1)
        await settled(app)
        return answer

    await sent_by(lambda: app.ReplayEvents(webhook_id=webhook_id, position=positions[1]))
    assert [each.id for each in site.requests] == [ids[1]]
    await sent_by(lambda: app.ReplayEvents(webhook_id=webhook_id, after_position=positions[0]))
    assert [each.id for each in site.requests] == [*ids[1:]]

    async def verifying(*secrets):
        ping = await sent_by(lambda: app.PingWebhook(webhook_id=webhook_id))
        ((request,), valid) = site.requests, []
        assert (request.id, request.type) == (ping.message_id, "webhook.ping")
        for secret in secrets:
            try:
                valid.append(bool(Webhook(secret).verify(request.body, request.headers)))
            except WebhookVerificationError:
                valid.append(False)
        return valid

    second = (await app.RotateWebhookSecret(webhook_id=webhook_id)).secret
    assert await verifying(first_secret, second) == [True, True]
    third = (await app.RotateWebhookSecret(webhook_id=webhook_id, overlap={"seconds": 0})).secret
    assert await verifying(first_secret, second, third) == [False, False, True]

    # Another webhook of the app shows when the event would have come.
    witness, moved = await receiver(), await receiver()
    await app.CreateWebhook(url=witness.url)
    await app.UpdateWebhook(webhook_id=webhook_id, enabled=False)
    await happen(club, app, "b")
    await witness.has(1)
    await app.UpdateWebhook(webhook_id=webhook_id, enabled=True, url=moved.url)
    assert [each.data["matchId"] for each in await moved.has(1)] == ["b"]
    assert [each.type for each in site.requests] == ["webhook.ping"]


async def test_retries_grow_and_keep_the_order_and_an_event_that_is_always_refused_is_given_up(club, receiver):
    club.stack.worker("--queue", "webhooks")
    await club.open(webhook_give_up_seconds=1)
    site = await receiver(
        lambda request: 503 if len(site.requests) <= 3 else 500 if request.type == "turn.ended" else 200
    )
    app, webhook_id, _ = await hooked(club, site)
    for kind in ("match.started", "turn.started", "turn.ended", "match.finished"):
        await happen(club, app, "a", kind=kind)
    await settled(app)

    assert [each.type for each in site.accepted] == ["match.started", "turn.started", "match.finished"]
    assert len({each.id for each in site.requests[:4]}) == 1
    gaps = [later.time - earlier.time for earlier, later in pairwise(site.requests[:4])]
    assert all(gap >= pause - 0.002 for gap, pause in zip(gaps, (0.02, 0.04, 0.08), strict=True))
    last, *earlier = await log(app, webhook_id, failed_only=True)
    assert (last.event_type, last.outcome, last.status_code) == ("turn.ended", api.DELIVERY_OUTCOME_REFUSED, 500)
    assert last.attempt == sum(each.type == "turn.ended" for each in site.requests) > 5
    assert not last.HasField("retry_time")
    assert all(each.HasField("retry_time") for each in earlier)

    site.answer = lambda _: 410
    await happen(club, app, "b")

    async def gone():
        return (await app.ListWebhooks()).webhooks[0].state == api.WEBHOOK_STATE_GONE

    await eventually(gone)
    site.answer = lambda _: 200
    await app.UpdateWebhook(webhook_id=webhook_id, enabled=True)
    assert (await site.has(4))[-1].data["matchId"] == "b"


async def test_a_burst_gets_through_while_many_receivers_hang_on_the_one_worker_process(club, receiver):
    club.stack.worker("--queue", "webhooks")
    await club.open(webhook_timeout_seconds=60)
    dead, site = await receiver(lambda _: hang), await receiver()
    for _ in range(4):
        other, *_ = await hooked(club, dead)
        for _ in range(4):
            await other.CreateWebhook(url=dead.url)
        await happen(club, other, *"abcdefghij")
    await eventually(lambda: len(dead.requests) == 20 * 4)
    app, webhook_id, _ = await hooked(club, site)
    await happen(club, app, *[f"m{number // 3}" for number in range(1200)])
    await settled(app)

    in_order = sorted(site.requests, key=lambda each: int(each.data["matchId"][1:]))
    assert [each.position for each in in_order] == [each.position for each in await app.events()]
    assert site.connections <= 100
    assert len(await log(app, webhook_id)) == KEPT_DELIVERIES
    assert dead.connections == 20 * 4


async def test_a_banned_app_gets_nothing_and_later_is_told_what_the_feed_no_longer_has(club, receiver, working):
    site, witness = await receiver(), await receiver()
    (app, *_), (other, *_) = await hooked(club, site, event_types=["turn.started"]), await hooked(club, witness)
    await club.operator.SetBan(account_id=app.id, banned=True)
    await happen(club, app, *"a" * 30, max_app_events=10)
    await happen(club, other, "b")
    await witness.has(1)
    await settled(other)
    assert site.requests == []

    await club.operator.SetBan(account_id=app.id, banned=False)
    assert sorted(each.type for each in await site.has(11)) == ["turn.started"] * 10 + ["webhook.events_missed"]


async def test_nothing_is_lost_with_the_worker_the_broker_or_matchmaking(redis_url, private_redis, tmp_path, receiver):
    site = await receiver(lambda _: hang)
    async with open_stack(redis_url, tmp_path, private_redis.url) as stack:
        stack.settings |= {"webhook_allowed_networks": "127.0.0.1", "webhook_timeout_seconds": 0.7}
        stack.settings |= {"webhook_retry_seconds": 0.02}
        club, worker = Club(stack), stack.worker("--queue", "webhooks")
        service = await stack.start("matchmaking")
        app, *_ = await hooked(club, site)
        await happen(club, app, "worker")
        await eventually(lambda: site.requests)
        worker.kill()
        site.answer = lambda _: 200
        worker.start()
        assert (await site.has(1))[0].id == site.requests[0].id

        await settled(app)
        await asyncio.to_thread(private_redis.kill)
        await happen(club, app, "broker")

        async def leased():
            return (await app.ListWebhooks()).webhooks[0].waiting_count

        await eventually(leased)
        await service.stop()
        await happen(club, app, "matchmaking")
        await asyncio.to_thread(private_redis.start)
        await stack.start("matchmaking")
        await stack.replica("matchmaking")
        await eventually(
            lambda: {each.data["matchId"] for each in site.accepted} == {"worker", "broker", "matchmaking"}
        )


async def test_a_restored_webhook_sends_what_was_waiting_and_tells_of_the_restore(club, receiver, tmp_path):
    site = await receiver()
    await club.open(webhook_timeout_seconds=0.1)
    app, _, secret = await hooked(club, site, event_types=["turn.started"])
    await happen(club, app, "a")
    await back_up(club.stack, tmp_path / "backup")
    restored = await sibling(club.stack)
    await bring_back(restored, tmp_path / "backup")
    restored.worker("--concurrency", "1")  # With no queue named, it starts the webhooks' worker for the first task.
    await restored.start("matchmaking", webhook_allowed_networks="127.0.0.1")
    types = {Webhook(secret).verify(each.body, each.headers)["type"] for each in await site.has(2)}
    assert types == {"turn.started", "server.restored"}
