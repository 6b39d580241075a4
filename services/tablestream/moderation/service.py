"""Puts the moderation service together."""

from typing import Any

from tablestream.api.v1 import moderation_pb2
from tablestream.infra.platform import Platform, Service
from tablestream.infra.ports import Players
from tablestream.infra.rpc.handlers import JoinedServicer

SERVICE = moderation_pb2.DESCRIPTOR.services_by_name["ModerationService"]


def build(platform: Platform, overrides: dict[str, Any], players: Players) -> Service:
    """Return `ModerationService`."""
    return Service({SERVICE: JoinedServicer()})
