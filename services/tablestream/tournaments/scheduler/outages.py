"""Records the times at which nobody could play a title, because a part of the server was down."""

import asyncio
import time

from google.protobuf.empty_pb2 import Empty

from tablestream.api.v1.engine_pb2 import GetCatalogueRequest
from tablestream.infra.errors import Refusal
from tablestream.infra.platform import Platform
from tablestream.rules.title import Title
from tablestream.tournaments.storage import keys, schedule

OUTAGE_SECONDS = 30.0
"""The shortest gap in the heartbeat that counts as an outage."""
_BEATS_AN_OUTAGE = 6


class Outages:
    """Detects one title's outages.

    The title's heartbeat is written only when its engine and the ingress answer, so a long gap in it is an outage.
    """

    def __init__(self, platform: Platform, title: Title) -> None:
        self._store = platform.store
        self._peers = platform.peers
        self._ingress = platform.ingress
        self._title = title
        self._heard = float("-inf")
        self.latest: list[range] = []

    @property
    def complete(self) -> bool:
        """Whether the engine answered so lately that no outage can be missing from `latest`."""
        return time.monotonic() - self._heard < OUTAGE_SECONDS

    async def follow(self) -> None:
        """Keep the heartbeat for ever, while some tournament waits for a time."""
        due = keys.due(self._store)
        while True:
            asked = time.monotonic()
            answered = (
                bool(await self._store.redis.exists(due))
                and await self._ingress.is_open()
                and await self._engine_answers()
            )
            self.latest = await schedule.beat(
                self._store, self._title.id, round(OUTAGE_SECONDS * 1000), answered=answered
            )
            if answered:
                self._heard = asked
            await asyncio.sleep(OUTAGE_SECONDS / _BEATS_AN_OUTAGE)

    async def _engine_answers(self) -> bool:
        try:
            await self._peers.call(
                self._title.id, self._title.wire.service, "GetCatalogue", GetCatalogueRequest(), Empty
            )
        except Refusal:
            return False
        return True
