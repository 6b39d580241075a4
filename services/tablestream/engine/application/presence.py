"""Tracks who is connected to a match. Presence isn't in the match's log, and a Redis failover may lose it."""

import asyncio
import secrets
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from tablestream.api.envelope.v1.envelope_pb2 import WatchResponse
from tablestream.api.v1.engine_pb2 import Notice, Presence
from tablestream.engine.storage.channels import CHANNELS_LUA, Channels
from tablestream.engine.storage.keys import Keys
from tablestream.engine.streaming.send_buffer import SendBuffer
from tablestream.infra.redis.store import Script, Store
from tablestream.rules import Viewer

_KEPT_SECONDS = 31 * 86_400
_ALIVE_EVERY_SECONDS = 2
_DEAD_AFTER_SECONDS = 6
_ANNOUNCED_AT_ONCE = 32
_PREFIX = b"p"
"""Starts an announcement of presence, on the channel that it shares with moves and chat."""
_SET_PRESENCE = Script(__file__, CHANNELS_LUA, "presence.lua")
_ALIVE = Script(__file__, "alive.lua")


@dataclass(eq=False, slots=True)
class _Listener:
    buffer: SendBuffer
    present: list[int] | None = None


@dataclass(slots=True)
class _Room:
    """One match's streams on this replica."""

    seats: Counter[int] = field(default_factory=Counter)
    listeners: list[_Listener] = field(default_factory=list)
    elsewhere: dict[bytes, int] = field(default_factory=dict)
    """Each other replica's connected seats, as a bit mask."""
    known: bool = False

    @property
    def mask(self) -> int:
        return sum(1 << seat for seat, streams in self.seats.items() if streams)


class PresenceTracker:
    """Tracks which seats are present. A seat is present while it has a stream open on a running replica."""

    def __init__(self, store: Store, keys: Keys, channels: Channels) -> None:
        self._store = store
        self._keys = keys
        self._channels = channels
        self._replica = secrets.token_hex(6).encode()
        self._alive: set[bytes] = set()
        self._rooms: dict[str, _Room] = {}
        self._unannounced: dict[str, None] = {}
        self._changed = asyncio.Event()

    @property
    def name_among_others(self) -> str:
        """This replica's random name, or nothing while it is its title's only one."""
        return self._replica.decode() if len(self._alive) != 1 else ""

    @contextmanager
    def connected(self, match_id: str, seat: Viewer, buffer: SendBuffer | None) -> Iterator[None]:
        """Count a stream as present. With a `buffer`, tell it who else is."""
        room = self._rooms.setdefault(match_id, _Room())
        self._count(match_id, room, seat, 1)
        if buffer is not None:
            room.listeners.append(listener := _Listener(buffer))
            self._announce_soon(match_id)
        try:
            yield
        finally:
            if buffer is not None:
                room.listeners.remove(listener)
            self._count(match_id, room, seat, -1)
            if not room.listeners and not room.mask and self._rooms.get(match_id) is room:
                del self._rooms[match_id]

    def hear(self, announcement: bytes) -> None:
        """Apply a change of presence that a replica, perhaps this one, has published."""
        if announcement.startswith(_PREFIX):
            match_id, *pairs = announcement[1:].split()
            if (room := self._rooms.get(match_id.decode())) is not None:
                room.elsewhere = dict(zip(pairs[::2], map(int, pairs[1::2]), strict=True))
                room.elsewhere.pop(self._replica, None)
                room.known = True
                self._show(match_id.decode(), room)

    def recover(self, match_id: str) -> None:
        """Make up for announcements that were missed."""
        if match_id in self._rooms:
            self._announce_soon(match_id)

    async def announce(self) -> None:
        """Publish changes of presence, for ever."""
        while True:
            while self._unannounced:
                batch = [self._unannounced.popitem()[0] for _ in range(min(len(self._unannounced), _ANNOUNCED_AT_ONCE))]
                try:
                    await asyncio.gather(*map(self._announce, batch))
                except BaseException:
                    self._unannounced.update(dict.fromkeys(batch))
                    raise
            self._changed.clear()
            await self._changed.wait()

    async def stay_alive(self) -> None:
        """Keep track of the running replicas, for ever, so that seats on a dead one stop counting as present."""
        while True:
            alive = set(
                await self._store.run(
                    _ALIVE, [self._keys.replicas], [self._replica, _DEAD_AFTER_SECONDS], lasting=False
                )
            )
            if alive != self._alive:
                self._alive = alive
                for match_id, room in self._rooms.items():
                    self._show(match_id, room)
            await asyncio.sleep(_ALIVE_EVERY_SECONDS)

    def _count(self, match_id: str, room: _Room, seat: Viewer, streams: int) -> None:
        if seat is not None:
            mask = room.mask
            room.seats[seat] += streams
            if room.mask != mask:
                self._announce_soon(match_id)

    def _announce_soon(self, match_id: str) -> None:
        self._unannounced[match_id] = None
        self._changed.set()

    async def _announce(self, match_id: str) -> None:
        mask = self._rooms.get(match_id, _Room()).mask
        start = _PREFIX + f"{match_id} ".encode()
        arguments = (self._replica, mask, _KEPT_SECONDS, start, *self._channels.notice_arguments(match_id))
        await self._store.run(_SET_PRESENCE, [self._keys.presence(match_id)], arguments, lasting=False)

    def _show(self, match_id: str, room: _Room) -> None:
        if room.known and room.listeners:
            masks = [room.mask, *(mask for replica, mask in room.elsewhere.items() if replica in self._alive)]
            present = [seat for seat in range(max(masks).bit_length()) if any(mask >> seat & 1 for mask in masks)]
            for listener in room.listeners:
                if listener.present != present:
                    listener.present = present
                    notice = Notice(match_id=match_id, presence=Presence(seats=present))
                    listener.buffer.put(WatchResponse(notices=[notice]).SerializeToString())
