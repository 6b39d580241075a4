"""Puts the tournament service together."""

from functools import partial
from typing import Any

from tablestream.api.v1 import tournaments_pb2
from tablestream.infra.config.settings import load
from tablestream.infra.eventlog.indexed.logs import relist_all
from tablestream.infra.platform import Platform, Service
from tablestream.infra.ports import Players
from tablestream.infra.redis.store import Store
from tablestream.infra.rpc.handlers import JoinedServicer
from tablestream.rules.registry import all_titles
from tablestream.tournaments.ports import Launcher
from tablestream.tournaments.scheduler.outages import Outages
from tablestream.tournaments.scheduler.outbound_calls import OutboundCalls
from tablestream.tournaments.scheduler.results import Results
from tablestream.tournaments.scheduler.scheduler import Scheduler
from tablestream.tournaments.series import service as series
from tablestream.tournaments.series.storage.lists import co_organises_any, drop_orphans
from tablestream.tournaments.series.storage.log import SeriesLog
from tablestream.tournaments.settings import TournamentSettings
from tablestream.tournaments.storage import keys
from tablestream.tournaments.storage.log import TournamentLog, TournamentLogs
from tablestream.tournaments.storage.personal_data import PlayersEntries
from tablestream.tournaments.transport.exports import ExportMethods
from tablestream.tournaments.transport.live import LiveMethods
from tablestream.tournaments.transport.rosters import RosterMethods
from tablestream.tournaments.transport.servicer import TournamentServicer

SERVICE = tournaments_pb2.DESCRIPTOR.services_by_name["TournamentService"]


def build(platform: Platform, overrides: dict[str, Any], players: Players, launcher: Launcher) -> Service:
    """Return `TournamentService`, `SeriesService` and their jobs."""
    settings = load(TournamentSettings, **overrides)
    logs = TournamentLogs(platform.store, settings.cached_tournaments)
    outages = {title.id: Outages(platform, title) for title in all_titles()}
    scheduler = Scheduler(platform.peers, logs, OutboundCalls(platform.peers, launcher), outages)
    live = LiveMethods(platform, settings, logs, players)
    rosters = RosterMethods(platform, settings, partial(co_organises_any, platform.store))
    parts = (TournamentServicer, ExportMethods)
    servicer = JoinedServicer(*(part(platform, settings, logs, players) for part in parts), rosters, live)
    jobs = [scheduler.run, live.follow, Results(platform, logs).follow, *(each.follow for each in outages.values())]
    jobs.append(logs.complete_lists)
    # A deleted player leaves their series first, so that none enters them in a tournament afterwards.
    own = Service({SERVICE: servicer}, jobs, [PlayersEntries(platform.store, logs)])
    return series.build(platform, settings, logs, players) | own


async def rebuild(store: Store) -> int:
    """Make the lists and the due work again from the logs, and return how many tournaments there are."""
    redis = store.redis
    await redis.set(keys.relisting(store), 1)
    await redis.delete(keys.lists(store), keys.results_position(store))
    count = await relist_all(store, TournamentLog)
    await redis.delete(keys.relisting(store))
    await relist_all(store, SeriesLog)
    await drop_orphans(store)
    return count
