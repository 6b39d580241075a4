"""What the services in one process share, and the shape in which each hands itself to the server."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import TypeAlias

from google.protobuf.descriptor import ServiceDescriptor

from tablestream.infra.entrance import Entrance
from tablestream.infra.gate import Gate
from tablestream.infra.metrics import Metrics
from tablestream.infra.peers import Peers
from tablestream.infra.revocations import Revocations
from tablestream.infra.settings import Settings
from tablestream.infra.store import Store
from tablestream.infra.tokens import Tokens

Job: TypeAlias = Callable[[], Awaitable[None]]
"""Background work that runs for ever. If it raises, it is logged and started again after a pause."""


@dataclass(frozen=True)
class Platform:
    """The parts that a service is built from."""

    settings: Settings
    store: Store
    tokens: Tokens
    revocations: Revocations
    gate: Gate
    peers: Peers
    entrance: Entrance
    metrics: Metrics = field(default_factory=Metrics)


@dataclass(frozen=True)
class Service:
    """A service, ready to be served."""

    servicers: Mapping[ServiceDescriptor, object]
    jobs: Sequence[Job] = field(default_factory=tuple)


@asynccontextmanager
async def open_platform(settings: Settings) -> AsyncIterator[Platform]:
    """Connect to Redis and make the shared parts."""
    tokens = Tokens(settings)
    store = await Store.connect(settings)
    peers = Peers(settings, tokens)
    try:
        revocations = Revocations(store)
        await revocations.catch_up()
        gate = Gate(settings, store, tokens, revocations)
        entrance = Entrance(str(settings.entrance_url) if settings.entrance_url else None)
        yield Platform(settings, store, tokens, revocations, gate, peers, entrance)
    finally:
        await peers.close()
        await store.close()
