"""Puts tournaments together, as a part of matchmaking."""

from typing import Any

from tablestream.api.v1 import tournaments_pb2
from tablestream.infra.platform import Platform, Service
from tablestream.infra.settings import load
from tablestream.infra.store import Store
from tablestream.matchmaking.launcher import Launcher
from tablestream.matchmaking.players import Players
from tablestream.matchmaking.tournaments import keys
from tablestream.matchmaking.tournaments.conductor import Conductor
from tablestream.matchmaking.tournaments.errands import Errands
from tablestream.matchmaking.tournaments.log import Log, Logs
from tablestream.matchmaking.tournaments.outages import Outages
from tablestream.matchmaking.tournaments.results import Results
from tablestream.matchmaking.tournaments.servicer import TournamentServicer
from tablestream.matchmaking.tournaments.settings import TournamentSettings
from tablestream.rules.registry import all_titles

SERVICE = tournaments_pb2.DESCRIPTOR.services_by_name["TournamentService"]


def build(platform: Platform, overrides: dict[str, Any], players: Players, launcher: Launcher) -> Service:
    """Return `TournamentService` and its jobs."""
    settings = load(TournamentSettings, **overrides)
    logs = Logs(platform.store, settings.cached_tournaments)
    outages = {title.id: Outages(platform, title) for title in all_titles()}
    conductor = Conductor(platform.store, platform.peers, logs, Errands(platform.peers, launcher), outages)
    servicer = TournamentServicer(platform, settings, logs, players)
    jobs = [conductor.conduct, Results(platform, logs).follow, *(each.follow for each in outages.values())]
    return Service({SERVICE: servicer}, jobs)


async def rebuild(store: Store) -> int:
    """Make the lists and the due work again from the logs, and return how many tournaments there are."""
    redis: Any = store.redis
    await redis.delete(keys.lists(store), keys.results_position(store))
    prefix = keys.log(store, "")
    logs = {key.decode() async for key in redis.scan_iter(match=f"{prefix}*", count=1000)}
    for key in logs:
        await Log(store, key.removeprefix(prefix)).relist()
    return len(logs)
