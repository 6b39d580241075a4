"""What entrants and organisers are told while a tournament is played."""

from tablestream.infra.platform import Platform
from tablestream.infra.ports import Players
from tablestream.tournaments.settings import TournamentSettings
from tablestream.tournaments.storage.log import TournamentLogs


class LiveMethods:
    """Implements a part of `TournamentService`."""

    def __init__(
        self, platform: Platform, settings: TournamentSettings, logs: TournamentLogs, players: Players
    ) -> None:
        self._logs = logs
