"""Orders each table so that everybody gets each seat about equally often."""

from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from itertools import combinations, permutations

from tablestream.tournaments.seating.history import History

_MAX_CHAIN_SEARCH = 500


def order_table(table: list[int], past: History) -> None:
    """Reorder one table in place, until no swap of two people gives them seats that they have had less often."""
    had = {person: past.seats.get(person, {}) for person in table}
    swapped = True
    while swapped:
        swapped = False
        for left, right in combinations(range(len(table)), 2):
            one, other = had[table[left]], had[table[right]]
            if one.get(right, 0) + other.get(left, 0) < one.get(left, 0) + other.get(right, 0):
                table[left], table[right], swapped = table[right], table[left], True


def spread_seats(tables: Sequence[list[int]], past: History) -> None:
    """Reorder the tables, which may be of many rounds, in place.

    It evens out two seats at a time. Whoever has had too much of one swaps with a neighbour in the other, who passes
    the surplus on at another table, until it reaches somebody who is short of it. With tables of one size and no past,
    such a chain always exists, so nobody has one seat twice more than another.
    """
    counts = Counter({(person, seat): n for person, seats in past.seats.items() for seat, n in seats.items()})
    counts.update((person, seat) for table in tables for seat, person in enumerate(table))
    pairs = list(permutations(range(max(map(len, tables))), 2))
    while sum(_even_out(tables, counts, surplus, lack) for surplus, lack in pairs):
        pass


def _even_out(tables: Sequence[list[int]], counts: Counter[tuple[int, int]], surplus: int, lack: int) -> int:
    """Return how many chains were swapped. Each lowers the sum of the squared counts, so this comes to an end."""
    holds: defaultdict[int, list[list[int]]] = defaultdict(list)
    for table in tables:
        if len(table) > max(surplus, lack):
            holds[table[surplus]].append(table)

    def lean(person: int) -> int:
        return counts[person, surplus] - counts[person, lack]

    def chain_from(first: int) -> list[list[int]]:
        reached: dict[int, list[list[int]]] = {first: []}
        waiting = deque([first])
        while waiting and len(reached) < _MAX_CHAIN_SEARCH:
            person = waiting.popleft()
            for table in holds[person]:
                if (neighbour := table[lack]) not in reached:
                    reached[neighbour] = [*reached[person], table]
                    if lean(first) - lean(neighbour) > 2:
                        return reached[neighbour]
                    waiting.append(neighbour)
        return []

    swapped = 0
    for person in list(holds):
        while lean(person) > 1 and (chain := chain_from(person)):
            swapped += 1
            for table in chain:
                giver, taker = table[surplus], table[lack]
                holds[giver] = [held for held in holds[giver] if held is not table]
                holds[taker].append(table)
                table[surplus], table[lack] = taker, giver
                counts.update([(giver, lack), (taker, surplus)])
                counts.subtract([(giver, surplus), (taker, lack)])
    return swapped
