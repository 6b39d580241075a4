"""Starts matches, and lists each for its players until it is over."""

from collections.abc import Awaitable, Callable

from tablestream.api.envelope.v1.envelope_pb2 import Update
from tablestream.api.store.v1.matchmaking_pb2 import ListingEvent, StoredListing
from tablestream.api.v1.engine_pb2 import CreateMatchRequest
from tablestream.api.v1.match_pb2 import MATCH_STATUS_FINISHED, MatchInfo
from tablestream.infra.errors import Code, Refusal
from tablestream.infra.match_setup import known_title
from tablestream.infra.platform import Platform
from tablestream.matchmaking.matches.resigning import resign
from tablestream.matchmaking.storage import keys
from tablestream.matchmaking.storage.journal import Journal
from tablestream.matchmaking.storage.kind import Kind, due_in

_FIRST_CHECK_SECONDS = 10
"""A match can end before it is listed, and then the announcement finds nothing to take off the list."""


def _apply(listing: StoredListing, event: ListingEvent) -> None:
    listing.match.CopyFrom(event.listed)


def _indexes(listing: StoredListing) -> list[keys.Index]:
    return [keys.live_of(seat.player_id) for seat in listing.match.seats if seat.player_id]


LISTING = Kind(keys.LISTING, keys.LOBBY, StoredListing, ListingEvent, _apply, _indexes)


class Launcher:
    """Starts matches for tables, the queue and tournaments, and lists each for its players until it is over."""

    def __init__(self, platform: Platform, check_seconds: float = 600) -> None:
        self._peers = platform.peers
        self._revocations = platform.revocations
        self._check_seconds = check_seconds
        self.listings = Journal(platform.store, LISTING)
        self.on_finished: list[Callable[[MatchInfo], Awaitable[None]]] = []
        """Each is called at least once with every match that is over."""

    async def launch(self, request: CreateMatchRequest, host_id: str = "") -> MatchInfo:
        """Start a match and list it. Store the request first, and repeat it until this returns or is refused for good.

        A `Refusal` with the code UNAVAILABLE means that the match may or may not exist.
        """
        match = (await self._peers.create_match(known_title(request.match.title), request, host_id)).match
        event = ListingEvent(listed=match, stamp=due_in(min(_FIRST_CHECK_SECONDS, self._check_seconds)))
        await self.listings.append(LISTING.blank(match.id), [event])
        # A deletion finds only the matches that are listed, and this one may have waited long for its engine.
        await resign(self._peers, [match], self._revocations.lately_deleted)
        return match

    async def resign_everywhere(self, player_id: str) -> None:
        """Resign a deleted player's seats in all their running matches."""
        await resign(self._peers, await self.running(player_id), lambda each: each == player_id)

    async def running(self, player_id: str) -> list[MatchInfo]:
        """Return a player's matches that aren't known to be over, oldest first."""
        listings = await self.listings.get_many(await self.listings.ids(keys.live_of(player_id)))
        return [listing.match for listing in listings]

    async def check(self, title_id: str, match_id: str) -> Update:
        """Return a match's latest public state from its engine, and take it off the lists if it is over."""
        try:
            update = (await self._peers.get_match(known_title(title_id), match_id)).update
        except Refusal as refusal:
            if refusal.code is not Code.NOT_FOUND:
                raise
            update = Update(match_id=match_id, status=MATCH_STATUS_FINISHED)
        if update.status == MATCH_STATUS_FINISHED:
            await self.retire(match_id)
        return update

    async def retire(self, match_id: str) -> None:
        """Take a match that is over off the lists."""
        if (listing := await self.listings.get(match_id)) is not None:
            for tell in self.on_finished:
                await tell(listing.match)
            await self.listings.forget(listing)

    async def sweep(self) -> None:
        """Ask the engines about listed matches now and then, since the announcement of an ending can be lost."""
        await self.listings.sweep(lambda each: self.check(each.match.title, each.match.id), self._check_seconds)
