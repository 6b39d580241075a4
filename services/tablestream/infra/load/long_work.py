"""Keeps long work from holding up the event loop: it runs in short slices, or in a thread."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from time import perf_counter
from typing import TypeVar
from weakref import WeakKeyDictionary

from tablestream.infra.load.budget import spend

T = TypeVar("T")
R = TypeVar("R")

_SHORTEST_SLICE, _LONGEST_SLICE = 0.0005, 0.01
_THREADS = ThreadPoolExecutor(2, "long-work")
"""Each thread that computes takes the interpreter's lock from the event loop in its turn, so there are few."""


class _Slices:
    """One event loop's time for long work. All such work shares it, so rounds stay short however much waits."""

    def __init__(self) -> None:
        self.ends = 0.0
        self.waiting = asyncio.Lock()


_slices: WeakKeyDictionary[asyncio.AbstractEventLoop, _Slices] = WeakKeyDictionary()


def is_under_way(loop: asyncio.AbstractEventLoop) -> bool:
    """Return whether long work is lengthening a loop's rounds."""
    return (slices := _slices.get(loop)) is not None and perf_counter() < slices.ends + _LONGEST_SLICE


async def checkpoint() -> None:
    """Let other tasks run if long work has had its slice. Await this at least every half millisecond of such work."""
    loop = asyncio.get_running_loop()
    slices = _slices.get(loop) or _slices.setdefault(loop, _Slices())
    if perf_counter() < slices.ends:
        return
    async with slices.waiting:
        left = perf_counter()
        await asyncio.sleep(0)
        back = perf_counter()
        # On a busy loop the slices grow with the rounds, or long work would hardly get on.
        slices.ends = back + min(max((back - left) / 2, _SHORTEST_SLICE), _LONGEST_SLICE)


async def sliced(items: Iterable[T]) -> AsyncIterator[T]:
    """Yield the items, with a `checkpoint` after each. An iterable that changes meanwhile must be copied first."""
    for item in items:
        yield item
        await checkpoint()


async def sliced_map(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """Return what `work` makes of each item. If that takes under one slice, it waits behind no other long work."""
    results, free_until = [], perf_counter() + _SHORTEST_SLICE
    for item in items:
        results.append(work(item))
        if perf_counter() > free_until:
            await checkpoint()
    return results


async def drain(items: Iterable[T]) -> list[T]:
    """Return what an iterator yields, taking it in slices as `sliced_map` does."""
    return await sliced_map(lambda item: item, items)


async def in_thread(work: Callable[..., T], *arguments: object) -> T:
    """Run work that can't be sliced in one of two threads, and charge its processor time to the present caller.

    That helps only if it runs Python or releases the interpreter's lock: one long call into protobuf does neither.
    """
    used = [0.0]

    def timed() -> T:
        started = time.thread_time()
        try:
            return work(*arguments)
        finally:
            used[0] = time.thread_time() - started

    running = _THREADS.submit(timed)
    try:
        return await asyncio.wrap_future(running)
    except asyncio.CancelledError:
        # A thread can't be stopped. A caller who has gone keeps their turn until it ends, and pays for it.
        if not running.cancel():
            await asyncio.wait([asyncio.wrap_future(running)])
        raise
    finally:
        spend(used[0])
