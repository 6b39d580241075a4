"""Remembers a pure function's results, for the paths that every move takes."""

from collections.abc import Callable
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")


class _Memo(dict[K, V]):
    __slots__ = ("size", "work")
    size: int
    work: Callable[[K], V]

    def __missing__(self, key: K) -> V:
        if len(self) >= self.size:
            self.clear()
        value = self[key] = self.work(key)
        return value


def remembering(work: Callable[[K], V], size: int = 8192) -> Callable[[K], V]:
    """Return `work` with a memory, which is emptied when full. That makes a hit cheaper than `lru_cache`'s."""
    memo: _Memo[K, V] = _Memo()
    memo.work, memo.size = work, size
    return memo.__getitem__
