"""Builds a title's engine."""

from functools import partial
from typing import Any

from tablestream.engine.application.match_service import MatchService
from tablestream.engine.settings import EngineSettings
from tablestream.engine.transport.servicer import EngineServicer
from tablestream.infra.config.settings import load
from tablestream.infra.platform import Job, Platform, Service
from tablestream.rules.title import Title


def build(platform: Platform, title: Title, overrides: dict[str, Any]) -> Service:
    """Return the service that hosts a title's matches."""
    service = MatchService(platform, title, load(EngineSettings, **overrides))
    polls = [partial(service.dispatcher.poll, heartbeat) for heartbeat in set(service.heartbeats)]
    jobs: list[Job] = [
        service.news.recover_chat,
        service.news.listen_to_legacy,
        service.news.look_for_legacy,
        service.sweep,
        service.presence.announce,
        service.presence.stay_alive,
        platform.ingress.watch,
    ]
    return Service({title.wire.service: EngineServicer(service)}, [*jobs, *polls])
