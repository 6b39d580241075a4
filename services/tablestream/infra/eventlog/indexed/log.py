"""One log in Redis, and the state that a replica keeps of it."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sized
from typing import Any, ClassVar, Generic, Protocol, TypeVar

from tablestream.infra.errors import Reason, Refusal
from tablestream.infra.eventlog.conflicts import ConflictRetry
from tablestream.infra.eventlog.leases import LEASES_LUA
from tablestream.infra.eventlog.streams import FIELD, STREAMS_LUA, new_tag, read_after
from tablestream.infra.load.budget import spend
from tablestream.infra.load.long_work import checkpoint, drain, in_thread
from tablestream.infra.load.scheduler import lower_priority
from tablestream.infra.redis.locks import FailFastLock
from tablestream.infra.redis.store import Argument, Script, Store

PAGE = 200
EVENTS_IN_PLACE = 50
"""An entry with more events is worked on in a thread."""

_READ = Script(__file__, STREAMS_LUA, LEASES_LUA, "read.lua")
_APPEND = Script(__file__, STREAMS_LUA, LEASES_LUA, "lists.lua", "append.lua")
_REST = Script(__file__, STREAMS_LUA, "rest.lua")
_RELIST = Script(__file__, STREAMS_LUA, LEASES_LUA, "lists.lua", "relist.lua")
_REWRITE = Script(__file__, STREAMS_LUA, "rewrite.lua")
_SEARCH = Script(__file__, "search.lua")
_SEARCH_SECONDS = 0.0003
"""An estimate of Redis's work for a page."""


class LogKeys(Protocol):
    """A service's `keys` module. All its keys share one slot."""

    def log(self, store: Store, log_id: str, /) -> str: ...
    def lists(self, store: Store) -> str: ...
    def due(self, store: Store) -> str: ...
    def leases(self, store: Store) -> str: ...


class _State(Protocol):
    version: int


class _Entry(Protocol):
    @property
    def events(self) -> Sized: ...
    def SerializeToString(self) -> bytes: ...


S = TypeVar("S", bound=_State)
C = TypeVar("C")
E = TypeVar("E", bound=_Entry)


class IndexedLog(ABC, Generic[S, C, E]):
    """A log of entries `E`, which are built by changes `C` and folded into a state `S`. A subclass says how.

    Any replica may extend it; the loser of a race catches up and decides again. The state that a method returns is
    shared, and goes on changing: after the next `await` it may hold a part of an entry.
    """

    KEYS: LogKeys
    PARSE: Callable[[bytes], E]
    ID_FIELD: ClassVar[str]
    BUSY: ClassVar[Reason]
    SHORT: ClassVar[int] = 0
    """A call that has to fold a log of more entries from its start waits with the bulk."""

    _state: S

    def __init__(self, store: Store, log_id: str, changed: Callable[[], None] = lambda: None) -> None:
        self.id = log_id
        self.now = 0
        """Redis's time at the last reading."""
        self._store = store
        self._key = self.KEYS.log(store, log_id)
        self._indexed = [self._key, self.KEYS.due(store), self.KEYS.lists(store)]
        self._changed = changed
        self._folding: Iterator[None] = iter(())
        """What is left to fold of the entries that have been read. If its caller goes, the next one carries on."""
        self._lock = FailFastLock()
        self._forget()

    @property
    def version(self) -> int:
        """The version of the last entry that was read."""
        return self._state.version

    @property
    def exists(self) -> bool:
        """Whether the log existed when it was last read."""
        return self.version > 0

    async def read(self, stale_seconds: float = 0) -> S:
        """Return the state. Readers that come together share one trip to Redis."""
        asked = time.monotonic()
        if not self.exists and await self._store.redis.xlen(self._key) > self.SHORT:
            await lower_priority()
        async with self._lock:
            await drain(self._folding)
            if self._checked <= asked - stale_seconds:
                await self._catch_up()
            if not self.exists:
                raise self._not_found()
            return self._state

    async def change(self, decide: Callable[[C], None], *, creating: bool = False) -> S:
        """Store what `decide` makes of the latest state, and return the state after it. It may be called twice."""
        if not (creating or self.exists):
            await self.read()
        async with self._lock:
            retry = ConflictRetry(self.BUSY)
            while True:
                await self._catch_up()
                if not (creating or self.exists):
                    raise self._not_found()
                entry = await self._decide(decide)
                if not entry.events or await self._append(entry):
                    return self._state
                await retry.pause()

    async def rest(self, version: int, until: int | None) -> None:
        """Mark the log as having nothing due before `until`, if it is still at `version`."""
        touched = [self._key, self.KEYS.due(self._store), self.KEYS.leases(self._store)]
        await self._store.run(_REST, touched, [version, self.tag, self.id, "" if until is None else until])

    async def relist(self) -> None:
        """Write the log's rows in the indexes afresh."""
        while True:
            await self.read()
            if await self._store.run(_RELIST, self._indexed, [self.version, self.tag, self.id, *self._rows()]):
                return

    async def ends_at(self, version: int, tag: bytes) -> bool:
        """Return whether this is the log's last entry, without loading it."""
        _, *found = await self._store.run(_READ, [self._key], [version, tag, 1])
        return bool(found == [[]])

    async def mentions(self, text: str) -> bool:
        """Return whether the log holds a text, without loading it."""
        answer: Any = b"0-0"
        while isinstance(answer, bytes):
            answer = await self._store.run(_SEARCH, [self._key], [answer, PAGE, text], lasting=False)
            spend(_SEARCH_SECONDS)
        return bool(answer)

    async def rewrite(self, redaction: Callable[[S], Callable[[E], bool]]) -> None:
        """Replace past entries, which nothing else does.

        For each try, `redaction` makes a function that gets every entry in order, and says whether it changed it.
        """
        async with self._lock:  # This replica's own appends would have the rewrite start again.
            retry = ConflictRetry(self.BUSY)
            while True:
                await self._catch_up()
                if not (replaced := await self._redacted(redaction(self._state))):
                    return
                last = (await self._decide(self._note_rewrite)).SerializeToString()
                if await self._store.run(_REWRITE, [self._key], [self.version, self.tag, new_tag(), last, *replaced]):
                    break
                await retry.pause()
        await self.relist()  # Which tells those who follow the log.

    @abstractmethod
    def _reset(self) -> None:
        """Set `_state`, and whatever is kept beside it, to that of an empty log."""

    @abstractmethod
    def _not_found(self) -> Refusal: ...

    @abstractmethod
    def _applying(self, entry: E) -> Iterable[None]:
        """Fold an entry in. Other tasks may run between the steps that this returns."""

    @abstractmethod
    async def _decide(self, decide: Callable[[C], None]) -> E:
        """Return the entry that `decide` makes of the present state."""

    @abstractmethod
    def _rows(self) -> Iterable[str]:
        """Return every row that the log may have in the lists, after a + if it has it now and a - if not."""

    @abstractmethod
    def _changed_rows(self, entry: E) -> Iterable[str]:
        """Return the rows that the next entry changes. An empty one only marks a step of the work."""

    async def _posts(self, entry: E) -> dict[str, bytes]:
        """Return what is posted with the next entry, by outbox: at most one."""
        return {}

    def _note_rewrite(self, change: C) -> None:
        """Decide on the entry that ends a rewrite."""

    async def _redacted(self, redact: Callable[[E], bool]) -> list[Argument]:
        replaced: list[Argument] = []
        for start in range(0, self.version, PAGE):
            for version, (_, fields) in enumerate(await read_after(self._store, self._key, start, PAGE), start + 1):
                entry = self.PARSE(fields[FIELD])
                if await in_thread(redact, entry) if len(entry.events) > EVENTS_IN_PLACE else redact(entry):
                    replaced += [version, entry.SerializeToString()]
                await checkpoint()
        return replaced

    async def _catch_up(self) -> None:
        started = time.monotonic()
        await drain(self._folding)
        while True:
            self.now, *found = await self._store.run(_READ, [self._key], [self.version, self.tag, PAGE])
            if not found:
                self._forget()
                continue
            self._folding = self._steps([(tag, data) for _, (_, tag, _, data) in found[0]])
            await drain(self._folding)
            if len(found[0]) < PAGE:
                self._checked = started
                return

    async def _append(self, entry: E) -> bool:
        rows, posts = filter(None, await drain(self._changed_rows(entry))), await self._posts(entry)
        tag, data = new_tag(), entry.SerializeToString()
        arguments: list[Argument] = [self.version, self.tag, tag, data, self.id, *posts.values(), *rows]
        if not await self._store.run(_APPEND, [*self._indexed, *posts], arguments):
            return False
        self._changed()
        self._folding = self._steps([(tag, data)])
        await drain(self._folding)
        return True

    def _steps(self, entries: list[tuple[bytes, bytes]]) -> Iterator[None]:
        try:
            for tag, data in entries:
                yield from self._applying(self.PARSE(data))
                self.tag = tag
                yield
        except Exception:
            self._forget()  # Half an entry may have been folded in.
            raise

    def _forget(self) -> None:
        self.tag, self._checked = b"", float("-inf")
        self._reset()
