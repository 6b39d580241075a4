"""Exports and erases a player's entries in tournaments."""

import asyncio
from typing import Any

from tablestream.api.v1.personal_data_pb2 import PlayerTournamentData
from tablestream.infra.load.budget import spend
from tablestream.infra.redis.store import Script, Store
from tablestream.tournaments.domain import entry, views
from tablestream.tournaments.domain.change import Change
from tablestream.tournaments.domain.redaction import concerns
from tablestream.tournaments.storage import keys, lists
from tablestream.tournaments.storage.log import TournamentLogs

_SEARCH = Script(__file__, "search.lua")
_BATCH = 200
_SEARCH_SECONDS = 0.0003
"""An estimate of Redis's work for a batch."""


class PlayersEntries:
    """Finds a player's tournaments by having Redis search every log, since no index lists them."""

    def __init__(self, store: Store, logs: TournamentLogs) -> None:
        self._store = store
        self._logs = logs
        self._exporting = asyncio.Lock()

    async def export(self, player_id: str) -> PlayerTournamentData:
        """Return each of a player's places."""
        async with self._exporting:  # So that many callers together take no more of Redis's time than one.
            ids = await self._mentioning(player_id)
        data = PlayerTournamentData()
        for tournament_id in ids:
            state = await self._logs[tournament_id].read()
            if player_id in state.by_player:
                entrant = state.entrant_of(player_id)
                data.entries.add(
                    tournament_id=tournament_id,
                    tournament_name=state.setup.name,
                    entrant=views.entrant(entrant),
                    acts=[act for act in state.acts if concerns(act, entrant.id)],
                )
        return data

    async def erase(self, player_id: str) -> None:
        """Withdraw a player from the tournaments that go on, and take their name and words out of all."""

        def withdraw(change: Change) -> None:
            if player_id in change.state.by_player and not change.state.over:
                entry.withdraw(change, change.state.entrant_of(player_id))

        for tournament_id in await self._mentioning(player_id):
            log = self._logs[tournament_id]
            if player_id in (await log.change(withdraw)).by_player:
                await log.redact(player_id)

    async def _mentioning(self, player_id: str) -> list[str]:
        found = []
        for tournament_id in await lists.every_id(self._store):
            key = keys.log(self._store, tournament_id)
            answer: Any = b"0-0"
            while isinstance(answer, bytes):
                answer = await self._store.run(_SEARCH, [key], [answer, _BATCH, player_id], lasting=False)
                spend(_SEARCH_SECONDS)
            if answer:
                found.append(tournament_id)
        return found
