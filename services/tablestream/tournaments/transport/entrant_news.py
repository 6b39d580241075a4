"""Wakes the streams of just those entrants to whom a tournament's change is news."""

import asyncio
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import zip_longest
from weakref import ref

from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.infra.errors import CommonReason, Refusal
from tablestream.infra.load.long_work import sliced
from tablestream.infra.redis.store import Store
from tablestream.infra.redis.subscriber import Subscriber
from tablestream.tournaments.domain.errors import TournamentReason
from tablestream.tournaments.domain.state import State
from tablestream.tournaments.storage import keys
from tablestream.tournaments.storage.log import TournamentLog, TournamentLogs

_BREATH_SECONDS = 0.2
"""Changes that come closer together are taken as one."""
CHECK_SECONDS = 10.0
"""How often followed logs are looked at unasked, since a replica of release 0.1.0 publishes nothing."""
_READ_AT_ONCE = 32
_UNREADABLE = (TournamentReason.TOURNAMENT_NOT_FOUND.name, CommonReason.FORMAT_TOO_NEW.name)
_NO_NEWS = (
    "version", "entrant_count", "present_count", "pending_count", "open_table_count", "open_call_count", "obstacle",
    "round_count",
)  # fmt: skip
"""What changes with others' entries, results and calls."""


def headline(tournament: pb.Tournament) -> pb.Tournament:
    """Return the part of a tournament whose change is news to every entrant."""
    (part := pb.Tournament()).CopyFrom(tournament)
    for name in _NO_NEWS:
        part.ClearField(name)  # type: ignore[arg-type]
    return part


async def read_if_possible(log: TournamentLog, stale_seconds: float = 0) -> State | None:
    """Return a tournament, unless it is lost or too new. One such mustn't keep the others' news from anybody."""
    try:
        return await log.read(stale_seconds)
    except Refusal as refusal:
        if refusal.reason not in _UNREADABLE:
            raise
        return None


class Snapshot:
    """A tournament at one version. Entrants and tables are replaced when they change, so comparing two is cheap."""

    def __init__(self, summary: pb.Tournament, state: State) -> None:
        self.state = ref(state)
        """A log that is read afresh, as after a failover, has another, which needn't follow from this."""
        self.version = state.version
        self.headline = headline(summary)
        self._entrants = list(state.entrants.values())
        self._tables = list(state.latest.tables) if state.latest else []
        self._calls = {(entrant_id, call.id) for entrant_id, call in state.open_calls.items()}
        self._penalties = dict(state.competition.penalties)

    def players_touched_since(self, old: "Snapshot") -> set[str]:
        """Return the players whose place, tables, call or penalties have changed."""
        pairs = [pair for pair in zip_longest(old._entrants, self._entrants) if pair[0] is not pair[1]]
        tables = [table for was, table in zip_longest(old._tables, self._tables) if table and table is not was]
        ids = [*(each for table in tables for each in table.entrants), *(each for each, _ in self._calls ^ old._calls)]
        ids += [each for each, held in self._penalties.items() if held is not old._penalties.get(each)]
        touched = [*(each for pair in pairs for each in pair), *(self._entrants[each - 1] for each in ids)]
        return {entrant.holder.player_id for entrant in touched if entrant and entrant.holder}


@dataclass(eq=False, slots=True)
class Inbox:
    """What one stream waits on."""

    player_id: str
    woken: asyncio.Event = field(default_factory=asyncio.Event)
    relist: bool = True
    """The player may be in a tournament that isn't among `followed`."""
    followed: dict[str, None] = field(default_factory=dict)


@dataclass(slots=True)
class _Followed:
    snapshot: Snapshot | None = None
    players: dict[str, set[Inbox]] = field(default_factory=dict)
    out_of_step: set[str] = field(default_factory=set)
    """Players who were shown another version than the snapshot's, so that comparing snapshots may miss their news."""


class EntrantNews:
    """A replica has one subscription, and reads a changed tournament once, however many of its entrants listen."""

    def __init__(self, store: Store, logs: TournamentLogs) -> None:
        self._store = store
        self._logs = logs
        self._inboxes: dict[str, set[Inbox]] = {}
        self._followed: dict[str, _Followed] = {}
        self._changed: set[str] = set()
        self._heard = asyncio.Event()

    @contextmanager
    def inbox(self, player_id: str) -> Iterator[Inbox]:
        """Be woken when a player enters a tournament. To miss nothing, list theirs after this."""
        self._inboxes.setdefault(player_id, set()).add(inbox := Inbox(player_id))
        try:
            yield inbox
        finally:
            for tournament_id in list(inbox.followed):
                self.unfollow(inbox, tournament_id)
            _discard(self._inboxes, inbox)

    def follow(self, inbox: Inbox, tournament_id: str) -> None:
        """Be woken by a tournament's news too. Read it after this, and say what was read with `saw`."""
        inbox.followed[tournament_id] = None
        self._followed.setdefault(tournament_id, _Followed()).players.setdefault(inbox.player_id, set()).add(inbox)

    def unfollow(self, inbox: Inbox, tournament_id: str) -> None:
        """Undo `follow`."""
        del inbox.followed[tournament_id]
        _discard(players := self._followed[tournament_id].players, inbox)
        if not players:
            del self._followed[tournament_id]

    def saw(self, inbox: Inbox, log: TournamentLog, state: State) -> None:
        """Note the state that a stream has just read."""
        followed = self._followed[log.id]
        followed.snapshot = followed.snapshot or Snapshot(log.summary(), state)
        if followed.snapshot.version != state.version:
            followed.out_of_step.add(inbox.player_id)
            self._note([log.id])

    async def run(self) -> None:
        """Listen, for ever."""
        subscriber, channel, loop = Subscriber(self._store), keys.news(self._store), asyncio.get_running_loop()
        try:
            subscriber.subscribe(channel, self._hear, self._recover)
            await subscriber.settled(channel)
            self._recover()
            while True:
                check_time = loop.time() + CHECK_SECONDS
                while (left := check_time - loop.time()) > 0:
                    with suppress(TimeoutError):
                        await asyncio.wait_for(self._heard.wait(), left)
                    self._heard.clear()
                    changed, self._changed = list(self._changed), set()
                    for start in range(0, len(changed), _READ_AT_ONCE):
                        await asyncio.gather(*map(self._pass_on, changed[start : start + _READ_AT_ONCE]))
                    await asyncio.sleep(_BREATH_SECONDS)
                await self._check()
        finally:
            await subscriber.close()

    def _hear(self, message: bytes) -> None:
        tournament_id, *newcomers = message.decode().split()
        self._relist(newcomers)
        if tournament_id in self._followed:
            self._note([tournament_id])

    def _recover(self) -> None:
        self._relist(self._inboxes)
        self._note(self._followed)

    def _relist(self, player_ids: Iterable[str]) -> None:
        for player_id in player_ids:
            for inbox in self._inboxes.get(player_id, ()):
                inbox.relist = True
                inbox.woken.set()

    def _note(self, tournament_ids: Iterable[str]) -> None:
        self._changed.update(tournament_ids)
        self._heard.set()

    async def _check(self) -> None:
        if followed := list(self._followed.items()):
            pipeline = self._store.redis.pipeline(transaction=False)
            for tournament_id, _ in followed:
                pipeline.xlen(keys.log(self._store, tournament_id))
            for (tournament_id, each), version in zip(followed, await pipeline.execute(), strict=True):
                if each.snapshot is None or each.snapshot.version != version:
                    self._note([tournament_id])

    async def _pass_on(self, tournament_id: str) -> None:
        if (followed := self._followed.get(tournament_id)) is None:
            return
        state = await read_if_possible(log := self._logs[tournament_id])
        old, new = followed.snapshot, None if state is None else Snapshot(log.summary(), state)
        if old and new and old.state() is state and old.headline == new.headline:
            players = new.players_touched_since(old) | followed.out_of_step
        else:
            players = set(followed.players)
        followed.snapshot, followed.out_of_step = new, set()
        async for player_id in sliced(players):
            for inbox in followed.players.get(player_id, ()):
                inbox.woken.set()


def _discard(inboxes: dict[str, set[Inbox]], inbox: Inbox) -> None:
    inboxes[inbox.player_id].remove(inbox)
    if not inboxes[inbox.player_id]:
        del inboxes[inbox.player_id]
