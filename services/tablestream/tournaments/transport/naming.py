"""Gives the entrants and teams in an answer their names, with look-alikes told apart."""

import time
from collections.abc import Sequence
from itertools import islice
from typing import TypeAlias

from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.infra.load.long_work import sliced_map
from tablestream.infra.ports import Players
from tablestream.tournaments.domain.competition import Entrant
from tablestream.tournaments.domain.name_index import MAX_REFRESHED, NameIndex
from tablestream.tournaments.storage.log import TournamentLog

_Named: TypeAlias = tuple[pb.Entrant | pb.TournamentSeat | pb.TournamentStanding | pb.OrganiserCall, Entrant]

_BATCH = 500


async def fill_in_names(log: TournamentLog, players: Players, pairs: Sequence[_Named]) -> None:
    """Name each message after its entrant, or a team's standing after its first member's team."""
    index = log.names
    if len(index.unknown) > MAX_REFRESHED:
        async with log.naming_lock:
            while unknown := list(islice(index.unknown.values(), _BATCH)):
                await _look_up(index, players, unknown)
    signed_up = [held for shown, held in pairs if not held.name and not _is_of_a_team(shown, held)]
    wanted = [*signed_up, *index.unknown.values(), *index.take_stale(time.monotonic())]
    looked_up = await _look_up(index, players, wanted) if wanted else {}

    def fill_in(pair: _Named) -> None:
        shown, held = pair
        if _is_of_a_team(shown, held):
            shown.name = index.teams.shown(held.side, held.team)
        else:
            shown.name = index.entrants.shown(held.id, held.name or looked_up[held.id])
        if isinstance(shown, pb.Entrant) and held.team and held.side:
            shown.team = index.teams.shown(held.side, held.team)

    await sliced_map(fill_in, pairs)


def _is_of_a_team(shown: object, held: Entrant) -> bool:
    return bool(held.team) and isinstance(shown, pb.TournamentStanding)


async def _look_up(index: NameIndex, players: Players, entrants: Sequence[Entrant]) -> dict[int, str]:
    """Return the names of entrants who signed up, which the log doesn't hold, and note them in the index."""
    found = await players.find(entrant.holder.player_id for entrant in entrants if entrant.holder)
    now = time.monotonic()

    def learn(entrant: Entrant) -> tuple[int, str]:
        player_id = entrant.holder.player_id if entrant.holder else ""
        name = found[player_id].display_name if player_id in found else player_id
        index.learn(entrant, name, now)
        return entrant.id, name

    return dict(await sliced_map(learn, entrants))
