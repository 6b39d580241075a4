"""What tournaments need of matchmaking, in whose process they run. The composition root supplies it."""

from collections.abc import Iterable
from typing import Protocol

from tablestream.api.v1.engine_pb2 import CreateMatchRequest
from tablestream.api.v1.match_pb2 import MatchInfo
from tablestream.api.v1.players_pb2 import Player
from tablestream.infra.auth.callers import Caller


class Players(Protocol):
    """The directory of players."""

    async def find(self, ids: Iterable[str]) -> dict[str, Player]:
        """Return the players that exist, by id."""

    async def acting(self, caller: Caller, player_id: str = "") -> Player:
        """Return the player that a call is made as, or refuse it."""


class Launcher(Protocol):
    """Starts matches."""

    async def launch(self, request: CreateMatchRequest) -> MatchInfo:
        """Start a match, and list it for its players. Repeating it is safe."""
