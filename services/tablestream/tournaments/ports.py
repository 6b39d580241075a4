"""What tournaments need of matchmaking, in whose process they run. The composition root supplies it."""

from typing import Protocol

from tablestream.api.v1.engine_pb2 import CreateMatchRequest
from tablestream.api.v1.match_pb2 import MatchInfo


class Launcher(Protocol):
    """Starts matches."""

    async def launch(self, request: CreateMatchRequest) -> MatchInfo:
        """Start a match, and list it for its players. Repeating it is safe."""
