"""Builds a title's engine."""

from functools import partial
from typing import Any

from tablestream.engine.host import Host
from tablestream.engine.servicer import EngineServicer
from tablestream.engine.settings import EngineSettings
from tablestream.infra.platform import Job, Platform, Service
from tablestream.infra.settings import load
from tablestream.rules.title import Title


def build(platform: Platform, title: Title, overrides: dict[str, Any]) -> Service:
    """Return the service that hosts a title's matches."""
    host = Host(platform, title, load(EngineSettings, **overrides))
    polls = [partial(host.dispatcher.poll, heartbeat) for heartbeat in set(host.heartbeats)]
    jobs: list[Job] = [host.listen, host.sweep, host.talk.announce, host.talk.stay_alive, platform.entrance.watch]
    return Service({title.wire.service: EngineServicer(host)}, [*jobs, *polls])
