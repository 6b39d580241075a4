"""The servers under measurement, and the players and matches on them."""

import asyncio
import itertools
import os
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import ExitStack, asynccontextmanager, suppress
from random import Random
from typing import Any, Literal, TypeVar

import psutil

from tablestream.api.v1 import players_pb2, tables_pb2
from tablestream.api.v1.control_pb2 import Control
from tablestream.bench import floor_server
from tablestream.bench.links import AppLink, AppStream, BrowserLink, Link, PlayLink, UnaryLink, connection
from tablestream.bench.tables import SEATS, FloorTable, MatchTable, Table
from tablestream.client import ApiError, AsyncClient
from tablestream.errors import PlainError
from tablestream.infra.config.settings import PREFIX
from tablestream.infra.rpc.server import free_port
from tablestream.rules.title import Title
from tablestream.runtime.embedded.children import Child
from tablestream.runtime.embedded.redis_server import EmbeddedRedis
from tablestream.runtime.local_stack import LocalStack
from tablestream.runtime.operator import operator_token

T = TypeVar("T")
Path = Literal["play", "unary", "app", "browser"]

# Every limit is on and is checked as usual. These are raised so that one app may set thousands of matches up.
STACK_SETTINGS = {"app_factor": 10_000, "max_live_tables": 100_000, "max_open_tables": 100_000, "token_seconds": 86_000}
LONG_CLOCK = {"allowance": {"seconds": 7200}, "bank": {"seconds": 600}, "window": {"seconds": 7200}}
TOKEN_VARIABLE = "GALLERY_TOKEN"
READY = "watching"
"""How another caller's process gets its token, and what it prints once it has begun."""
_HOST = "127.0.0.1"
_AT_ONCE = 32
_START_SECONDS = 120
_SETTLE_SECONDS = 0.5


async def in_batches(work: Iterable[Awaitable[T]]) -> list[T]:
    """Await many things, a few at a time."""
    done: list[T] = []
    items = iter(work)
    while batch := list(itertools.islice(items, _AT_ONCE)):
        done += await asyncio.gather(*batch)
    return done


async def line_from(child: Child, start: str) -> str:
    """Wait until a process has printed a line that starts so, and return the line."""
    while True:
        alive, lines = child.alive, child.last_lines()
        if found := [line for line in lines if line.startswith(start)]:
            return found[0]
        if not alive:
            raise PlainError(f"The benchmark lost {child.name}: {' '.join(lines[-1:])}")
        await asyncio.sleep(0.05)


class Processes:
    """Some processes, with all their descendants."""

    def __init__(self, *pids: int) -> None:
        self.pids = list(pids)

    def _all(self) -> list[psutil.Process]:
        roots = [psutil.Process(pid) for pid in self.pids]
        return [process for root in roots for process in (root, *root.children(recursive=True))]

    def cpu_seconds(self) -> float:
        """Return the user and system time that they have used."""
        total = 0.0
        for process in self._all():
            with suppress(psutil.NoSuchProcess):
                times = process.cpu_times()
                total += _own_seconds(process.pid, times.user + times.system) + sum(times[2:4])
        return total


def _own_seconds(pid: int, coarse: float) -> float:
    """Return a process's CPU time. Linux has it to the nanosecond, where psutil has hundredths of a second."""
    if sys.platform == "linux":
        with suppress(OSError):
            return time.clock_gettime(~pid << 3 | 2)  # The clock that C's `clock_getcpuclockid` names.
    return coarse


class Rig:
    """A whole stack, and beside it the floor with a Redis of the same settings."""

    def __init__(self, stack: LocalStack, exits: ExitStack) -> None:
        self.stack = stack
        self.servers = Processes(stack.process.pid)
        self.app = AsyncClient(stack.address)
        self._users: dict[bool, list[tuple[str, str]]] = {False: [], True: []}
        self._own_tokens: dict[str, str] = {}
        """Those of the players who belong to no app."""
        self._seeds = itertools.count()
        redis = exits.enter_context(EmbeddedRedis(stack.data / "floor"))
        self._floor_address = f"{_HOST}:{free_port(_HOST, 0)}"
        command = [sys.executable, "-m", floor_server.__name__, self._floor_address]
        env = {**os.environ, floor_server.REDIS_VARIABLE: redis.url}
        floor = exits.enter_context(Child("the floor", command, stack.data / "logs" / "floor.log", env=env))
        self.floor = Processes(floor.pid, redis.pid)

    async def sign_in(self) -> None:
        """Become an app, which has the limits that setting thousands of players up needs."""
        request = players_pb2.IssueCredentialRequest(role=players_pb2.ACCOUNT_ROLE_APP, display_name="Bench")
        issued = await self.app.with_token(operator_token(self.stack.settings)).matchmaking.IssueCredential(request)
        self.app = self.app.with_credential(issued.credential)

    async def settle(self) -> None:
        """Wait until the servers are nearly idle. The workers are still starting when the services first answer."""
        for _ in range(_START_SECONDS):
            cpu = self.servers.cpu_seconds()
            await asyncio.sleep(_SETTLE_SECONDS)
            if self.servers.cpu_seconds() - cpu < _SETTLE_SECONDS / 5:
                return

    async def users(self, count: int, *, of_app: bool = False) -> list[tuple[str, str]]:
        """Return so many players' ids and tokens. The moves of an app's users also fill its feed."""
        calls, users = self.app.matchmaking, self._users[of_app]

        async def make(number: int) -> tuple[str, str]:
            name = f"User {number}"
            if of_app:
                user = await calls.ExchangeUser(players_pb2.ExchangeUserRequest(user_id=name, display_name=name))
                return user.player.id, user.token
            made = await calls.RegisterPlayer(players_pb2.RegisterPlayerRequest(display_name=name))
            self._own_tokens[made.player.id] = made.token
            return made.player.id, made.token

        users += await in_batches(map(make, range(len(users), count)))
        return users[:count]

    async def new_match(self, title: Title, **table: Any) -> str:
        """Start a match, and return its id."""
        request = tables_pb2.CreateTableRequest(title=title.id, seat_count=SEATS, **{"clock": LONG_CLOCK, **table})
        own = [self.app.with_token(token) for token in map(self._own_tokens.get, request.player_ids) if token]
        host, *guests = own or [self.app]
        if guests:
            request.ClearField("player_ids")
        made = (await host.matchmaking.CreateTable(request)).table
        for guest in guests:
            made = (await guest.matchmaking.JoinTable(tables_pb2.JoinTableRequest(table_id=made.id))).table
        return (await host.wait_for_match(made)).id

    async def abort(self, match_id: str, title: Title) -> None:
        """Stop a match that would otherwise go on by itself."""
        await self.control(match_id, title, Control(end=Control.End(abort=True)))

    async def control(self, match_id: str, title: Title, control: Control) -> None:
        """Send a control as the operator, unless the match is over."""
        try:
            await self.app.with_token(operator_token(self.stack.settings)).match(title.id, match_id).control(control)
        except ApiError as error:
            if error.reason != "MATCH_FINISHED":
                raise

    async def stock(self, title: Title, tables: Sequence[MatchTable], matches: int) -> None:
        """Create so many matches for each table in advance, so that none is created while measuring."""

        async def add(table: MatchTable) -> None:
            table.next_matches.append(await self.new_match(title, player_ids=table.players))

        await in_batches(add(table) for table in tables for _ in range(matches - len(table.next_matches)))

    @asynccontextmanager
    async def tables(
        self,
        title: Title,
        count: int,
        path: Path = "play",
        *,
        events_only: bool = False,
        of_app: bool = False,
        address: Callable[[int, int], str] | None = None,
    ) -> AsyncIterator[list[MatchTable]]:
        """Seat players at new matches. `address` says where a table's seat connects."""
        users = await self.users(count * SEATS, of_app=of_app or path == "app")
        shared = AppStream(title, self.stack.address, await self.app.token()) if path == "app" else None

        def link(table: int, seat: int) -> Link:
            player_id, token = users[table * SEATS + seat]
            if shared is not None:
                return AppLink(shared, player_id, seat)
            if path == "browser":
                return BrowserLink(title, self.stack.http_address, token)
            where = self.stack.address if address is None else address(table, seat)
            return (PlayLink if path == "play" else UnaryLink)(title, where, token)

        async def seat_one(number: int) -> MatchTable:
            players = [player_id for player_id, _ in users[number * SEATS : (number + 1) * SEATS]]
            links = [link(number, seat) for seat in range(SEATS)]
            tables.append(table := MatchTable(links, players, Random(next(self._seeds)), events_only=events_only))
            await self.stock(title, [table], 1)
            await table.sit_down()
            return table

        tables: list[MatchTable] = []
        try:
            await in_batches(map(seat_one, range(count)))
            yield tables
        finally:
            await in_batches(table.close() for table in tables)

    @asynccontextmanager
    async def floor_tables(self, count: int) -> AsyncIterator[Sequence[Table]]:
        """Seat players at the floor's matches."""
        tables = await in_batches(FloorTable(self._floor_address).sit_down() for _ in range(count))
        try:
            yield tables
        finally:
            await in_batches(table.close() for table in tables)

    @asynccontextmanager
    async def other_caller(self, name: str, command: list[str], token: str) -> AsyncIterator[Child]:
        """Run a caller in a process of its own, and wait until it has begun."""
        log, env = self.stack.data / "logs" / f"{name}.log", {**os.environ, TOKEN_VARIABLE: token}
        with Child(f"the {name}", command, log, env=env) as child:
            await line_from(child, READY)
            yield child

    @asynccontextmanager
    async def second_replica(self, title: Title) -> AsyncIterator[str]:
        """Run another engine, whose CPU counts with the stack's, and give its address."""
        settings, port = self.stack.settings, free_port(_HOST, 0)
        secrets = {
            name: getattr(settings, name).get_secret_value() for name in ("redis_url", "broker_url", "signing_key")
        }
        env = {name: value for name, value in os.environ.items() if not name.upper().startswith(PREFIX)}
        env |= {f"{PREFIX}{name.upper()}": str(value) for name, value in (secrets | STACK_SETTINGS).items()}
        command = [sys.executable, "-m", "tablestream", "serve", "engine", "--title", title.id, "--port", str(port)]
        with Child(
            "a replica", command, self.stack.data / "logs" / f"replica-{port}.log", env=env, cwd=self.stack.data
        ) as child:
            async with connection(f"{_HOST}:{port}", ("grpc.max_reconnect_backoff_ms", 200)) as channel:
                await asyncio.wait_for(channel.channel_ready(), _START_SECONDS)
            self.servers.pids.append(child.pid)
            try:
                yield f"{_HOST}:{port}"
            finally:
                self.servers.pids.remove(child.pid)
