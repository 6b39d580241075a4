"""SDK clients that play tables and a tournament at random, and write down all that they are told."""

import asyncio
import math
import time
import uuid
from contextlib import aclosing, contextmanager
from random import Random

from grpc import StatusCode

from tablestream.api.v1 import scoring_pb2, tables_pb2, tournament_pb2, tournaments_pb2
from tablestream.api.v1.engine_pb2 import Acknowledgement, WatchEnded
from tablestream.client import ApiError
from tablestream.infra.auth.callers import Role
from tests.chaos.evidence import Command, Records, Stream
from tests.chaos.plan import TITLES

SHORT = {"title": "elgrande", "options": {"length": "short"}}
POINTS = (13, 7, 1)
"""By place, at the tournament's tables."""

_PLAYERS = 16
_CONNECTIONS = 5
_THINKING_SECONDS = 0.1
_AI = {"bot_count": 1, "bot_levels": ["random"]}
_HURRIED = {"allowance": {"seconds": 1}, "bank": {}, "window": {"seconds": 1}, "max_strikes": 100}
_TABLES = (
    {**SHORT, "seat_count": 2, "rated": True},
    {"title": "lotr", "seat_count": 2, **_AI},
    # At a table with a clock, the last to join never comes. Here that makes a leaver.
    {**SHORT, "seat_count": 2, "rated": True, "clock": _HURRIED | {"max_strikes": 3}},
    {"title": "lotr", "seat_count": 3},
    {**SHORT, "seat_count": 2, **_AI},
    {"title": "lotr", "seat_count": 2},
    {**SHORT, "seat_count": 3, "rated": True},
    {"title": "lotr", "seat_count": 3, "clock": _HURRIED},
    {**SHORT, "seat_count": 2, "clock": _HURRIED},
)
_WAYS = ("Watch", "Play")
_OVERTAKEN = (StatusCode.ABORTED, StatusCode.FAILED_PRECONDITION)


class Play:
    def __init__(self, rig):
        self.records = Records(refusals=rig.refusals)
        self.started = self.acknowledged = 0
        self.faults_remain = True
        self.rig, self._plan = rig, rig.plan

    async def sign_up(self):
        """Players share a few connections, which the relays spread over the replicas."""
        connections = [self.rig.client() for _ in range(_CONNECTIONS)]
        for client in connections:  # The SDK has little patience with an address that has never answered.
            for title in TITLES:
                await client.catalogue(title)
            await client.scoring.BatchGetRatings(scoring_pb2.BatchGetRatingsRequest(title=TITLES[0]))
        self.players = [connections[n % _CONNECTIONS].with_token("") for n in range(max(_PLAYERS, self._plan.entrants))]
        for number, player in enumerate(self.players):
            await player.register(f"Player {number}")
        self.operator = connections[0].with_token(self.rig.stack.token(Role.OPERATOR, seconds=86_400))
        stage = {"kind": "STAGE_KIND_SWISS", "rounds": self._plan.rounds, "table_size": len(POINTS)}
        form = {"points": [{"by_place": POINTS}], "options": SHORT["options"]}
        self.tournament_id = await self.create_tournament("elgrande", stage, **form)

    def now(self):
        """Return the time on Redis's clock, in milliseconds, or a little more."""
        return math.ceil((time.time() + self.rig.clock_lead) * 1000)

    async def tables(self):
        """Keep some matches going, until there have been enough and the faults are over."""

        async def one_after_another():
            while self.started < self._plan.matches * (3 if self.faults_remain else 1):
                self.started += 1
                with self._noting(f"table {self.started}"):
                    await self._table(self.started - 1)

        await asyncio.gather(*(one_after_another() for _ in range(self._plan.at_once)))

    async def games_of_parts(self):
        """Keep one game of each part going until the faults are over."""

        async def one_after_another(part):
            rng = Random(f"{self._plan.seed} {part.name}")
            with self._noting(part.name):
                await part.game(self, rng)
                while self.faults_remain:
                    await part.game(self, rng)

        await asyncio.gather(*(one_after_another(part) for part in self.rig.parts if part.game))

    async def tournament(self):
        """One entrant is an AI. The others find their matches as any client would."""
        entrants, ai = self.players[: self._plan.entrants - 1], {"name": "AI", "bot_level": "random"}
        with self._noting("the tournament"):
            request = tournaments_pb2.AddEntrantsRequest(tournament_id=self.tournament_id, entrants=[ai])
            await self.operator.tournaments.AddEntrants(request)
            await self.start_tournament(self.tournament_id, entrants)
            await asyncio.gather(*map(self._entrant, entrants))
            await self.until_finished(self.tournament_id)

    async def create_tournament(self, title, stage, **form):
        """Return the id of a new tournament whose clocks never run out."""
        form |= {"stages": [stage], "round_break": {}, "bot_pace": {}}
        form |= {"clock": {"allowance": {"seconds": 3600}}, "round_time_limit": {"seconds": 86_400}}
        request = tournaments_pb2.CreateTournamentRequest(tournament={"name": "Cup", "title": title, "format": form})
        return (await self.operator.tournaments.CreateTournament(request)).tournament.id

    async def start_tournament(self, tournament_id, players):
        for player in players:
            await player.tournaments.EnterTournament(
                tournaments_pb2.EnterTournamentRequest(tournament_id=tournament_id)
            )
        start = tournaments_pb2.DirectTournamentRequest(tournament_id=tournament_id, act={"start_round": {"round": 1}})
        await self.operator.tournaments.DirectTournament(start)

    async def until_finished(self, tournament_id):
        request = tournaments_pb2.WatchStandingsRequest(tournament_id=tournament_id)
        async for news in self.operator.tournaments.WatchStandings(request):
            if news.tournament.status == tournament_pb2.TOURNAMENT_STATUS_FINISHED:
                return

    async def open_table(self, kind, seated):
        """Seat these players at a table of this kind, and return the id of its match."""
        table = (await seated[0].matchmaking.CreateTable(tables_pb2.CreateTableRequest(**kind))).table
        for guest in seated[1:]:
            await guest.matchmaking.JoinTable(tables_pb2.JoinTableRequest(table_id=table.id))
        self.records.tables[table.id] = (await seated[0].wait_for_match(table)).id
        return self.records.tables[table.id]

    async def match(self, title, match_id, viewers, rng, ways=_WAYS):
        """Play a match to its end, and then hand it to the parts."""
        await self.play_out(title, match_id, viewers, rng, ways)
        await self.after_match(title, match_id)

    async def play_out(self, title, match_id, viewers, rng, ways=_WAYS):
        """Have each viewer follow a match from its start, and answer at random. Any way but `Play` uses `Watch`."""
        streams = [Stream(title, match_id, rng.choice(ways)) for _ in viewers]
        self.records.streams += streams
        await asyncio.gather(
            *(
                (self._by_stream if stream.way == "Play" else self._by_calls)(viewer, stream, Random(rng.random()))
                for viewer, stream in zip(viewers, streams, strict=True)
            )
        )

    async def after_match(self, title, match_id):
        for part in self.rig.parts:
            if part.after_match:
                await part.after_match(self, title, match_id)

    async def follow_results(self):
        with self._noting("WatchResults"):
            async for news in self.operator.scoring.WatchResults(scoring_pb2.WatchResultsRequest(after_position=0)):
                self.records.results += [(self.now(), result) for result in news.results]

    async def _entrant(self, player):
        played = set()
        async for news in player.matchmaking.WatchMyMatches(tables_pb2.WatchMyMatchesRequest()):
            for mine in news.matches:
                if mine.tournament_id == self.tournament_id and mine.match_id not in played:
                    played.add(mine.match_id)
                    await self.play_out(mine.title, mine.match_id, [player], Random(mine.match_id), ways=("Watch",))
            if len(played) == self._plan.rounds:
                return

    async def _table(self, number):
        rng, kind = Random(f"{self._plan.seed} {number}"), _TABLES[number % len(_TABLES)]
        spectator, *seated = rng.sample(self.players, 1 + kind["seat_count"] - kind.get("bot_count", 0))
        match_id, present = await self.open_table(kind, seated), seated[:-1] if "clock" in kind else seated
        await self.match(kind["title"], match_id, present + [spectator] * (number % 4 == 0), rng)

    async def _by_calls(self, player, seen, rng):
        """Play with `Watch` and `Act`."""
        match, answered = player.match(seen.title, seen.match_id), set()
        async with aclosing(match.updates(after=0)) as updates:
            async for update in updates:
                if move := await self._take(player, seen, update, answered, rng):
                    decision, index, command = move
                    try:
                        self.acknowledge(command, await match.act(decision, index, request_id=command.request_id))
                    except ApiError as error:
                        self.refuse(command, error)

    async def _by_stream(self, player, seen, rng):
        """Play with `Play`."""
        stream, answered, sent = player.play_stream(seen.title), set(), {}
        stream.watch(seen.match_id, after=0)
        async with aclosing(aiter(stream)) as items:
            async for item in items:
                if isinstance(item, Acknowledgement):
                    if item.HasField("error"):
                        self.refuse(sent[item.request_id], ApiError.from_message(item.error))
                    else:
                        self.acknowledge(sent[item.request_id], item.version)
                elif isinstance(item, WatchEnded):
                    if item.HasField("error"):
                        raise ApiError.from_message(item.error)
                elif move := await self._take(player, seen, item, answered, rng):
                    decision, index, command = move
                    sent[stream.act(seen.match_id, decision, index, request_id=command.request_id)] = command

    async def _take(self, player, seen, update, answered, rng):
        """Write an update down. If it asks something new, return the decision, an option's index and the command."""
        if not seen.received:
            seats = update.match_events[0].match_created.match.seats if update.match_events else ()
            seen.seat = next((n for n, each in enumerate(seats) if each.player_id == (player.player_id or None)), None)
        seen.received.append((self.now(), update.SerializeToString()))
        if update.reset:
            answered.clear()
        decision = next((each for each in update.decisions if each.required and each.id not in answered), None)
        if decision is None:
            return None
        answered.add(decision.id)
        await asyncio.sleep(rng.uniform(0, 2 * _THINKING_SECONDS) if self.faults_remain else 0)
        index = rng.randrange(len(decision.options))
        action = type(decision.options[index].action)()
        action.CopyFrom(decision.options[index].action)  # A part of a message would keep the whole in memory.
        self.records.commands.append(Command(update.match_id, player.player_id, seen.seat, uuid.uuid4().hex, action))
        return decision, index, self.records.commands[-1]

    def acknowledge(self, command, version):
        command.version, command.answered = version, time.monotonic()
        self.acknowledged += 1

    def refuse(self, command, error):
        if error.code not in _OVERTAKEN:
            raise error
        command.refusal, command.answered = error.reason, time.monotonic()

    @contextmanager
    def _noting(self, what):
        try:
            yield
        except ApiError as error:
            self.records.errors.append(f"{what}: {error.reason}: {error}")
