"""Puts the apps' service together."""

from typing import Any

from tablestream.api.v1 import apps_pb2
from tablestream.apps.feed.feeds import Feeds
from tablestream.apps.feed.relay import Relay
from tablestream.apps.feed.servicer import FeedMethods
from tablestream.apps.settings import AppSettings
from tablestream.apps.storage.webhooks import WebhookStore
from tablestream.apps.webhooks.dispatcher import Dispatcher
from tablestream.apps.webhooks.servicer import WebhookMethods
from tablestream.infra.config.settings import load
from tablestream.infra.platform import Platform, Service
from tablestream.infra.rpc.handlers import JoinedServicer

SERVICE = apps_pb2.DESCRIPTOR.services_by_name["AppService"]


def build(platform: Platform, overrides: dict[str, Any]) -> Service:
    """Return `AppService` and its jobs."""
    settings = load(AppSettings, **overrides)
    feeds = Feeds(platform.store, settings)
    relay = Relay(platform.store, settings, feeds)
    platform.metrics.probes.append(relay.measure)
    webhooks = WebhookStore(platform.store)
    dispatcher = Dispatcher(platform, settings, feeds, webhooks)
    servicer = JoinedServicer(
        FeedMethods(feeds, platform.settings.max_page_size),
        WebhookMethods(platform, settings, feeds, webhooks, dispatcher.wake),
    )
    return Service({SERVICE: servicer}, [relay.follow, feeds.follow, dispatcher.follow])
