"""Puts the series service together."""

from tablestream.api.v1 import series_pb2
from tablestream.infra.platform import Platform, Service
from tablestream.infra.ports import Players
from tablestream.tournaments.series.reader import TournamentReader
from tablestream.tournaments.series.scheduler import SeriesScheduler
from tablestream.tournaments.series.servicer import SeriesServicer
from tablestream.tournaments.series.storage.log import SeriesLog, SeriesLogs
from tablestream.tournaments.series.storage.personal_data import PlayersMemberships
from tablestream.tournaments.series.writer import TournamentWriter
from tablestream.tournaments.settings import TournamentSettings
from tablestream.tournaments.storage.log import TournamentLogs

SERVICE = series_pb2.DESCRIPTOR.services_by_name["SeriesService"]

_CACHED = 256


def build(platform: Platform, settings: TournamentSettings, tournaments: TournamentLogs, players: Players) -> Service:
    """Return `SeriesService`, its job, and its share of players' data."""
    logs = SeriesLogs(platform.store, SeriesLog, _CACHED)
    reader = TournamentReader(platform.store, tournaments, players, settings.max_active_tournaments)
    writer = TournamentWriter(platform.store, tournaments, players, settings.max_entrants)
    scheduler = SeriesScheduler(logs, reader, writer)
    servicer = SeriesServicer(platform, logs, reader, players, settings.max_entrants)
    return Service({SERVICE: servicer}, [scheduler.run], [PlayersMemberships(platform.store, logs, tournaments)])
