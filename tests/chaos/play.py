"""SDK clients that play tables and a tournament at random, and write down all that they are told."""

import asyncio
import time
import uuid
from contextlib import aclosing, contextmanager
from random import Random

from grpc import StatusCode

from tablestream.api.v1 import scoring_pb2, tables_pb2, tournament_pb2, tournaments_pb2
from tablestream.api.v1.engine_pb2 import Acknowledgement, WatchEnded
from tablestream.client import ApiError
from tablestream.infra.auth.callers import Role
from tests.chaos.evidence import Command, Records
from tests.chaos.plan import TITLES

POINTS = (13, 7, 1)
"""By place, at the tournament's tables."""

_PLAYERS = 16
_CONNECTIONS = 5
_THINKING_SECONDS = 0.1
_SHORT = {"title": "elgrande", "options": {"length": "short"}}
_AI = {"bot_count": 1, "bot_levels": ["random"]}
_HURRIED = {"allowance": {"seconds": 1}, "bank": {}, "window": {"seconds": 1}, "max_strikes": 100}
_TABLES = (
    {**_SHORT, "seat_count": 2, "rated": True},
    {"title": "lotr", "seat_count": 2, **_AI},
    {**_SHORT, "seat_count": 2, "clock": _HURRIED},  # At a table with a clock, the last to join never comes.
    {"title": "lotr", "seat_count": 3},
    {**_SHORT, "seat_count": 2, **_AI},
    {"title": "lotr", "seat_count": 2},
    {**_SHORT, "seat_count": 3, "rated": True},
    {"title": "lotr", "seat_count": 3, "clock": _HURRIED},
)
_OVERTAKEN = (StatusCode.ABORTED, StatusCode.FAILED_PRECONDITION)


class Play:
    def __init__(self, rig):
        self.records = Records()
        self.started = self.acknowledged = 0
        self.faults_remain = True
        self._rig, self._plan = rig, rig.plan

    async def sign_up(self):
        """Players share a few connections, which the relays spread over the replicas."""
        connections = [self._rig.client() for _ in range(_CONNECTIONS)]
        for client in connections:  # The SDK has little patience with an address that has never answered.
            for title in TITLES:
                await client.catalogue(title)
            await client.scoring.BatchGetRatings(scoring_pb2.BatchGetRatingsRequest(title=TITLES[0]))
        self.players = [connections[n % _CONNECTIONS].with_token("") for n in range(max(_PLAYERS, self._plan.entrants))]
        for number, player in enumerate(self.players):
            await player.register(f"Player {number}")
        self.operator = connections[0].with_token(self._rig.stack.token(Role.OPERATOR, seconds=86_400))
        stage = {"kind": "STAGE_KIND_SWISS", "rounds": self._plan.rounds, "table_size": len(POINTS)}
        form = {"stages": [stage], "points": [{"by_place": POINTS}], "options": _SHORT["options"], "round_break": {}}
        form |= {"clock": {"allowance": {"seconds": 3600}}, "round_time_limit": {"seconds": 86_400}, "bot_pace": {}}
        request = tournaments_pb2.CreateTournamentRequest(
            tournament={"name": "Cup", "title": "elgrande", "format": form}
        )
        self.tournament_id = (await self.operator.tournaments.CreateTournament(request)).tournament.id

    async def tables(self):
        """Keep some matches going, until there have been enough and the faults are over."""

        async def one_after_another():
            while self.started < self._plan.matches * (3 if self.faults_remain else 1):
                self.started += 1
                with self._noting(f"table {self.started}"):
                    await self._table(self.started - 1)

        await asyncio.gather(*(one_after_another() for _ in range(self._plan.at_once)))

    async def tournament(self):
        """One entrant is an AI. The others find their matches as any client would."""
        service, which = self.operator.tournaments, {"tournament_id": self.tournament_id}
        entrants = self.players[: self._plan.entrants - 1]
        with self._noting("the tournament"):
            ai = {"name": "AI", "bot_level": "random"}
            await service.AddEntrants(tournaments_pb2.AddEntrantsRequest(entrants=[ai], **which))
            for player in entrants:
                await player.tournaments.EnterTournament(tournaments_pb2.EnterTournamentRequest(**which))
            start = tournaments_pb2.DirectTournamentRequest(act={"start_round": {"round": 1}}, **which)
            await service.DirectTournament(start)
            await asyncio.gather(*map(self._entrant, entrants))
            async for news in service.WatchStandings(tournaments_pb2.WatchStandingsRequest(**which)):
                if news.tournament.status == tournament_pb2.TOURNAMENT_STATUS_FINISHED:
                    return

    async def follow_results(self):
        with self._noting("WatchResults"):
            async for news in self.operator.scoring.WatchResults(scoring_pb2.WatchResultsRequest(after_position=0)):
                self.records.results += news.results

    async def _entrant(self, player):
        played = set()
        async for news in player.matchmaking.WatchMyMatches(tables_pb2.WatchMyMatchesRequest()):
            for mine in news.matches:
                if mine.tournament_id and mine.match_id not in played:
                    played.add(mine.match_id)
                    await self._by_calls(player, mine.title, mine.match_id, Random(mine.match_id))
            if len(played) == self._plan.rounds:
                return

    async def _table(self, number):
        rng, kind = Random(f"{self._plan.seed} {number}"), _TABLES[number % len(_TABLES)]
        spectator, *seated = rng.sample(self.players, 1 + kind["seat_count"] - kind.get("bot_count", 0))
        table = (await seated[0].matchmaking.CreateTable(tables_pb2.CreateTableRequest(**kind))).table
        for guest in seated[1:]:
            await guest.matchmaking.JoinTable(tables_pb2.JoinTableRequest(table_id=table.id))
        match_id = self.records.tables[table.id] = (await seated[0].wait_for_match(table)).id
        present = seated[:-1] if "clock" in kind else seated
        await asyncio.gather(
            *(
                rng.choice((self._by_calls, self._by_stream))(player, table.title, match_id, Random(rng.random()))
                for player in present + [spectator] * (number % 3 == 0)
            )
        )

    async def _by_calls(self, player, title, match_id, rng):
        """Play with `Watch` and `Act`."""
        match, answered = player.match(title, match_id), set()
        async with aclosing(match.updates(after=0)) as updates:
            async for update in updates:
                if move := await self._take(player, update, answered, rng):
                    decision, index, command = move
                    try:
                        self._acknowledge(command, await match.act(decision, index, request_id=command.request_id))
                    except ApiError as error:
                        self._refuse(command, error)

    async def _by_stream(self, player, title, match_id, rng):
        """Play with `Play`."""
        stream, answered, sent = player.play_stream(title), set(), {}
        stream.watch(match_id, after=0)
        async with aclosing(aiter(stream)) as items:
            async for item in items:
                if isinstance(item, Acknowledgement):
                    if item.HasField("error"):
                        self._refuse(sent[item.request_id], ApiError.from_message(item.error))
                    else:
                        self._acknowledge(sent[item.request_id], item.version)
                elif isinstance(item, WatchEnded):
                    if item.HasField("error"):
                        raise ApiError.from_message(item.error)
                elif move := await self._take(player, item, answered, rng):
                    decision, index, command = move
                    sent[stream.act(match_id, decision, index, request_id=command.request_id)] = command

    async def _take(self, player, update, answered, rng):
        """Write an update down. If it asks something new, return the decision, an option's index and the command."""
        seat = update.seat if update.HasField("seat") else None
        kept = {name: getattr(update, name) for name in ("version", "time", "events", "match_events", "reset")}
        self.records.updates[update.match_id, seat].append(
            type(update)(result=update.result if update.HasField("result") else None, **kept)
        )
        if update.reset:
            answered.clear()
        decision = next((each for each in update.decisions if each.required and each.id not in answered), None)
        if decision is None:
            return None
        answered.add(decision.id)
        await asyncio.sleep(rng.uniform(0, 2 * _THINKING_SECONDS))
        index = rng.randrange(len(decision.options))
        action = type(decision.options[index].action)()
        action.CopyFrom(decision.options[index].action)  # A part of a message would keep the whole in memory.
        self.records.commands.append(Command(update.match_id, player.player_id, seat, uuid.uuid4().hex, action))
        return decision, index, self.records.commands[-1]

    def _acknowledge(self, command, version):
        command.version, command.answered = version, time.monotonic()
        self.acknowledged += 1

    def _refuse(self, command, error):
        if error.code not in _OVERTAKEN:
            raise error
        command.refusal, command.answered = error.reason, time.monotonic()

    @contextmanager
    def _noting(self, what):
        try:
            yield
        except ApiError as error:
            self.records.errors.append(f"{what}: {error.reason}: {error}")
