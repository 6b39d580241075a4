"""What the services in matchmaking's process need of one another. The composition root supplies it."""

from collections.abc import Iterable
from typing import Protocol

from google.protobuf.message import Message

from tablestream.api.v1.players_pb2 import Account, Player
from tablestream.infra.auth.callers import Caller

DELETED_NAME = "Deleted player"
"""What stands in place of a deleted player's name."""


class Players(Protocol):
    """The directory of players."""

    async def find(self, ids: Iterable[str]) -> dict[str, Player]:
        """Return the players that exist, by id."""

    async def accounts(self, ids: Iterable[str]) -> dict[str, Account]:
        """Return the accounts of any role that exist and haven't been deleted, by id."""

    async def acting(self, caller: Caller, player_id: str = "") -> Player:
        """Return the player that a call is made as, or refuse it."""


class PersonalData(Protocol):
    """A service's share of what is kept about players."""

    async def export(self, player_id: str) -> Message:
        """Return all that the service keeps about a player."""

    async def erase(self, player_id: str) -> None:
        """Remove a player's names and words. It is called at least twice, and until it returns."""
