"""Hands a deleted player's seats to AIs, so that nobody waits for them."""

from collections.abc import Callable, Iterable

from tablestream.api.v1.control_pb2 import Control
from tablestream.api.v1.match_pb2 import MatchInfo
from tablestream.infra.errors import Code, Refusal
from tablestream.infra.match_setup import known_title
from tablestream.infra.rpc.peers import Peers

_NOTHING_TO_RESIGN = ("MATCH_FINISHED", "CONTROL_NOT_APPLICABLE")


async def resign(peers: Peers, matches: Iterable[MatchInfo], is_deleted: Callable[[str], bool]) -> None:
    """Resign each seat of a deleted player in these matches. An engine that is away holds up no other title's."""
    away: dict[str, Refusal] = {}
    for match in matches:
        for seat, holder in enumerate(match.seats):
            if is_deleted(holder.player_id) and match.title not in away:
                try:
                    await peers.control(known_title(match.title), match.id, Control(resign=Control.Resign()), "", seat)
                except Refusal as refusal:
                    if refusal.code is not Code.NOT_FOUND and refusal.reason not in _NOTHING_TO_RESIGN:
                        away[match.title] = refusal
    for failure in away.values():
        raise failure
