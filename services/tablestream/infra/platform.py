"""What the services in one process share, and the form in which each is handed to the gRPC server."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import TypeAlias

from google.protobuf.descriptor import ServiceDescriptor

from tablestream.infra.auth.admission import Admission
from tablestream.infra.auth.revocations import Revocations
from tablestream.infra.auth.tokens import Tokens
from tablestream.infra.config.settings import Settings
from tablestream.infra.ingress import IngressProbe
from tablestream.infra.load.scheduler import CallScheduler
from tablestream.infra.ports import PersonalData
from tablestream.infra.redis.store import Store
from tablestream.infra.rpc.peers import Peers
from tablestream.infra.telemetry.metrics import Metrics

Job: TypeAlias = Callable[[], Awaitable[None]]
"""Background work that runs for ever. If it raises, it is logged and started again after a pause."""


@dataclass(frozen=True)
class Platform:
    """The parts that a service is built from."""

    settings: Settings
    store: Store
    tokens: Tokens
    revocations: Revocations
    admission: Admission
    peers: Peers
    ingress: IngressProbe
    metrics: Metrics
    scheduler: CallScheduler


@dataclass(frozen=True)
class Service:
    """A service, ready to be served."""

    servicers: Mapping[ServiceDescriptor, object]
    jobs: Sequence[Job] = field(default_factory=tuple)
    personal_data: Sequence[PersonalData] = field(default_factory=tuple)

    def __or__(self, other: "Service") -> "Service":
        servicers, personal_data = {**self.servicers, **other.servicers}, [*self.personal_data, *other.personal_data]
        return Service(servicers, [*self.jobs, *other.jobs], personal_data)


@asynccontextmanager
async def open_platform(settings: Settings) -> AsyncIterator[Platform]:
    """Connect to Redis and make the shared parts."""
    tokens = Tokens(settings)
    store = await Store.connect(settings)
    peers = Peers(settings, tokens)
    try:
        revocations = Revocations(store)
        await revocations.catch_up()
        metrics = Metrics()
        scheduler = CallScheduler(settings, metrics)
        admission = Admission(settings, store, tokens, revocations, scheduler)
        ingress = IngressProbe(str(settings.entrance_url) if settings.entrance_url else None)
        yield Platform(settings, store, tokens, revocations, admission, peers, ingress, metrics, scheduler)
    finally:
        await peers.close()
        await store.close()
