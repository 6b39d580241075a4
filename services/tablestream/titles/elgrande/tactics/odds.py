"""Each player's chances of the three paid places in an area, allowing for caballeros that may still arrive."""

from functools import lru_cache

from tablestream.titles.elgrande.board import PAID_PLACES
from tablestream.titles.elgrande.rules.scoring import points

Counts = tuple[int, ...]

ARRIVALS = (
    (1.0,),
    (0.89, 0.05, 0.04, 0.02),
    (0.78, 0.10, 0.07, 0.04, 0.01),
    (0.58, 0.18, 0.13, 0.08, 0.03),
    (0.46, 0.21, 0.17, 0.10, 0.06),
    (0.33, 0.21, 0.19, 0.13, 0.08, 0.06),
)
"""The chances that a player adds 0, 1, 2… caballeros. The row is the uncertainty: higher the further off a scoring."""

CERTAIN, MOST_UNCERTAIN = 0, len(ARRIVALS) - 1


@lru_cache(maxsize=1 << 15)
def odds(counts: Counts, uncertainty: int) -> tuple[float, ...]:
    """Return the first seat's chances of being paid for first, second and third place, then the next seat's, etc."""
    if uncertainty == CERTAIN:
        return tuple([float(paid == place) for paid in points(counts, (1, 2, 3)) for place in (1, 2, 3)])
    ranking = sorted(counts)
    chances: tuple[float, ...] = ()
    for own in counts:
        others = ranking.copy()
        others.remove(own)
        chances += _own_odds(own, tuple(others), uncertainty)
    return chances


@lru_cache(maxsize=1 << 14)
def _own_odds(own: int, others: Counts, uncertainty: int) -> tuple[float, ...]:
    """Each opponent who draws level or passes costs one place, which is near enough to the rule for ties."""
    arrivals = ARRIVALS[uncertainty]
    first = second = third = 0.0
    for final, chance in enumerate(arrivals, own):
        if final:
            none, one, two = chance, 0.0, 0.0
            for other in others:
                level = sum(arrivals[max(0, final - other) :])
                below = 1 - level
                none, one, two = none * below, one * below + none * level, two * below + one * level
            first, second, third = first + none, second + one, third + two
    return (*(first, second, third)[: PAID_PLACES[len(others) + 1]], 0.0, 0.0)[:3]
