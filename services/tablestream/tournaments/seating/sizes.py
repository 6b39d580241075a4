"""How many tables a field needs, and how large each is."""


def table_sizes(field: int, preferred: int, minimum: int) -> list[int]:
    """Return the fewest tables of at most `preferred` seats, largest first and at most one apart.

    If that would leave a table below `minimum`, there is one table fewer, and those left over get byes.
    """
    tables = -(-field // preferred)
    if tables == 0:
        return []
    size, larger = divmod(field, tables)
    if size < minimum:
        return [preferred] * (tables - 1)
    return [size + 1] * larger + [size] * (tables - larger)
