"""Exports and erases a player's entries in tournaments."""

import asyncio

from tablestream.api.v1.personal_data_pb2 import PlayerTournamentData
from tablestream.infra.redis.store import Store
from tablestream.tournaments.domain import entry, views
from tablestream.tournaments.domain.acts import entrant_named
from tablestream.tournaments.domain.change import Change
from tablestream.tournaments.domain.redaction import entries_of, names_account
from tablestream.tournaments.domain.state import State
from tablestream.tournaments.storage import lists
from tablestream.tournaments.storage.log import TournamentLogs

_MOST_ACTS = 1000


def _export(state: State, player_id: str, data: PlayerTournamentData) -> None:
    tournament_id, name = state.setup.id, state.setup.name
    if own := entries_of(state, player_id):
        data.entries.add(
            tournament_id=tournament_id,
            tournament_name=name,
            entrant=views.entrant_now(state, state.entrant_of(player_id)),
            acts=[act for act in state.acts if entrant_named(act) in own],
        )
    done = [act for act in state.acts if names_account(act, player_id)][-_MOST_ACTS:]
    if done or player_id in state.organisers:
        data.organised.add(
            tournament_id=tournament_id, tournament_name=name, name=state.organisers.get(player_id, ""), acts=done
        )
    for called in state.organiser_calls:
        if called.player_id == player_id:
            data.calls.add(tournament_id=tournament_id, call=called.call)


class PlayersEntries:
    """Finds a player's tournaments by having Redis search every log, since no index has the finished ones."""

    def __init__(self, store: Store, logs: TournamentLogs) -> None:
        self._store = store
        self._logs = logs
        self._exporting = asyncio.Lock()

    async def export(self, player_id: str) -> PlayerTournamentData:
        """Return a player's places, calls and acts as a co-organiser."""
        async with self._exporting:  # So that many callers together take no more of Redis's time than one.
            ids = await self._mentioning(player_id)
        data = PlayerTournamentData()
        for tournament_id in ids:
            _export(await self._logs[tournament_id].read(), player_id, data)
        return data

    async def erase(self, player_id: str) -> None:
        """Take a player out of the tournaments that go on, and their name and words out of all."""

        def leave(change: Change) -> None:
            state = change.state
            if player_id in state.by_player and not state.over:
                entry.withdraw(change, entrant := state.entrant_of(player_id))
                if entrant.id in state.open_calls:
                    change.add(call_answered={"call_id": state.open_calls[entrant.id].id})
            if player_id in state.organisers and player_id != state.setup.organiser_id:
                change.add(organiser_changed={"organiser": {"id": player_id}, "removed": True})

        for tournament_id in await self._mentioning(player_id):
            log = self._logs[tournament_id]
            await log.change(leave)
            await log.redact(player_id)

    async def _mentioning(self, player_id: str) -> list[str]:
        return await self._logs.mentioning(await lists.every_id(self._store), player_id)
