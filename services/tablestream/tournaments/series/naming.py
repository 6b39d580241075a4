"""Gives members, players and organisers their names, which a series' log holds only if they are from a roster."""

from collections import Counter
from collections.abc import Sequence

from tablestream.api.v1 import series_pb2 as pb
from tablestream.api.v1.tournament_pb2 import Organiser
from tablestream.infra.load.long_work import sliced_map
from tablestream.infra.look_alikes import skeleton
from tablestream.infra.ports import DELETED_NAME, Players
from tablestream.tournaments.domain.names import numbered, seems_numbered


async def named_organisers(players: Players, plan: pb.Series) -> list[Organiser]:
    """Return a series' organisers, with the names that their accounts have now."""
    accounts = await players.accounts(each.id for each in plan.organisers)
    return [
        Organiser(id=each.id, name=accounts[each.id].display_name if each.id in accounts else "")
        for each in plan.organisers
    ]


async def fill_in_names(players: Players, lines: Sequence[tuple[pb.SeriesMember | pb.SeasonStanding, int]]) -> None:
    """Name the lines that have no name. Look-alikes among them get the number that each is given with."""
    found = await players.find(line.player_id for line, _ in lines if not line.name)
    for line, _ in lines:
        line.name = line.name or (found[line.player_id].display_name if line.player_id in found else DELETED_NAME)
    looks = await sliced_map(lambda pair: (skeleton(pair[0].name), seems_numbered(pair[0].name)), lines)
    counts = Counter(look for look, _ in looks)
    for (line, number), (look, misleading) in zip(lines, looks, strict=True):
        if misleading or counts[look] > 1:
            line.name = numbered(line.name, number)
