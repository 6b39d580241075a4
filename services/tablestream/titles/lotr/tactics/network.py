"""The arithmetic of the learnt valuation: a network with one hidden layer, in whole numbers.

Each fact about a position has a row of weights, one a lane. A row is packed into one integer, so that adding all of
its lanes is a single addition. The rows of the facts that hold are added up, and `chance` reads the sum.
"""

from base64 import b64decode
from functools import cache
from math import exp
from struct import Struct
from typing import TypeAlias

from tablestream.titles.lotr.pieces import Location
from tablestream.titles.lotr.tactics.weights import LANES, SCALE, TABLES

Network: TypeAlias = tuple[Location, bool]
"""Each scenario has two: one for teams of bots, and one for a seat that plays with people."""

_BEND = 0.25
_HALF = LANES // 2
_ZERO = int("0800" * LANES, 16)
_SIGN_BITS = int("8000" * LANES, 16)
_unpack = Struct(f">{LANES}h").unpack


def _row(text: str) -> int:
    # A weight is stored in three hexadecimal digits, and a fourth gives its lane room for the sums.
    digits = b64decode(text).hex()
    return int("0".join([digits[start : start + 3] for start in range(0, len(digits), 3)]), 16) - _ZERO


@cache
def tables(network: Network) -> dict[str, list[int]]:
    """Return a network's rows, by the name of their table."""
    scenario, with_people = network
    stored = TABLES[scenario.name + "_WITH_PEOPLE" * with_people]
    return {name: [_row(line) for line in text.split()] for name, text in stored.items()}


def chance(total: int) -> float:
    """Return the value, from 0 to 1, of a position whose rows add up to `total`."""
    lanes = _unpack(((total + _SIGN_BITS) ^ _SIGN_BITS).to_bytes(2 * LANES))
    bent: int = sum(map(abs, lanes[1:_HALF])) - sum(map(abs, lanes[_HALF:]))
    return 1 / (1 + exp(-(lanes[0] + _BEND * bent) / SCALE))
