"""Puts the moderation service together."""

from typing import Any

from tablestream.api.v1 import moderation_pb2
from tablestream.infra.config.settings import load
from tablestream.infra.platform import Platform, Service
from tablestream.infra.ports import Players
from tablestream.infra.rpc.handlers import JoinedServicer
from tablestream.moderation.chat_methods import ChatMethods
from tablestream.moderation.mute_methods import MuteMethods
from tablestream.moderation.personal_data import ChatData
from tablestream.moderation.report_methods import ReportMethods
from tablestream.moderation.settings import ModerationSettings

SERVICE = moderation_pb2.DESCRIPTOR.services_by_name["ModerationService"]


def build(platform: Platform, overrides: dict[str, Any], players: Players) -> Service:
    """Return `ModerationService`, its job, and chat's share of players' data."""
    settings = load(ModerationSettings, **overrides)
    data = ChatData(platform.store, settings)
    servicer = JoinedServicer(
        ChatMethods(platform, players),
        MuteMethods(players, data.mutes, data.silences, platform.settings.max_page_size),
        ReportMethods(platform, settings, players, data.reports),
    )
    return Service({SERVICE: servicer}, [data.speakers.keep_whole], [data])
