"""Looking after webhooks. No worker runs here, so nothing is posted."""

import asyncio
import base64
import json
from dataclasses import replace
from ipaddress import ip_address

from redis.asyncio import Redis

from tablestream.api.v1 import webhooks_pb2 as api
from tablestream.api.v1.apps_pb2_grpc import AppServiceStub
from tablestream.infra.auth.callers import Role
from tests.integration.webhooks.sites import happen, log
from tests.support.stack import bearer, eventually, refusal

URL = "https://site.test/hook"


async def reason(call):
    return (await refusal(call)).reason


async def next_task(club):
    """Take a task from the queue, as a worker would."""
    async with Redis.from_url(club.stack.settings["broker_url"]) as broker:
        queue = f"{club.stack.settings['key_prefix']}:broker:webhooks"
        return json.loads(base64.b64decode(json.loads(await eventually(lambda: broker.rpop(queue)))["body"]))[1]


async def test_a_repeat_gets_the_same_secret_and_an_app_has_only_so_many_webhooks(club):
    await club.open(max_webhooks=2)
    app = await club.account("APP")
    first, again = await asyncio.gather(*(app.CreateWebhook(url=URL, request_id="r") for _ in range(2)))
    assert first == again
    assert first.secret.startswith("whsec_")
    assert await reason(app.CreateWebhook(url=URL + "s", request_id="r")) == "REQUEST_ID_REUSED"
    raced = await asyncio.gather(*(app.CreateWebhook(url=URL) for _ in range(4)), return_exceptions=True)
    (second,) = (each for each in raced if not isinstance(each, Exception))
    assert await reason(app.CreateWebhook(url=URL)) == "TOO_MANY_WEBHOOKS"
    assert await app.CreateWebhook(url=URL, request_id="r") == first

    rotated, again = [await app.RotateWebhookSecret(webhook_id=first.webhook.id, request_id="s") for _ in range(2)]
    assert rotated == again
    assert rotated.secret != first.secret
    assert 86_400 <= rotated.webhook.previous_secret_expire_time.seconds - first.webhook.create_time.seconds < 87_000
    assert "whsec_" not in str(await app.ListWebhooks())
    for each in (first, second):
        await app.DeleteWebhook(webhook_id=each.webhook.id)
    assert await club.keys("{apps}:*") == []


async def test_a_bad_request_is_refused_with_its_cause_and_changes_nothing(club, names):
    await club.open()
    app, names["inside.test"] = await club.account("APP"), [ip_address("127.0.0.1")]
    webhook = {"webhook_id": (await app.CreateWebhook(url=URL)).webhook.id}
    before = (await app.UpdateWebhook(**webhook, enabled=False)).webhook
    for url in ("http://127.0.0.1/", "http://localhost:8080/", "https://inside.test/"):
        assert await reason(app.CreateWebhook(url=url)) == "ADDRESS_NOT_ALLOWED"
        assert await reason(app.UpdateWebhook(**webhook, url=url)) == "ADDRESS_NOT_ALLOWED"
    for call, field in (
        (app.CreateWebhook(url="site.test"), "url"),
        (app.CreateWebhook(url=URL, event_types=["turn.begun"]), "event_types"),
        (app.UpdateWebhook(**webhook, url=""), "url"),
        (app.UpdateWebhook(**webhook, filter={"event_types": [""]}), "filter.event_types"),
        (app.RotateWebhookSecret(**webhook, overlap={"seconds": 8 * 86_400}), "overlap"),
        (app.ReplayEvents(**webhook), "position"),
        (app.ReplayEvents(**webhook, after_position=99), "after_position"),
        (app.ListDeliveries(**webhook, page_token="x"), "page_token"),
        (app.DeleteWebhook(webhook_id="a b"), "webhook_id"),
    ):
        assert (await refusal(call)).metadata["field"] == field
    assert await reason(app.ReplayEvents(**webhook, position=99)) == "EVENT_NOT_FOUND"
    assert await reason(app.PingWebhook(**webhook)) == "WEBHOOK_DISABLED"
    await happen(club, app, *"a" * 30, max_app_events=10)
    assert await reason(app.ReplayEvents(**webhook, after_position=before.position)) == "POSITION_EXPIRED"
    assert list((await app.ListWebhooks()).webhooks) == [before]


async def test_nobody_else_sees_or_touches_an_apps_webhook(club):
    await club.open()
    app, other = await club.account("APP"), await club.account("APP")
    webhook = {"webhook_id": (await app.CreateWebhook(url=URL, request_id="r")).webhook.id}
    assert not (await other.ListWebhooks()).webhooks
    assert (await other.CreateWebhook(url=URL, request_id="r")).webhook.id != webhook["webhook_id"]
    user, worker = await club.user(app, "ada"), replace(app, token=club.stack.token(Role.WEBHOOK_SENDER, app.id))
    for method in ("UpdateWebhook", "DeleteWebhook", "RotateWebhookSecret", "PingWebhook", "ListDeliveries"):
        assert await reason(getattr(other, method)(**webhook)) == "WEBHOOK_NOT_FOUND"
        for outsider in (user, worker):
            assert await reason(getattr(outsider, method)(**webhook)) == "ROLE_NOT_ALLOWED"
    assert await reason(other.ReplayEvents(**webhook, after_position=0)) == "WEBHOOK_NOT_FOUND"


async def test_a_task_holds_no_secret_and_its_token_reports_on_its_own_batch_once(club):
    replica = await club.open()
    await club.stack.replica("matchmaking")
    app = await club.account("APP")
    made = await app.CreateWebhook(url=URL)
    await happen(club, app, *"aab")
    task = await next_task(club)
    assert made.secret.removeprefix("whsec_") not in str(task)
    assert [len(each) for each in task["sequences"]] == [2, 1]

    report = AppServiceStub(replica.channel).ReportDeliveries
    attempts = [{"message_id": task["sequences"][0][0]["id"], "outcome": api.DELIVERY_OUTCOME_TIMED_OUT}]
    request = api.ReportDeliveriesRequest(attempts=attempts)
    assert await reason(report(request, metadata=bearer(app.token))) == "ROLE_NOT_ALLOWED"
    for _ in range(2):
        await report(request, metadata=bearer(task["token"]))
    assert [each.attempt for each in await log(app, made.webhook.id)] == [1]

    skipped = await app.ReplayEvents(webhook_id=made.webhook.id, after_position=(await app.events())[-1].position)
    assert skipped.webhook.waiting_count == 0


async def test_what_the_old_url_answers_after_a_move_neither_disables_nor_delays_the_new_one(club):
    replica = await club.open(webhook_retry_seconds=3600)
    app = await club.account("APP")
    webhook_id = (await app.CreateWebhook(url=URL)).webhook.id
    await happen(club, app, "a")

    async def state_after_410(task):
        attempt = {"message_id": task["sequences"][0][0]["id"], "outcome": api.DELIVERY_OUTCOME_REFUSED}
        request = api.ReportDeliveriesRequest(attempts=[attempt | {"status_code": 410}])
        await AppServiceStub(replica.channel).ReportDeliveries(request, metadata=bearer(task["token"]))
        return (await app.ListWebhooks()).webhooks[0].state

    old = await next_task(club)
    await app.UpdateWebhook(webhook_id=webhook_id, url=URL + "/new")
    assert await state_after_410(old) == api.WEBHOOK_STATE_ENABLED
    new = await next_task(club)
    assert (new["url"], new["sequences"][0][0]["id"]) == (URL + "/new", old["sequences"][0][0]["id"])
    assert await state_after_410(new) == api.WEBHOOK_STATE_GONE


async def test_a_webhook_goes_on_by_itself_after_its_receiver_was_overloaded(club):
    replica = await club.open()
    app = await club.account("APP")
    webhook_id = (await app.CreateWebhook(url=URL)).webhook.id
    ping = await app.PingWebhook(webhook_id=webhook_id)
    token = (await next_task(club))["token"]
    await happen(club, app, "a")
    attempt = {"message_id": ping.message_id, "outcome": api.DELIVERY_OUTCOME_REFUSED, "status_code": 429}
    request = api.ReportDeliveriesRequest(attempts=[attempt])
    await AppServiceStub(replica.channel).ReportDeliveries(request, metadata=bearer(token))
    task, (refused,) = await next_task(club), await log(app, webhook_id)
    assert '"matchId":"a"' in task["sequences"][0][0]["body"]
    assert task["timestamp"] > refused.time.seconds
