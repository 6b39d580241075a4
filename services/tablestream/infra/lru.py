"""A bounded cache."""

from collections import OrderedDict
from collections.abc import Callable
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")


class LruCache(OrderedDict[K, V]):
    """When full, it drops what was least recently put or asked for with `get_or_add`. Plain reads don't count."""

    def __init__(self, capacity: int, drop_first: Callable[[V], bool] | None = None) -> None:
        """Values for which `drop_first` holds go before any other."""
        super().__init__()
        self._capacity = capacity
        self._drop_first = drop_first

    def put(self, key: K, value: V) -> None:
        """Keep a value."""
        if key not in self and len(self) >= self._capacity:
            cheap = (old for old in self if self._drop_first(self[old])) if self._drop_first else iter(())
            del self[next(cheap, next(iter(self)))]
        self[key] = value
        self.move_to_end(key)

    def get_or_add(self, key: K, make: Callable[[], V]) -> V:
        """Return a key's value, which is made if there is none."""
        if key in self:
            self.move_to_end(key)
        else:
            self.put(key, make())
        return self[key]
