"""What tests of webhooks do as an app, in few words."""

from tablestream.api.v1.app_events_pb2 import AppEvent
from tablestream.apps.feed.feeds import Addition, Feeds
from tablestream.apps.settings import AppSettings
from tests.support.stack import eventually


async def happen(club, app, *match_ids, kind="turn.started", **settings):
    """Put an event for each match into an app's feed."""
    events = [AppEvent(type=kind, app_id=app.id, match_id=each, time={"seconds": 1}) for each in match_ids]
    feeds = Feeds(await club.store(), AppSettings(**settings))
    await feeds.append([Addition(app_id=app.id, event=each.SerializeToString()) for each in events])


async def hooked(club, receiver, **fields):
    app = await club.account("APP")
    made = await app.CreateWebhook(url=receiver.url, **fields)
    return app, made.webhook.id, made.secret


async def settled(app):
    """Wait until the app's first webhook has nothing left to send, and return it."""

    async def idle():
        webhook = (await app.ListWebhooks()).webhooks[0]
        return not webhook.waiting_count and not (await app.ListEvents(after_position=webhook.position)).events

    await eventually(idle)
    return (await app.ListWebhooks()).webhooks[0]


async def log(app, webhook_id, **fields):
    entries, token = [], ""
    while True:
        page = await app.ListDeliveries(webhook_id=webhook_id, page_size=200, page_token=token, **fields)
        entries += page.deliveries
        if not (token := page.next_page_token):
            return entries
