"""Reads lists of rows in pages. A token names the last row seen, so pages don't shift when rows come or go."""

from collections.abc import Sequence
from dataclasses import dataclass

from tablestream.infra.eventlog.paging import cursor_in, token_for
from tablestream.infra.redis.store import Script, Store

_PAGE = Script(__file__, "page.lua")


@dataclass(frozen=True)
class Page:
    """One page of a list. Its rows are without the list's name."""

    rows: list[str]
    ranks: list[int]
    total: int
    next_token: str


class Lists:
    """Reads the lists that share one sorted set. `domain/rows.py` defines the format of their rows."""

    def __init__(self, store: Store, key: str) -> None:
        self._store = store
        self._key = key

    async def page(self, name: str, size: int, token: str = "", *, around: str = "", skip: int = 0) -> Page:
        """Return a page of one list. With no token it is the first, or the one with the row `around` in its middle."""
        if around and not token:
            return await self._read(name, around, skip - (size - 1) // 2, size)
        return await self._read(name, cursor_in(token, name), skip, size)

    async def merged_page(self, names: Sequence[str], scope: str, size: int, token: str) -> Page:
        """Return a page of several lists as one, without ranks. `scope` says what a token is good for."""
        start = cursor_in(token, scope)
        pages = [await self._read(name, start, 0, size) for name in names]
        rows = sorted(row for page in pages for row in page.rows)
        more = len(rows) > size or any(page.next_token for page in pages)
        return Page(rows[:size], [], sum(page.total for page in pages), _token(rows[size - 1], scope) if more else "")

    async def lengths(self, names: Sequence[str]) -> list[int]:
        """Return how many rows each list has."""
        async with self._store.redis.pipeline(transaction=False) as pipeline:
            for name in names:
                pipeline.zlexcount(self._key, f"[{name}", f"({name}".encode() + b"\xff")
            return list(await pipeline.execute())

    async def after(self, name: str, row: str, size: int) -> list[str]:
        """Return the rows of a list that follow one, which needn't exist."""
        found = await self._store.redis.zrangebylex(self._key, f"({name}{row}", f"({name}".encode() + b"\xff", 0, size)
        return [each.decode()[len(name) :] for each in found]

    async def rank(self, name: str, row: str) -> int:
        """Return the rank that a row has in a list."""
        return 1 + int(await self._store.redis.zlexcount(self._key, f"[{name}", f"({name}{_merit(row)}"))

    async def _read(self, name: str, start: str, shift: int, size: int) -> Page:
        total, first, above, found = await self._store.run(_PAGE, [self._key], [name, start, shift, size])
        rows = [row.decode()[len(name) :] for row in found]
        ranks = [above + 1] if rows else []
        for index in range(1, len(rows)):
            ranks.append(ranks[-1] if _merit(rows[index]) == _merit(rows[index - 1]) else first + index + 1)
        return Page(rows, ranks, total, _token(rows[-1], name) if first + len(rows) < total else "")


def _merit(row: str) -> str:
    return row.partition(" ")[0]


def _token(row: str, scope: str) -> str:
    # The last word is left out, since a correction changes it. "!" sorts right after the space before that word.
    return token_for(f"{row.rpartition(' ')[0]}!", scope)
