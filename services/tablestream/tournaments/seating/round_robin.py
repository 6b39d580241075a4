"""Round robins: heats that go on until everybody has met everybody."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from math import ceil, comb
from random import Random

from tablestream.tournaments.seating.apart import Apart, clashes
from tablestream.tournaments.seating.designs import design
from tablestream.tournaments.seating.heats import plan_heats
from tablestream.tournaments.seating.history import History, Seating
from tablestream.tournaments.seating.starting_seats import spread_seats


def fewest_games(field: int, sizes: Sequence[int], meetings: int) -> int:
    """Return the fewest games each in which every pair could meet so often. At tables of two, that many do."""
    if sizes[0] == 2:
        return meetings * (field - 1)
    by_pairs = meetings * comb(field, 2) / sum(comb(size, 2) for size in sizes)
    return ceil(max(by_pairs, meetings * (field - 1) / (sizes[0] - 1)))


def plan_circle(field: Sequence[int], meetings: int, rng: Random, past: History) -> list[Seating]:
    """Return rounds at tables of two in which every pair meets so often, and changes seats each time."""
    people, cycle = rng.sample(field, len(field)), []
    for tables in design((len(field) + 1) // 2, 2, len(field)):
        # In an odd field, whoever is drawn against the missing person has the bye.
        seated = [[people[at] for at in table if at < len(people)] for table in tables]
        cycle.append(Seating([two for two in seated if len(two) == 2], [one[0] for one in seated if len(one) == 1]))
    spread_seats([table for seating in cycle for table in seating.tables], past)
    return [
        Seating([table[:: -1 if turn % 2 else 1] for table in seating.tables], list(seating.byes))
        for turn in range(meetings)
        for seating in cycle
    ]


def plan_round_robin(
    field: Sequence[int], sizes: Sequence[int], meetings: int, most: int, rng: Random, past: History, apart: Apart
) -> Seating:
    """Return all the tables of a round robin, in which nobody has more than `most` games.

    At tables of two, a pair who must not meet get a bye each instead. A bye that everybody would have is left out.
    """
    if sizes[0] == 2:
        whole = at_once(plan_circle(field, meetings, rng, past))
        if allowed := [table for table in whole.tables if not clashes(table, apart)]:
            parted = [person for table in whole.tables if clashes(table, apart) for person in table]
            whole = Seating(allowed, whole.byes + parted)
    else:
        whole = at_once(_cover(field, sizes, meetings, most, rng, apart))
        spread_seats(whole.tables, past)
    byes = Counter(whole.byes)
    shared = min(byes[person] for person in field)
    return Seating(whole.tables, [person for person, count in byes.items() for _ in range(count - shared)])


def at_once(rounds: Sequence[Seating]) -> Seating:
    """Return several rounds as one."""
    return Seating([table for each in rounds for table in each.tables], [bye for each in rounds for bye in each.byes])


def _cover(
    field: Sequence[int], sizes: Sequence[int], meetings: int, most: int, rng: Random, apart: Apart
) -> list[Seating]:
    """Plan as few heats as might do, and add more for the pairs that they leave out."""
    rounds = plan_heats(field, sizes, fewest_games(len(field), sizes, meetings), rng, apart=apart)
    wanted = [(one, other) for one, other in combinations(field, 2) if other not in apart.get(one, ())]
    while len(rounds) < most:
        so_far = History(rounds)
        if all(so_far.met[one].get(other, 0) >= meetings for one, other in wanted):
            break
        # The search avoids repeats. Tell it only who has met often enough, and it seeks out the others.
        for person, met in so_far.met.items():
            so_far.met[person] = {other: 1 for other, times in met.items() if times >= meetings}
        rounds += plan_heats(field, sizes, 1, rng, so_far, apart=apart)
    return rounds
