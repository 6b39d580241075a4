"""Tells apps that their server has gone back to a backup."""

from tablestream.api.v1.app_events_pb2 import AppEvent
from tablestream.apps.feed.feeds import Addition, Feeds
from tablestream.apps.feed.relay import Relay
from tablestream.apps.settings import AppSettings
from tablestream.infra.app_events import EventType
from tablestream.infra.config.settings import load
from tablestream.infra.redis.store import Store
from tablestream.rules.splicing import time_fields


async def announce_restore(store: Store, app_ids: list[str], backup_ms: int) -> None:
    """Add `server.restored` to feeds, after all that happened before the backup. Call it only while no service runs."""
    settings = load(AppSettings)
    feeds = Feeds(store, settings)
    relay = Relay(store, settings, feeds)
    while not await relay.relay_once():
        pass
    for app_id in app_ids:
        event = AppEvent(type=EventType.SERVER_RESTORED, app_id=app_id, backup_time=time_fields(backup_ms))
        event.time.GetCurrentTime()
        await feeds.append([Addition(app_id=app_id, event=event.SerializeToString())])
