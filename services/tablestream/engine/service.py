"""Builds a title's engine."""

from functools import partial
from typing import Any

import structlog

from tablestream.engine.application.match_service import MatchService
from tablestream.engine.application.removals import RemovalKeeper
from tablestream.engine.settings import EngineSettings
from tablestream.engine.transport.servicer import EngineServicer
from tablestream.infra.config.settings import load
from tablestream.infra.platform import Job, Platform, Service
from tablestream.rules.title import Title

_log = structlog.get_logger()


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
    if service.archive is not None:
        jobs += [service.archiver.run, RemovalKeeper(platform.store, service.archive).run]
        platform.metrics.probes.append(service.archiver.measure)
    else:
        _log.info("finished matches stay in Redis, since TABLESTREAM_ARCHIVE_URL isn't set", title=title.id)
    return Service({title.wire.service: EngineServicer(service)}, [*jobs, *polls])
