"""Seeds tables in a snake, so that their strengths are as even as the seeding."""

from collections.abc import Sequence

from tablestream.tournaments.seating.apart import Apart, part


def snake(seeds: Sequence[int], tables: int, apart: Apart | None = None) -> list[list[int]]:
    """Return the tables for people given best first: 1-8-9-16, 2-7-10-15 and so on. The best seed has seat 0.

    If some tables are a seat short, they are those of the best seeds. Pairs in `apart` are parted by swapping the
    closest seeds that will do, and of those the lowest.
    """
    seated: list[list[int]] = [[] for _ in range(tables)]
    for row, start in enumerate(range(0, len(seeds), max(1, tables))):
        people = seeds[start : start + tables]
        for table, person in zip(seated[-len(people) :], people[::-1] if row % 2 else people, strict=True):
            table.append(person)
    if apart:
        rank = {person: at for at, person in enumerate(seeds)}
        part(seated, apart, lambda one, other: abs(rank[one] - rank[other]) - rank[one] / len(seeds))
        for table in seated:
            table.sort(key=rank.__getitem__)
    return seated
