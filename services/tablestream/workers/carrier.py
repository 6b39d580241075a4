"""Keeps the AI seats that tasks bring to a worker process, and plays them on streams until it lets them go."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable
from copy import deepcopy

from grpc import StatusCode

from tablestream.api.v1.engine_pb2 import Acknowledgement
from tablestream.client import ApiError, Memory, Update
from tablestream.client.core import SCHEMES
from tablestream.client.errors import OVERTAKEN
from tablestream.client.retries import passing
from tablestream.client.transport import AsyncTransport
from tablestream.infra.lru import LruCache
from tablestream.infra.seat_queue import SeatGrant, SeatTask
from tablestream.rules.registry import load_title
from tablestream.workers.bots import Answer
from tablestream.workers.seats import Seat, Table, never_rests
from tablestream.workers.settings import WorkerSettings
from tablestream.workers.stream import SeatStream
from tablestream.workers.thinker import Thinker

MAX_TABLES = 256
MAX_RESTLESS_TABLES = 16
"""Of those that never rest. More would make no more moves, and people's commands would queue behind theirs."""
IDLE_SECONDS = 120.0

_REMEMBERED_SEATS = 256
_MAX_STREAMS = 32
_STREAM_SECONDS = 300
"""For so long a stream gets new tables. By then the proxy may send their matches elsewhere."""
_SWEEP_SECONDS = 10.0
_OPENING_SECONDS = 10
_PAUSE_SECONDS = 0.5
_LONG_PAUSE_SECONDS = 5
"""After a refusal that won't soon pass, such as a fault in the rules or a full store. The engine logs each."""
_LATELY_SECONDS = 2
_MOST_OVERTAKEN = 3
"""A seat whose answers come too late so often in a row is taken to be carried through another replica too."""


class Carrier:
    """Runs on one event loop. Whatever it drops comes back as a task: from the engine at once, or after the lease."""

    def __init__(self, settings: WorkerSettings, hand_back: Callable[[SeatTask], object]) -> None:
        """`hand_back` puts a task into the backlog again. It may block."""
        scheme, _, address = settings.address.strip().rpartition("://")
        self._address, self._addresses = address.removesuffix("/"), settings.service_addresses
        self._transport = AsyncTransport(SCHEMES.get(scheme, False))
        self._hand_back = hand_back
        self._loop = asyncio.get_running_loop()
        self._thinker = Thinker(self._act, self._push)
        self._tables: dict[tuple[str, str], Table] = {}
        self._stream_of: dict[Table, SeatStream] = {}
        self._streams: dict[tuple[str, str, float], SeatStream] = {}
        self._opening: dict[Seat, asyncio.Future[ApiError | None]] = {}
        self._memories: LruCache[tuple[str, str, int], Memory] = LruCache(_REMEMBERED_SEATS)
        """Of seats that were let go, and may come back."""
        self._next_sweep = self._loop.call_later(_SWEEP_SECONDS, self.sweep)

    async def has_room(self, task: SeatTask) -> bool:
        """Return whether a task's table can be carried without another making way."""
        return not self._rivals(task)

    async def carry(self, task: SeatTask, sent: float) -> None:
        """Take a task's seats on. Return once the engine has given this process the one that is asked, or raise."""
        assert task.seat is not None
        await self._thinker.unstuck()
        await self._make_room(task)
        if (table := self._tables.get((task.title_id, task.match_id))) is None:
            table = self._tables[task.title_id, task.match_id] = Table(task, sent, load_title(task.title_id))
            self._stream_of[table] = self._stream_for(table)
        if (seat := table.seats.get(task.seat)) is not None:
            if seat.heard >= task.asked_version:
                return
            # The stream's replica has missed a version. A new watch has it read the log.
            self._stream_of[table].unwatch(seat)
            del table.seats[task.seat]
            self._memories.put((task.title_id, task.match_id, task.seat), seat.memory)
        for grant in (SeatGrant(task.seat, task.token, task.salt), *task.others):
            if grant.seat not in table.seats:
                self._watch(table, grant)
        seat = table.seats[task.seat]
        self._opening[seat] = self._loop.create_future()
        try:
            if error := await asyncio.wait_for(self._opening[seat], _OPENING_SECONDS):
                raise error
        except TimeoutError:
            self._let_go(table)
            raise
        finally:
            del self._opening[seat]

    async def close(self) -> None:
        """Hang up, as the end of the process does."""
        self._next_sweep.cancel()
        for table in list(self._tables.values()):
            self._let_go(table)
        await self._transport.close()

    def sweep(self) -> None:
        """Close the streams that have no seats, and let idle tables go."""
        self._next_sweep.cancel()
        self._next_sweep = self._loop.call_later(_SWEEP_SECONDS, self.sweep)
        for key, stream in list(self._streams.items()):
            if not stream.seats:
                self._streams.pop(key).close()
        for table in list(self._tables.values()):
            if time.monotonic() - table.asked > IDLE_SECONDS:
                self._let_go(table)

    def told(self, seat: Seat, update: Update) -> None:
        """Remember a version, and answer it if it has a question."""
        if not seat.heard:
            self._opened(seat, None)
        seat.heard, seat.question = update.version, None
        if asked := bool(update.decisions):
            update = deepcopy(update)  # Let go of the response that it came in.
        if update.reset:
            seat.answered = 0
        known = seat.memory.version
        try:
            seat.memory.add(update)
            seat.whole = seat.whole and seat.memory.version >= known
        except ValueError:  # An event of a later release. A bot that needs its memory will make default moves.
            seat.whole = True
        if asked and update.version >= seat.answered:
            self._ask(seat, update)

    def acknowledged(self, seat: Seat, answer: Acknowledgement) -> None:
        """Go on to the seat's next question, or back to this one if the engine couldn't take the answer."""
        seat.busy = False
        if answer.version:
            seat.table.moved, seat.answered, seat.overtaken = True, answer.version, 0
            if seat.question is not None and seat.question.version < answer.version:
                seat.question = None
        elif (error := ApiError.from_message(answer.error)).code in OVERTAKEN and not passing(error):
            seat.overtaken += 1
            if seat.overtaken >= _MOST_OVERTAKEN:
                self._let_go(seat.table)
            elif seat.question is seat.answering:
                seat.question = None
        else:
            seat.busy = True
            self._loop.call_later(_PAUSE_SECONDS if passing(error) else _LONG_PAUSE_SECONDS, self._ask_again, seat)
        self._thinker.ask(seat)

    def ended(self, seat: Seat, error: ApiError | None) -> None:
        """Drop a seat whose match is over, or that the engine has taken away."""
        table, was_waiting = seat.table, seat.busy
        self._opened(seat, error)
        self._drop(seat, remember=error is not None)
        lately = was_waiting or time.monotonic() - table.asked < _LATELY_SECONDS
        if error is not None and passing(error) and seat.heard and lately and not table.handed_back:
            # An engine that has died sends no task for the question that was open.
            table.handed_back = True
            self._loop.call_later(_PAUSE_SECONDS, self._loop.run_in_executor, None, self._hand_back, table.task)

    def _ask(self, seat: Seat, update: Update) -> None:
        table = seat.table
        people = not all(each.bot_level for each in update.seats)
        if (not seat.memory.complete and not seat.whole) or (table.moved and people != table.task.people):
            # It comes back with its whole history, or in its new place in the backlog.
            seat.memory = seat.memory if seat.memory.complete else Memory(table.title)
            self._let_go(table)
            return
        question = next((each.seat, each.since_version) for each in update.awaited if each.seat == seat.number)
        seat.due = table.sent if question == (table.task.seat, table.task.asked_version) else time.time()
        seat.question, table.asked = update, time.monotonic()
        self._thinker.ask(seat)

    def _ask_again(self, seat: Seat) -> None:
        seat.busy = False
        self._thinker.ask(seat)

    def _act(self, seat: Seat, answer: Answer) -> None:
        seat.answering = seat.question
        self._stream_of[seat.table].act(seat, answer)

    def _push(self) -> None:
        for stream in self._streams.values():
            stream.push()

    def _watch(self, table: Table, grant: SeatGrant) -> None:
        memory = self._memories.pop((table.title.id, table.task.match_id, grant.seat), None) or Memory(table.title)
        seat = table.seats[grant.seat] = Seat(table, grant.seat, grant.salt, memory, whole=not memory.version)
        self._stream_of[table].watch(seat, grant.token)

    def _opened(self, seat: Seat, error: ApiError | None) -> None:
        if (opening := self._opening.get(seat)) is not None and not opening.done():
            opening.set_result(error)

    def _stream_for(self, table: Table) -> SeatStream:
        """Return a stream to a table's home replica. If its task names none, only a stream of its own is sure to."""
        task = table.task
        home = task.replica or (task.match_id if len(self._streams) < _MAX_STREAMS else "")
        key = task.title_id, home, time.monotonic() // _STREAM_SECONDS
        if key not in self._streams or not self._streams[key].open:
            address = self._addresses.get(task.title_id, self._address)
            self._streams[key] = SeatStream(self._transport, address, table.title, task, self)
        return self._streams[key]

    def _rivals(self, task: SeatTask) -> list[Table]:
        """Return the tables of which one must make way for a task's, if any must."""
        if (task.title_id, task.match_id) in self._tables:
            return []
        tables = list(self._tables.values())
        if never_rests(task) and len(restless := [t for t in tables if never_rests(t.task)]) >= MAX_RESTLESS_TABLES:
            return restless
        return sorted(tables, key=lambda table: table.asked) if len(tables) >= MAX_TABLES else []

    async def _make_room(self, task: SeatTask) -> None:
        """Let go of the first rival of the account that has the most. A table makes one move at least in its turn."""
        while rivals := self._rivals(task):
            held = Counter(table.task.accounts for table in rivals)
            if served := [table for table in rivals if table.moved or not table.waiting]:
                self._let_go(max(served, key=lambda table: held[table.task.accounts]))
            elif len(self._tables) < MAX_TABLES:
                return  # The next task makes up for it. A person's may be waiting behind this one.
            else:
                await asyncio.sleep(0.01)

    def _let_go(self, table: Table) -> None:
        for seat in list(table.seats.values()):
            self._stream_of[table].unwatch(seat)
            # The engine may never have had this watch, and would then send no task for it.
            self._opened(seat, ApiError(StatusCode.ABORTED, "CONTENDED", "The table was let go meanwhile."))
            self._drop(seat, remember=True)

    def _drop(self, seat: Seat, *, remember: bool) -> None:
        table = seat.table
        del table.seats[seat.number]
        if remember and seat.memory.version:
            self._memories.put((table.title.id, table.task.match_id, seat.number), seat.memory)
        if not table.seats:
            del self._tables[table.title.id, table.task.match_id], self._stream_of[table]
