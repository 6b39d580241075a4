"""Where shuffles and rolls come from: a checkable generator for matches, and a cheap one for simulations."""

import hashlib
import hmac
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from random import Random
from typing import Self, TypeVar

T = TypeVar("T")

SEED_BYTES = 32
_BLOCK_VALUES = 1 << 64


def seed_from_text(text: str) -> bytes:
    """Turn a seed that a person typed into one of full length."""
    return hashlib.sha256(text.encode()).digest()


def seed_hash(match_id: str, seed: bytes) -> bytes:
    """Return the promise that a match publishes at its start."""
    return hashlib.sha256(match_id.encode() + b"\0" + seed).digest()


class Chance(ABC):
    """Random numbers in one stream a `purpose`, so that drawing for one deck never moves another."""

    __slots__ = ()

    @abstractmethod
    def below(self, purpose: str, bound: int) -> int:
        """Return a whole number from 0 up to `bound`, exclusive, each equally likely."""

    @abstractmethod
    def copy(self) -> Self:
        """Return the generator for a copy of the game."""

    def shuffled(self, purpose: str, items: Iterable[T]) -> list[T]:
        """Return `items` in a random order: Fisher-Yates, from the last position down."""
        order = list(items)
        for last in range(len(order) - 1, 0, -1):
            other = self.below(purpose, last + 1)
            order[last], order[other] = order[other], order[last]
        return order


class SeededChance(Chance):
    """A real match's generator. Anyone who has the seed can recompute it, in any language.

    Block n of a stream is the first 8 bytes, big-endian, of HMAC-SHA256(seed, purpose + 0x00 + n as 8 bytes,
    big-endian). A block from the uneven remainder at the top of the range is skipped, so that no result is favoured.
    """

    __slots__ = ("_seed", "positions")

    def __init__(self, seed: bytes, positions: Mapping[str, int] | None = None) -> None:
        self._seed = seed
        self.positions = dict(positions or {})

    def below(self, purpose: str, bound: int) -> int:
        even_range = _BLOCK_VALUES - _BLOCK_VALUES % bound
        while True:
            position = self.positions.get(purpose, 0)
            self.positions[purpose] = position + 1
            message = purpose.encode() + b"\0" + position.to_bytes(8, "big")
            block = int.from_bytes(hmac.digest(self._seed, message, "sha256")[:8], "big")
            if block < even_range:
                return block % bound

    def copy(self) -> Self:
        return type(self)(self._seed, self.positions)


class FastChance(Chance):
    """A simulation's generator. It ignores purposes, and copies of a game go on drawing from the same `rng`."""

    __slots__ = ("_rng",)

    def __init__(self, rng: Random) -> None:
        self._rng = rng

    def below(self, purpose: str, bound: int) -> int:
        return int(self._rng.random() * bound)

    def copy(self) -> Self:
        return self
