"""Exports and erases a player's places in series."""

import asyncio
from functools import partial

from tablestream.api.v1.series_pb2 import PlayerSeriesData
from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.redis.store import Store
from tablestream.tournaments.series.domain import members, plan
from tablestream.tournaments.series.domain.openings import tournament_request
from tablestream.tournaments.series.domain.redaction import Redaction, has_edited_words, reword
from tablestream.tournaments.series.domain.state import Member, Opening, SeriesChange, SeriesState
from tablestream.tournaments.series.storage import lists
from tablestream.tournaments.series.storage.log import SeriesLog, SeriesLogs
from tablestream.tournaments.storage.log import TournamentLogs

_MOST_ACTS = 1000


class PlayersMemberships:
    """Finds a player's series by having Redis search every log, since no index lists them."""

    def __init__(self, store: Store, logs: SeriesLogs, tournaments: TournamentLogs) -> None:
        self._store = store
        self._logs = logs
        self._tournaments = tournaments
        self._exporting = asyncio.Lock()

    async def export(self, player_id: str) -> PlayerSeriesData:
        """Return each of a player's places."""
        async with self._exporting:  # So that many callers together take no more of Redis's time than one.
            logs = await self._mentioning(player_id)
        data = PlayerSeriesData()
        for log in logs:
            state = await log.read()
            member, organiser = state.held_by(player_id), any(each.id == player_id for each in state.plan.organisers)
            acts = [act for act in state.acts if player_id in (act.organiser.id, act.co_organiser.id)][-_MOST_ACTS:]
            if member or organiser or acts:
                shown = members.show(member) if member else None
                data.memberships.add(
                    series_id=log.id, series_name=state.plan.name, member=shown, organiser=organiser, acts=acts
                )
        return data

    async def erase(self, player_id: str) -> None:
        """Take a player out of their series, and their details and words out of the logs."""

        def leave(change: SeriesChange) -> None:
            if change.state.held_by(player_id):
                members.leave(change, player_id)
            if change.state.plan.organisers[0].id != player_id:
                plan.remove_organiser(change, player_id, Caller(Role.PLAYER, player_id))

        for log in await self._mentioning(player_id):
            if member := (state := await log.change(leave)).held_by(player_id):
                await self._redact_earlier_accounts(state, member)
            await log.rewrite(lambda latest: Redaction(latest, player_id).apply)
            if has_edited_words(state := await log.read(), player_id):
                for opening in list(state.openings):
                    for number in range(len(opening.tournament_ids)):
                        await self._reword(state, opening, number)

    async def _reword(self, state: SeriesState, opening: Opening, number: int) -> None:
        redact = partial(reword, plan=state.plan, made=tournament_request(state, opening, number, 0).tournament)
        await self._tournaments[opening.tournament_ids[number]].rewrite(lambda _: redact)

    async def _redact_earlier_accounts(self, state: SeriesState, member: Member) -> None:
        """After a lost device, past tournaments have the member's roster name under another account."""
        earlier = [each for each, held in state.by_player.items() if held == member.id and each != member.player_id]
        made = [
            each for opening in state.openings if opening.version <= state.settled for each in opening.tournament_ids
        ]
        for tournament_id in made if earlier else ():
            tournament = await (log := self._tournaments[tournament_id]).read()
            for player_id in [
                each for each in earlier if each in tournament.by_player and tournament.entrant_of(each).name
            ]:
                await log.redact(player_id)

    async def _mentioning(self, player_id: str) -> list[SeriesLog]:
        return [self._logs[each] for each in await self._logs.mentioning(await lists.every_id(self._store), player_id)]
