"""Puts the reviews' service together."""

from typing import Any

from tablestream.api.v1 import reviews_pb2
from tablestream.infra.config.settings import load
from tablestream.infra.platform import Platform, Service
from tablestream.reviews.dispatch import TaskSender
from tablestream.reviews.servicer import ReviewServicer
from tablestream.reviews.settings import ReviewSettings

SERVICE = reviews_pb2.DESCRIPTOR.services_by_name["ReviewService"]


def build(platform: Platform, overrides: dict[str, Any]) -> Service:
    """Return `ReviewService`."""
    settings = load(ReviewSettings, **overrides)
    sender = TaskSender(platform.settings, 2 * settings.max_waiting_reviews)
    servicer = ReviewServicer(platform, settings, sender)
    platform.metrics.probes.append(servicer.measure)
    return Service({SERVICE: servicer}, [sender.close_at_exit])
