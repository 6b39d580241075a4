"""Writes that happen all together or not at all."""

from collections.abc import Callable
from dataclasses import dataclass

from tablestream.infra.errors import Refusal
from tablestream.infra.eventlog.streams import shrinking
from tablestream.infra.redis.store import Argument, Script, Store

_COMMIT = Script(__file__, "commit.lua")


@dataclass(frozen=True)
class Cap:
    """A limit on the size of an index, and the refusal to raise when it is full."""

    limit: int
    refusal: Callable[[], Refusal]


class Commit:
    """One atomic write: preconditions and commands, on keys with one hash tag."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._keys: dict[str, int] = {}
        self._expected: list[tuple[str, int, int]] = []
        self._caps: list[tuple[int, Cap]] = []
        self._commands: list[Argument] = []

    def expect_version(self, stream: str, version: int) -> None:
        """Write nothing unless a stream has so many events."""
        self._expected.append(("version", self._number(stream), version))

    def expect_key(self, key: str) -> None:
        """Write nothing unless a key exists."""
        self._expected.append(("exists", self._number(key), 1))

    def expect_room(self, index: str, cap: Cap) -> None:
        """Refuse unless an index has room for one more."""
        self._caps.append((self._number(index), cap))

    def add(self, command: str, key: str | None, *arguments: Argument) -> None:
        """Add a command. A full Redis refuses only a script's first write, so let that be one that needs memory."""
        self._commands += [command, self._number(key) if key else 0, len(arguments), *arguments]

    def shrink(self, stream: str) -> None:
        """Free the memory that a new stream has reserved."""
        for command in shrinking(stream):
            self.add(*command)

    async def run(self) -> bool:
        """Return whether it was written. If not, somebody else has written first."""
        guards: list[Argument] = [len(self._expected) + len(self._caps)]
        for guard in self._expected:
            guards += guard
        for key, cap in self._caps:
            guards += ["below", key, cap.limit]
        failed = await self._store.run(_COMMIT, list(self._keys), guards + self._commands)
        if failed > len(self._expected):
            raise self._caps[failed - len(self._expected) - 1][1].refusal()
        return not failed

    def _number(self, key: str) -> int:
        return self._keys.setdefault(key, len(self._keys) + 1)
