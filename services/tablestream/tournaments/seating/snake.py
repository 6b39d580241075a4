"""Seeds tables in a snake, so that their strengths are as even as the seeding."""

from collections.abc import Sequence


def snake(seeds: Sequence[int], tables: int) -> list[list[int]]:
    """Return the tables for people given best first: 1-8-9-16, 2-7-10-15 and so on. The best seed has seat 0.

    If some tables are a seat short, they are those of the best seeds.
    """
    seated: list[list[int]] = [[] for _ in range(tables)]
    for row, start in enumerate(range(0, len(seeds), max(1, tables))):
        people = seeds[start : start + tables]
        for table, person in zip(seated[-len(people) :], people[::-1] if row % 2 else people, strict=True):
            table.append(person)
    return seated
