"""Finds the players who never came to a match whose result, from an engine of Tablestream 0.1, doesn't tell."""

from typing import Any

import grpc

from tablestream.api.envelope.v1.envelope_pb2 import Update, WatchResponse
from tablestream.api.v1 import match_pb2
from tablestream.api.v1.engine_pb2 import WatchRequest
from tablestream.infra.errors import Code, Refusal
from tablestream.infra.rpc.peers import Peers
from tablestream.infra.rpc.status import refusal_by
from tablestream.rules.title import Title

_STAYED = (match_pb2.OCCUPANCY_PLAYER, match_pb2.OCCUPANCY_RELIEVED)
_READING_SECONDS = 60


class RollCall:
    """Works out which players never moved, from a match's public updates. If in doubt, a player counts as present."""

    def __init__(self, last: Update) -> None:
        self.absent = {number for number, seat in enumerate(last.seats) if seat.strikes and seat.occupancy in _STAYED}
        """Those who let a turn expire, and haven't been seen to move."""
        self._asked: dict[int, int] = {}
        self._relieved: set[int] = set()

    def see(self, update: Update) -> None:
        """Take in the next version. A player moved if their question has gone, and nothing else accounts for that."""
        asked = {each.seat: each.since_version for each in update.awaited}
        events = [event for event in update.match_events if not event.HasField("match_ended")]
        if all(event.clock_extended.outage for event in events):
            answered = {seat for seat, since in self._asked.items() if asked.get(seat) != since}
            self.absent -= answered - self._relieved
        for change in (event.occupancy_changed for event in events if event.HasField("occupancy_changed")):
            if change.occupancy == match_pb2.OCCUPANCY_PLAYER:
                self.absent.discard(change.seat)
            else:
                self._relieved.add(change.seat)
        self._asked = asked


async def absent_seats(peers: Peers, title: Title, match_id: str) -> set[int]:
    """Return the seats of a finished match whose players let a turn expire and never moved, and yet are no leavers."""
    try:
        roll = RollCall((await peers.get_match(title, match_id)).update)
    except Refusal as refusal:
        if refusal.code is not Code.NOT_FOUND:
            raise
        return set()
    if not roll.absent:
        return set()
    watch: Any = peers.channel(title.id).unary_stream(f"/{title.wire.service.full_name}/Watch")
    request = WatchRequest(match_id=match_id, after_version=0, events_only=True)
    stream = watch(request.SerializeToString(), metadata=peers.headers(match_id=match_id), timeout=_READING_SECONDS)
    try:
        async for response in stream:
            for update in WatchResponse.FromString(response).updates:
                roll.see(update)
            if not roll.absent:
                break
    except grpc.aio.AioRpcError as error:
        raise refusal_by(title.id, error) from None
    finally:
        stream.cancel()
    return roll.absent
