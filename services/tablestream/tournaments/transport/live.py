"""What entrants and organisers are told while a tournament is played."""

import time
from collections.abc import AsyncGenerator
from itertools import islice

from tablestream.api.v1 import tournament_live_pb2 as api
from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.eventlog.paging import check_page_size, cursor_in, token_for
from tablestream.infra.load.long_work import checkpoint, sliced_map
from tablestream.infra.match_setup import known_title
from tablestream.infra.platform import Platform
from tablestream.infra.ports import Players
from tablestream.infra.rpc.handlers import rpc
from tablestream.tournaments.domain import views
from tablestream.tournaments.domain.competition import Entrant
from tablestream.tournaments.domain.state import State
from tablestream.tournaments.settings import TournamentSettings
from tablestream.tournaments.storage import lists
from tablestream.tournaments.storage.log import TournamentLog, TournamentLogs
from tablestream.tournaments.transport.entrant_news import EntrantNews, Inbox, headline, read_if_possible
from tablestream.tournaments.transport.naming import fill_in_names
from tablestream.tournaments.transport.overview import is_live, table_overview, usual_version
from tablestream.tournaments.transport.queries import check_organiser
from tablestream.tournaments.transport.table_probe import TableProbe

_MOST_TABLES = 100
_MOST_CALLS = 200
_COMPARED_TABLES = 10
"""A short page is also compared with so many of the round's first open tables."""


class LiveMethods:
    """Implements a part of `TournamentService`."""

    def __init__(
        self, platform: Platform, settings: TournamentSettings, logs: TournamentLogs, players: Players
    ) -> None:
        self._store = platform.store
        self._logs = logs
        self._players = players
        self._most_tables = min(platform.settings.max_page_size, _MOST_TABLES)
        self._probe = TableProbe(platform.peers)
        self._news = EntrantNews(platform.store, logs)

    async def follow(self) -> None:
        """Pass tournaments' changes on to their entrants' streams, for ever."""
        await self._news.run()

    @rpc(Role.ORGANISER, Role.OPERATOR, Role.SERVICE, Role.PLAYER)
    async def get_tournament_overview(
        self, request: api.GetTournamentOverviewRequest, caller: Caller
    ) -> api.GetTournamentOverviewResponse:
        size, scope = check_page_size(request.page_size, self._most_tables), f"overview {request.tournament_id}"
        log = self._logs[request.tournament_id]
        check_organiser(state := await log.read(), caller)
        # The cursor is a table's number, since tables finish between one page and the next.
        cursor = cursor_in(request.page_token, scope)
        after = int(cursor) if cursor.isdecimal() else 0
        response = api.GetTournamentOverviewResponse(
            round=len(state.competition.rounds), calls=() if cursor else islice(state.open_calls.values(), _MOST_CALLS)
        )
        if (played := state.latest) is not None and not state.over:
            tables = played.open_tables()
            page = [table for table in tables if table.number > after]
            if len(page) > size:
                page, response.next_page_token = page[:size], token_for(str(page[size - 1].number), scope)
            compared = tables[:_COMPARED_TABLES] if len(page) < _COMPARED_TABLES else []
            ids = [state.match_id(played.number, table.number, table.replays) for table in (*page, *compared)]
            asked = list(dict.fromkeys(ids))
            sightings = await self._probe.look(known_title(state.setup.title), asked, presence=is_live(state))
            usual, now = usual_version(sightings), int(time.time() * 1000)
            response.tables.extend(
                await sliced_map(
                    lambda pair: table_overview(state, played, *pair, usual, now), zip(page, sightings, strict=False)
                )
            )
        await self._name(log, state, [*response.calls, *(seat for table in response.tables for seat in table.seats)])
        return response

    @rpc(Role.PLAYER, Role.APP)
    async def watch_my_tournaments(
        self, request: api.WatchMyTournamentsRequest, caller: Caller
    ) -> AsyncGenerator[api.WatchMyTournamentsResponse]:
        """A slow reader skips to the latest, so nothing queues up for it."""
        player_id = (await self._players.acting(caller, request.player_id)).id
        names: dict[str, tuple[Entrant, str, str]] = {}
        told: list[int] | None = None
        with self._news.inbox(player_id) as inbox:
            while True:
                inbox.woken.clear()
                places = await self._places(inbox, names)
                if (gist := [_gist(place) for place in places]) != told:
                    yield api.WatchMyTournamentsResponse(tournaments=places)
                told = [each for each, place in zip(gist, places, strict=True) if place.tournament.id in inbox.followed]
                del places  # Thousands of streams wait here.
                await inbox.woken.wait()
                await checkpoint()

    async def _places(self, inbox: Inbox, names: dict[str, tuple[Entrant, str, str]]) -> list[api.MyTournament]:
        """Return a player's places, and follow those that go on. `names` keeps their name in each, once looked up."""
        fresh, places = [], []
        if inbox.relist:
            inbox.relist = False
            fresh = [each for each in await lists.entered(self._store, inbox.player_id) if each not in inbox.followed]
        for tournament_id in [*fresh, *inbox.followed]:
            self._news.follow(inbox, tournament_id)
            # Whoever woke the stream has just read the log.
            log = self._logs[tournament_id]
            state = await read_if_possible(log, 0 if tournament_id in fresh else float("inf"))
            if state is not None and inbox.player_id in state.by_player and not (state.over and tournament_id in fresh):
                self._news.saw(inbox, log, state)
                goes_on = not state.over
                places.append(await self._place(log, state, state.entrant_of(inbox.player_id), names))
                if goes_on:
                    continue
            self._news.unfollow(inbox, tournament_id)
            names.pop(tournament_id, None)
        return sorted(places, key=lambda place: -place.tournament.create_time.ToMilliseconds())

    async def _place(
        self, log: TournamentLog, state: State, held: Entrant, names: dict[str, tuple[Entrant, str, str]]
    ) -> api.MyTournament:
        entrant = views.entrant_now(state, held)
        place = api.MyTournament(tournament=log.summary(), entrant=entrant, call=state.open_calls.get(held.id))
        if log.id not in names or names[log.id][0] is not held:
            await fill_in_names(log, self._players, [(entrant, held)])
            names[log.id] = held, entrant.name, entrant.team
        _, place.entrant.name, place.entrant.team = names[log.id]
        if place.HasField("call"):
            place.call.name = place.entrant.name
        return place

    async def _name(self, log: TournamentLog, state: State, unnamed: list[pb.OrganiserCall | api.SeatOverview]) -> None:
        seats = [(pb.TournamentSeat(), state.entrants[each.entrant_id]) for each in unnamed]
        await fill_in_names(log, self._players, seats)
        for each, (seat, _) in zip(unnamed, seats, strict=True):
            each.name = seat.name


def _gist(place: api.MyTournament) -> int:
    """Return a hash of what in a place is news."""
    parts = (headline(place.tournament), place.entrant, place.call)
    return hash(tuple(part.SerializeToString(deterministic=True) for part in parts))
