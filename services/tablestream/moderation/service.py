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
from tablestream.moderation.storage.mutes import Mutes
from tablestream.moderation.storage.reports import Reports
from tablestream.moderation.storage.silences import Silences
from tablestream.moderation.storage.speakers import Speakers

SERVICE = moderation_pb2.DESCRIPTOR.services_by_name["ModerationService"]


def build(platform: Platform, overrides: dict[str, Any], players: Players) -> Service:
    """Return `ModerationService`, its job, and chat's share of players' data."""
    settings, store = load(ModerationSettings, **overrides), platform.store
    mutes, silences = Mutes(store, settings.max_mutes), Silences(store)
    reports, speakers = Reports(store, settings), Speakers(store)
    servicer = JoinedServicer(
        ChatMethods(platform, players),
        MuteMethods(players, mutes, silences, platform.settings.max_page_size),
        ReportMethods(platform, settings, players, reports),
    )
    return Service({SERVICE: servicer}, [speakers.keep_whole], [ChatData(store, speakers, mutes, silences, reports)])
