"""Works out a recurring series' season table from its events' standings."""

from collections.abc import Mapping, Sequence
from math import fsum

from tablestream.api.v1 import series_pb2 as pb
from tablestream.tournaments.series.domain.results import Outcome

_DIGITS = 6


def season_table(
    rules: pb.RecurringRules, events: Sequence[Outcome], successors: Mapping[str, str]
) -> list[pb.SeasonStanding]:
    """Return the players, best first, named as on the latest roster that had them.

    `successors` has the present holder of each place in the series, by all who have held it.
    """
    lines: dict[str, pb.SeasonStanding] = {}
    for number, event in enumerate(events, 1):
        for finisher in event.finishers if event.finished else ():
            if finisher.player_id and (rank := finisher.rank_of_players):
                player_id = successors.get(finisher.player_id, finisher.player_id)
                line = lines.setdefault(player_id, pb.SeasonStanding(player_id=player_id))
                if not line.results or line.results[-1].event < number:
                    line.name = finisher.name or line.name
                    points = rules.points[rank - 1] if rank <= len(rules.points) else 0
                    line.results.add(event=number, rank=rank, points=points + rules.attendance_points)

    keys = {}
    for player_id, line in lines.items():
        best = sorted(line.results, key=lambda result: result.rank)
        for result in best[: rules.best_results or None]:
            result.counted = True
        line.points = round(fsum(result.points for result in best if result.counted), _DIGITS)
        keys[player_id] = (-line.points, *(result.rank for result in best), float("inf"))

    table = sorted(lines.values(), key=lambda line: keys[line.player_id])
    for at, line in enumerate(table):
        level = at and keys[line.player_id] == keys[table[at - 1].player_id]
        line.rank = table[at - 1].rank if level else at + 1
    return table
