"""Looks up display names in matchmaking. Scoring stores none, so a change of name reaches old results too."""

import asyncio
import time
from collections.abc import Iterable, Sequence

from tablestream.api.v1 import matchmaking_pb2, players_pb2
from tablestream.api.v1.scoring_pb2 import RatedPlayer, RecordedSeat
from tablestream.infra.errors import Refusal
from tablestream.infra.load.budget import spend
from tablestream.infra.rpc.peers import Peers

_MATCHMAKING = matchmaking_pb2.DESCRIPTOR.services_by_name["MatchmakingService"]
_BATCH = 500
_SECONDS_A_NAME = 0.00001
"""An estimate of matchmaking's work."""
_SHARED_SECONDS = 0.25
"""How long an answer serves other callers: a new result costs one look-up, however many streams it goes to."""
_REST_SECONDS = 5
"""How long matchmaking is left alone after it hung, so that not every caller waits for it."""


class Names:
    """Looks up and briefly caches display names. If a look-up fails, the name is left empty and the call succeeds."""

    def __init__(self, peers: Peers, timeout_seconds: float) -> None:
        self._peers = peers
        self._timeout_seconds = timeout_seconds
        self._lookups: dict[str, asyncio.Task[dict[str, str]]] = {}
        self._resting_until = 0.0

    async def fill(self, people: Sequence[RatedPlayer | RecordedSeat]) -> None:
        """Set `display_name` in each of these messages."""
        names = await self.of(person.player_id for person in people)
        for person in people:
            person.display_name = names.get(person.player_id, "")

    async def of(self, player_ids: Iterable[str]) -> dict[str, str]:
        """Return names by id, of those asked for that are known."""
        if time.monotonic() < self._resting_until:
            return {}
        wanted = set(player_ids) - {""}
        new = [player_id for player_id in wanted if player_id not in self._lookups]
        for start in range(0, len(new), _BATCH):
            batch = new[start : start + _BATCH]
            self._lookups |= dict.fromkeys(batch, asyncio.create_task(self._look_up(batch)))
        spend(len(new) * _SECONDS_A_NAME)
        lookups = {player_id: self._lookups[player_id] for player_id in wanted}
        found = {lookup: await asyncio.shield(lookup) for lookup in set(lookups.values())}
        return {key: found[lookup][key] for key, lookup in lookups.items() if key in found[lookup]}

    async def _look_up(self, player_ids: list[str]) -> dict[str, str]:
        request, kind = players_pb2.BatchGetPlayersRequest(ids=player_ids), players_pb2.BatchGetPlayersResponse
        try:
            async with asyncio.timeout(self._timeout_seconds):
                found = await self._peers.call("matchmaking", _MATCHMAKING, "BatchGetPlayers", request, kind)
            return {player.id: player.display_name for player in found.players}
        except TimeoutError:
            self._resting_until = time.monotonic() + _REST_SECONDS
            return {}
        except Refusal:
            return {}
        finally:
            asyncio.get_running_loop().call_later(_SHARED_SECONDS, self._forget, player_ids)

    def _forget(self, player_ids: list[str]) -> None:
        for player_id in player_ids:
            del self._lookups[player_id]
