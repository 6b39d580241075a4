"""Heats: rounds in which people meet again as seldom as possible."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from random import Random

from tablestream.tournaments.seating.apart import APART_COST, Apart, clashes, part
from tablestream.tournaments.seating.designs import design
from tablestream.tournaments.seating.history import History, Seating, pick_byes
from tablestream.tournaments.seating.search import Search
from tablestream.tournaments.seating.starting_seats import spread_seats

_ATTEMPTS = 3
_STEPS = 6000
"""The search's effort is counted in steps, not seconds, so that a seed gives the same schedule on any machine."""


def plan_heats(
    field: Sequence[int],
    sizes: Sequence[int],
    rounds: int,
    rng: Random,
    past: History | None = None,
    clubs: Mapping[int, str] | None = None,
    clubs_first: bool = False,
    apart: Apart | None = None,
) -> list[Seating]:
    """Return `rounds` rounds to follow `past`, at tables of the given sizes, largest first.

    Even shares of byes and short tables come first, then few repeats, then club-mates apart. With `clubs_first`
    the last two change places. Keeping the pairs in `apart` from meeting comes before all but the byes.
    """
    past, clubs, apart = past or History(), clubs or {}, apart or {}
    found: list[tuple[int, list[Seating]]] = []
    for start in _starts(field, sizes, rounds, past, rng):
        if not past.rounds:
            _trade_schedules(start, field, clubs if clubs_first else {}, apart, rng)
        search = Search(start, past, clubs if clubs_first else {}, apart, rng)
        effort = 0 if len(sizes) == 1 else min(_STEPS, 40 * len(field) * rounds)
        found.append(search.run(effort + 4 * min(search.cost, len(field) * rounds), patience=effort // 2))
        if found[-1][0] == 0:
            break
    _, best = min(found, key=lambda attempt: attempt[0])
    if not past.rounds:
        _trade_schedules(best, field, clubs, apart, rng)
    for seating in best if apart else ():
        if any(clashes(table, apart) for table in seating.tables):
            _part_at_any_price(seating, best, past, apart)
    spread_seats([table for seating in best for table in seating.tables], past)
    return best


def _starts(
    field: Sequence[int], sizes: Sequence[int], rounds: int, past: History, rng: Random
) -> Iterator[list[Seating]]:
    # A design with one person missing is still fair: nobody sits at the short table twice.
    empty = sizes[0] * len(sizes) - len(field)
    if not past.rounds and sum(sizes) == len(field) and empty <= 1:
        people = rng.sample(field, len(field))
        built = design(len(sizes), sizes[0], rounds)
        complete = len(built) * (sizes[0] - 1) == len(field) + empty - 1
        start = []
        for number in range(rounds if complete else len(built)):
            tables = [[people[at] for at in table if at < len(people)] for table in built[number % len(built)]]
            start.append(Seating(sorted(tables, key=len, reverse=True)))
        yield start + _dealt(field, sizes, rounds - len(start), History(start), rng)
        if complete:
            return  # Pairs meet as evenly as they can.
    for _ in range(_ATTEMPTS if len(field) < 200 else 1):
        yield _dealt(field, sizes, rounds, past, rng)


def _dealt(field: Sequence[int], sizes: Sequence[int], rounds: int, past: History, rng: Random) -> list[Seating]:
    """Return random rounds in which byes and short tables go to those who have had fewest."""
    played, short, dealt = Counter(past.played), Counter(past.short), []
    short_seats = sum(size for size in sizes if size < sizes[0])
    for _ in range(rounds):
        people = rng.sample(field, len(field))
        byes = pick_byes(people, len(field) - sum(sizes), played)
        people = sorted((person for person in people if person not in byes), key=lambda person: -short[person])
        full, rest = people[: len(people) - short_seats], people[len(people) - short_seats :]
        played.update(people)
        short.update(rest)
        order = iter(rng.sample(full, len(full)) + rng.sample(rest, len(rest)))
        dealt.append(Seating([list(islice(order, size)) for size in sizes], byes))
    return dealt


def _part_at_any_price(seating: Seating, plan: Sequence[Seating], past: History, apart: Apart) -> None:
    """Part the pairs that the search left together in one round, as it keeps short tables evenly spread."""
    table_of = {person: table for table in seating.tables for person in table}
    others = [{person: table for table in each.tables for person in table} for each in plan if each is not seating]

    def repeats(person: int, instead_of: int) -> int:
        company = set(table_of[instead_of]) - {instead_of}
        planned = sum(len(company.intersection(tables.get(person, ()))) for tables in others)
        return planned + sum(past.met.get(person, {}).get(other, 0) for other in company)

    part(seating.tables, apart, lambda one, other: repeats(one, other) + repeats(other, one))


def _trade_schedules(
    rounds: list[Seating], field: Sequence[int], clubs: Mapping[int, str], apart: Apart, rng: Random
) -> None:
    """Let people trade their whole schedules while that parts club-mates and pairs. It can add no repeat."""
    if not (clubs or apart):
        return
    met = History(rounds).met
    holder = {person: person for person in field}

    def cost(schedule: int, person: int, but: int) -> int:
        club, others, total = clubs.get(person), met[schedule].items(), 0
        if club:
            total += sum(times for other, times in others if other != but and clubs.get(holder[other]) == club)
        if foes := apart.get(person):
            total += APART_COST * sum(times for other, times in others if other != but and holder[other] in foes)
        return total

    for _ in range(max(3, 600 // len(field))):
        for mine in field:
            if cost(mine, one := holder[mine], mine):
                for theirs in rng.sample(field, min(len(field), 12)):
                    other = holder[theirs]
                    if clubs.get(one) == clubs.get(other) and apart.get(one) == apart.get(other):
                        continue
                    before = cost(mine, one, theirs) + cost(theirs, other, mine)
                    if cost(mine, other, theirs) + cost(theirs, one, mine) <= before:
                        holder[mine], holder[theirs] = other, one
                        break
    for seating in rounds:
        seating.tables = [[holder[person] for person in table] for table in seating.tables]
        seating.byes = [holder[person] for person in seating.byes]
