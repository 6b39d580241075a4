"""Listens to a changing set of sharded pub/sub channels, on one connection to each of Redis's primaries."""

import asyncio
import math
from collections.abc import Callable
from contextlib import suppress
from contextvars import Context
from dataclasses import dataclass, field
from typing import Any

import structlog
from redis.exceptions import ClusterDownError, ReadOnlyError, SlotNotCoveredError
from redis.exceptions import TimeoutError as RedisTimeout

from tablestream.infra.redis.failures import refusal_for
from tablestream.infra.redis.pubsub import MOST_UNANSWERED_PINGS
from tablestream.infra.redis.store import Store

_CONFIRMATION_SECONDS = 1
_PING_SECONDS = 1
_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 2.0
_log = structlog.get_logger()


@dataclass(eq=False, slots=True)
class _Subscription:
    hear: Callable[[bytes], None]
    recover: Callable[[], None]
    marker: str
    link: "_Link"
    settled: asyncio.Event = field(default_factory=asyncio.Event)
    """Set once nobody waits for Redis's confirmation. One that comes after that calls for `recover`."""


class Subscriber:
    """Keeps subscriptions alive through broken connections, failovers, slots that move and a Redis that is full.

    To miss nothing, `subscribe`, await `settled`, and only then read the stored state.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._subscriptions: dict[str, _Subscription] = {}
        self._links: dict[str, _Link] = {}
        self._closed = False

    def subscribe(
        self, channel: str, hear: Callable[[bytes], None], recover: Callable[[], None], marker: str = ""
    ) -> None:
        """Give `hear` each message. After a time in which some may have been lost, `recover` is called.

        A `marker` is a silent channel of the same slot, subscribed to in the same command. By counting its
        subscribers, a script can tell whether this one is among the channel's.
        """
        subscription = self._subscriptions[channel] = _Subscription(hear, recover, marker, self._link_for(channel))
        subscription.link.add(channel, subscription)

    def unsubscribe(self, channel: str) -> None:
        """Stop listening to a channel."""
        self._subscriptions.pop(channel).link.remove(channel)

    def unmark(self, channel: str) -> None:
        """Give up a subscription's marker. `recover` is called once Redis knows of that."""
        subscription = self._subscriptions[channel]
        if subscription.marker:
            subscription.link.send("SUNSUBSCRIBE", subscription.marker)
            subscription.marker = ""
            subscription.settled.set()
            subscription.link.add(channel, subscription)

    async def settled(self, channel: str) -> None:
        """Wait until every later message is certain to be heard, or to be made up for by `recover`."""
        settled = self._subscriptions[channel].settled
        if not settled.is_set():
            asyncio.get_running_loop().call_later(_CONFIRMATION_SECONDS, settled.set)
            await settled.wait()

    async def close(self) -> None:
        """Close every connection."""
        self._closed = True
        while running := [link.task for link in self._links.values() if link.task.cancel()]:
            await asyncio.wait(running, timeout=0.2)

    def _link_for(self, channel: str, pause: float = _FIRST_PAUSE) -> "_Link":
        node = None
        if self._store.clustered:
            with suppress(SlotNotCoveredError):
                node = self._store.redis.get_node_from_key(channel)
        name = "" if node is None else node.name
        if name not in self._links:
            link = self._links[name] = _Link(self._store, node)
            link.task = asyncio.create_task(self._keep(name, link, pause), context=Context())  # No caller pays for it.
        return self._links[name]

    async def _keep(self, name: str, link: "_Link", pause: float) -> None:
        """Run a link until it breaks, and then move its subscriptions to wherever their slots are now."""
        if self._closed:
            return
        loop = asyncio.get_running_loop()
        started = loop.time()
        try:
            await link.run()
        except Exception as error:
            reason = refusal_for(error).reason
            pause = _FIRST_PAUSE if loop.time() - started > 10 else pause
            if pause == _FIRST_PAUSE:
                _log.warning("subscriptions interrupted", reason=reason)
        await asyncio.sleep(pause)
        if self._store.clustered:
            # The cluster's own client follows redirections, and looks for a new primary when one is gone.
            redis = self._store.redis
            one_a_slot = {redis.keyslot(channel): channel for channel in link.subscriptions}
            await asyncio.gather(*map(redis.exists, one_a_slot.values()), return_exceptions=True)
        del self._links[name]
        for channel, subscription in link.subscriptions.items():
            subscription.link = self._link_for(channel, min(2 * pause, _LONGEST_PAUSE))
            subscription.link.add(channel, subscription)


class _Link:
    """One connection, and the subscriptions on it. Any error ends it."""

    task: asyncio.Task[None]

    def __init__(self, store: Store, node: Any) -> None:
        self.subscriptions: dict[str, _Subscription] = {}
        self._store = store
        self._node = node
        self._unsent: list[tuple[str, ...]] = []
        self._filled = asyncio.Event()
        self._unanswered = 0
        self._broken = False

    def add(self, channel: str, subscription: _Subscription) -> None:
        self.subscriptions[channel] = subscription
        self.send("SSUBSCRIBE", channel, subscription.marker)
        if self._broken:
            subscription.settled.set()

    def remove(self, channel: str) -> None:
        self.send("SUNSUBSCRIBE", channel, self.subscriptions.pop(channel).marker)

    def send(self, *command: str) -> None:
        if not self._broken:
            self._unsent.append(tuple(filter(None, command)))
            self._filled.set()

    async def run(self) -> None:
        tasks: list[asyncio.Task[None]] = []
        connection = None
        try:
            maker = self._node if self._store.clustered else self._store.redis.connection_pool
            if maker is None:
                raise ClusterDownError("No node serves the slot")
            connection = maker.connection_class(**maker.connection_kwargs)
            await connection.connect()
            tasks += map(asyncio.create_task, (self._read(connection), self._write(connection), self._check()))
            await next(asyncio.as_completed(tasks))
        finally:
            self._broken = True
            for subscription in self.subscriptions.values():
                subscription.settled.set()
            while running := [task for task in tasks if task.cancel()]:
                await asyncio.wait(running, timeout=0.2)
            if connection is not None:
                await connection.disconnect(nowait=True)

    async def _read(self, connection: Any) -> None:
        while True:
            reply = await connection.read_response(timeout=math.inf)
            self._unanswered = 0
            # With no subscription, a ping's answer is no list.
            if not isinstance(reply, list) or (subscription := self.subscriptions.get(reply[1].decode())) is None:
                continue
            if reply[0] == b"smessage":
                subscription.hear(reply[2])
            elif reply[0] == b"sunsubscribe":
                # The slot has left this node, which will say where it went. Or this answers an earlier `remove`.
                self.add(reply[1].decode(), subscription)
            elif subscription.settled.is_set():
                subscription.recover()
            else:
                subscription.settled.set()

    async def _write(self, connection: Any) -> None:
        while await self._filled.wait() and connection.is_connected:  # Or redis-py would connect again, unnoticed.
            self._filled.clear()
            commands, self._unsent = self._unsent, []
            await connection.send_packed_command(connection.pack_commands(commands), check_health=False)

    async def _check(self) -> None:
        while True:
            # A replica takes subscriptions too, but scripts on its primary don't count them.
            if self._node is not None and (await self._node.execute_command("ROLE"))[0] != b"master":
                raise ReadOnlyError("The node is no longer a primary")
            await asyncio.sleep(_PING_SECONDS)
            # A connection that was cut off looks just like a quiet one, until it is pinged.
            self._unanswered += 1
            if self._unanswered > MOST_UNANSWERED_PINGS:
                raise RedisTimeout("Redis stopped answering on the pub/sub connection")
            self.send("PING")
