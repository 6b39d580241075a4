"""Wires services together: the one place that knows them all."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

from google.protobuf.descriptor import ServiceDescriptor

from tablestream.infra.config.settings import Settings, load
from tablestream.infra.load.lag import Backlog
from tablestream.infra.platform import Platform, Service, open_platform
from tablestream.infra.rpc.in_process import InProcessStream
from tablestream.infra.rpc.server import serving
from tablestream.infra.telemetry.exposition import exposing
from tablestream.rules.registry import load_title


@dataclass(frozen=True)
class Running:
    """Services that are being served."""

    platform: Platform
    services: Sequence[Service]
    port: int

    def engines(self) -> dict[ServiceDescriptor, InProcessStream]:
        """Return the `Play` of each engine among them, for WebSockets."""
        backlog = Backlog()
        return {
            descriptor: InProcessStream(play, servicer, self.platform, backlog)
            for service in self.services
            for descriptor, servicer in service.servicers.items()
            if (play := descriptor.methods_by_name.get("Play"))
        }


def build_service(name: str, platform: Platform, overrides: dict[str, Any]) -> Service:
    """Return `matchmaking` with its neighbours, `scoring` or a title's engine. Only what it needs is imported."""
    if name == "matchmaking":
        from tablestream.apps import service as apps
        from tablestream.matchmaking import service as matchmaking
        from tablestream.moderation import service as moderation
        from tablestream.reviews import service as reviews
        from tablestream.tournaments import service as tournaments

        return matchmaking.build(
            platform,
            overrides,
            lambda players, launcher: (
                tournaments.build(platform, overrides, players, launcher)
                | apps.build(platform, overrides)
                | moderation.build(platform, overrides, players)
                | reviews.build(platform, overrides)
            ),
        )
    if name == "scoring":
        from tablestream.scoring import service as scoring

        return scoring.build(platform, overrides)
    from tablestream.engine import service as engine

    return engine.build(platform, load_title(name), overrides)


@asynccontextmanager
async def run_services(names: Sequence[str], host: str, port: int, overrides: dict[str, Any]) -> AsyncIterator[Running]:
    """Serve the named services on one port. `overrides` take the place of settings from the environment."""
    async with open_platform(load(Settings, **overrides)) as platform:
        services = [build_service(name, platform, overrides) for name in names]
        for name in names:
            platform.metrics.announce(name)
        async with exposing(platform, host), serving(platform, services, host, port) as bound:
            yield Running(platform, services, bound)
