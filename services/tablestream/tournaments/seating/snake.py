"""Seeds tables in a snake, so that their strengths are as even as the seeding."""

from collections.abc import Sequence


def snake(seeds: Sequence[int], tables: int) -> list[list[int]]:
    """Return the tables for people given best first: 1-8-9-16, 2-7-10-15 and so on. The best seed has seat 0."""
    seated: list[list[int]] = [[] for _ in range(tables)]
    for position, person in enumerate(seeds):
        row, column = divmod(position, tables)
        seated[tables - 1 - column if row % 2 else column].append(person)
    return seated
