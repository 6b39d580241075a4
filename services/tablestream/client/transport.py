"""All that differs between the async and the blocking client: how bytes travel and how time passes.

The SDK's logic is written once, as coroutines over a `Transport`. The blocking transport never suspends, so
`finish` and `iterate` run the same coroutines to their end with no event loop.
"""

import asyncio
import os
import queue
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Coroutine, Generator, Iterator, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

import grpc
from grpc import StatusCode

from tablestream.client.errors import ApiError, from_rpc_error
from tablestream.infra.rpc.channels import CHANNEL_OPTIONS, LARGE_ANSWERS, REPLICA_HEADER

T = TypeVar("T")
Headers = Sequence[tuple[str, str]]

CLOSED = "CLIENT_CLOSED"
"""The reason given when the client was closed."""

_CLOSE_SECONDS = 2
_JOINED_BYTES = 1024
"""The lowest limit on a message that a server can be given."""
_OPTIONS = (
    *CHANNEL_OPTIONS,
    LARGE_ANSWERS,
    ("grpc.min_reconnect_backoff_ms", 5000),  # Despite its name, how long one attempt to connect may take.
)


@dataclass(frozen=True)
class Route:
    """Where a method is: a server, and the method's path on it."""

    address: str
    path: str


class Transport(ABC):
    """One channel an address, opened at its first use in each process. Failures are raised as `ApiError`."""

    _grpc: ClassVar[Any]

    def __init__(self, tls: bool | grpc.ChannelCredentials) -> None:
        self._tls = tls
        self._channels: dict[tuple[int, str], Any] = {}
        self._closed = False
        self.answered: set[str] = set()
        """The addresses at which a server has answered."""

    async def call(self, route: Route, request: bytes, headers: Headers, timeout: float, wait: bool) -> bytes:
        """Make one attempt at a unary call. With `wait`, it isn't sent until there is a connection."""
        send = self._channel(route).unary_unary(route.path)
        try:
            answer: bytes = await self._result(send(request, metadata=headers, timeout=timeout, wait_for_ready=wait))
        except grpc.RpcError as error:
            raise self._failure(error, route) from None
        self.answered.add(route.address)
        return answer

    async def stream(
        self, route: Route, requests: "bytes | SendBuffer", headers: Headers, timeout: float | None = None
    ) -> AsyncGenerator[bytes]:
        """Make one attempt at a stream, which lasts until the generator is closed."""
        channel = self._channel(route)
        if isinstance(requests, bytes):
            call = channel.unary_stream(route.path)(requests, metadata=headers, timeout=timeout)
        else:
            call = channel.stream_stream(route.path)(requests.requests, metadata=headers, timeout=timeout)
        try:
            if not isinstance(requests, bytes):
                requests.carried_by(call)
                requests.replica = dict(tuple(await self._result(call.initial_metadata()) or ())).get(
                    REPLICA_HEADER, ""
                )
            while (data := await self._read(call)) is not None:
                self.answered.add(route.address)
                yield data
        except grpc.RpcError as error:
            raise self._failure(error, route) from None
        except asyncio.CancelledError:
            task = asyncio.current_task()
            if self._closed and task is not None and not task.cancelling():
                raise _closed() from None  # This is how gRPC tells a reader that its channel was closed.
            raise
        finally:
            call.cancel()

    async def close(self) -> None:
        """Close the channels that this process opened."""
        self._closed = True
        for (process, _), channel in list(self._channels.items()):
            if process == os.getpid():
                await self._close(channel)

    async def _close(self, channel: Any) -> None:
        await channel.close()

    def _channel(self, route: Route) -> Any:
        if self._closed:
            raise _closed()
        # A channel doesn't survive a fork, so a child leaves its parent's alone.
        key = (os.getpid(), route.address)
        if key not in self._channels:
            if self._tls is False:
                channel = self._grpc.insecure_channel(route.address, _OPTIONS)
            else:
                trust = grpc.ssl_channel_credentials() if self._tls is True else self._tls
                channel = self._grpc.secure_channel(route.address, trust, _OPTIONS)
            self._channels.setdefault(key, channel)
        return self._channels[key]

    def _failure(self, error: grpc.RpcError, route: Route) -> ApiError:
        return _closed() if self._closed else from_rpc_error(error, route.address)

    @abstractmethod
    async def sleep(self, seconds: float) -> None:
        """Let time pass."""

    @abstractmethod
    def later(self, seconds: float, work: Callable[[], None]) -> None:
        """Call `work` after a while, without waiting for it."""

    @abstractmethod
    def lock(self) -> AbstractAsyncContextManager[Any]:
        """Return a new lock, which keeps other tasks or threads out of a block."""

    @abstractmethod
    def spawn(self, work: Coroutine[Any, Any, None]) -> Callable[[], object]:
        """Run `work` beside the caller. Return a function that cancels it if it is a task: a thread must end itself."""

    @abstractmethod
    def queue(self) -> "Queue":
        """Return a new queue between tasks or threads."""

    @abstractmethod
    def buffer(self) -> "SendBuffer":
        """Return a new queue of requests for a two-way stream."""

    @abstractmethod
    async def _result(self, started: Any) -> Any: ...

    @abstractmethod
    async def _read(self, call: Any) -> bytes | None: ...


class Joinable(bytes):
    """A request that may be sent as a part of the one before it: serialised messages, joined, are one message."""


def _joined(first: bytes | None, waiting: Any) -> list[bytes | None]:
    """Return `first` and all else that is in a queue, in as few messages as can be."""
    messages = [first]
    while not waiting.empty():
        request, last = waiting.get_nowait(), messages[-1]
        if isinstance(request, Joinable) and last is not None and len(last) + len(request) <= _JOINED_BYTES:
            messages[-1] = last + request
        else:
            messages.append(request)
    return messages


@dataclass(frozen=True)
class Queue:
    """`put` never waits, and `get` waits for an item."""

    put: Callable[[Any], None]
    get: Callable[[], Awaitable[Any]]


class SendBuffer:
    """The requests of one two-way stream. `put` never waits, and None ends them."""

    def __init__(self, put: Callable[[bytes | None], None], requests: Any) -> None:
        self.put = put
        self.requests = requests
        self.replica = ""
        """The name of the replica that took the stream, once it has answered, and if it has peers."""
        self._call: Any = None
        self._cancelled = False

    def carried_by(self, call: Any) -> None:
        """Note gRPC's call."""
        self._call = call
        if self._cancelled:
            call.cancel()

    def cancel(self) -> None:
        """End the stream in both directions, from any thread."""
        self._cancelled = True
        if self._call is not None:
            self._call.cancel()
        self.put(None)


class AsyncTransport(Transport):
    """On `grpc.aio` and the running event loop."""

    _grpc: ClassVar[Any] = grpc.aio

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    def later(self, seconds: float, work: Callable[[], None]) -> None:
        asyncio.get_running_loop().call_later(seconds, work)

    def lock(self) -> AbstractAsyncContextManager[Any]:
        return asyncio.Lock()

    def spawn(self, work: Coroutine[Any, Any, None]) -> Callable[[], object]:
        return asyncio.create_task(work).cancel

    def queue(self) -> Queue:
        items: asyncio.Queue[Any] = asyncio.Queue()
        return Queue(items.put_nowait, items.get)

    def buffer(self) -> SendBuffer:
        waiting: asyncio.Queue[bytes | None] = asyncio.Queue()

        async def requests() -> AsyncIterator[bytes]:
            while True:
                for message in _joined(await waiting.get(), waiting):
                    if message is None:
                        return
                    yield bytes(message)

        return SendBuffer(waiting.put_nowait, requests())

    async def _result(self, started: Any) -> Any:
        return await started

    async def _read(self, call: Any) -> bytes | None:
        data = await call.read()
        return data if isinstance(data, bytes) else None


class _ThreadLock:
    def __init__(self) -> None:
        self._lock = threading.Lock()

    async def __aenter__(self) -> None:
        self._lock.acquire()

    async def __aexit__(self, *_: object) -> None:
        self._lock.release()


class BlockingTransport(Transport):
    """On plain `grpc`. Its coroutines block the thread instead of suspending."""

    _grpc: ClassVar[Any] = grpc

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)  # noqa: ASYNC251

    def later(self, seconds: float, work: Callable[[], None]) -> None:
        timer = threading.Timer(seconds, work)
        timer.daemon = True
        timer.start()

    def lock(self) -> AbstractAsyncContextManager[Any]:
        return _ThreadLock()

    def spawn(self, work: Coroutine[Any, Any, None]) -> Callable[[], object]:
        threading.Thread(target=finish, args=[work], daemon=True).start()
        return lambda: None

    def queue(self) -> Queue:
        items: queue.SimpleQueue[Any] = queue.SimpleQueue()

        async def get() -> Any:
            return items.get()

        return Queue(items.put, get)

    def buffer(self) -> SendBuffer:
        waiting: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()

        def requests() -> Iterator[bytes]:
            while True:
                for message in _joined(waiting.get(), waiting):
                    if message is None:
                        return
                    yield bytes(message)

        return SendBuffer(waiting.put, requests())

    async def _result(self, started: Any) -> Any:
        return started

    async def _read(self, call: Any) -> bytes | None:
        return next(call, None)

    async def _close(self, channel: Any) -> None:
        # If Ctrl-C struck while gRPC was opening a stream, it cancels its calls and then waits for that one for ever.
        closing = threading.Thread(target=channel.close, daemon=True)
        try:
            closing.start()
        except RuntimeError:  # Python is shutting down.
            channel.close()
        else:
            closing.join(_CLOSE_SECONDS)


def finish(work: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine that uses only the blocking transport."""
    try:
        work.send(None)
    except StopIteration as done:
        result: T = done.value
        return result
    work.close()
    raise TypeError("The blocking client can't await. Use AsyncClient with an async function.")


def iterate(items: AsyncGenerator[T]) -> Generator[T]:
    """Run an async generator that uses only the blocking transport."""
    try:
        while True:
            try:
                yield finish(items.__anext__())
            except StopAsyncIteration:
                return
    finally:
        finish(items.aclose())


def _closed() -> ApiError:
    return ApiError(StatusCode.CANCELLED, CLOSED, "The client has been closed.")
