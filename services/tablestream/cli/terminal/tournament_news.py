"""Tells a player at a tournament's table what its organiser says."""

from collections.abc import Iterator
from contextlib import suppress

from tablestream.api.v1.tournament_live_pb2 import MyTournament, WatchMyTournamentsRequest
from tablestream.client import ApiError, Client


def tournament_news(client: Client, tournament_id: str) -> Iterator[str]:
    """Yield a sentence for each piece of news, until the tournament ends. The match goes on without it if need be."""
    before = MyTournament()
    with suppress(ApiError):
        for response in client.tournaments.WatchMyTournaments(WatchMyTournamentsRequest()):
            now = next((each for each in response.tournaments if each.tournament.id == tournament_id), None)
            if now is None:
                return
            yield from _changes(before, now)
            before = now


def _changes(before: MyTournament, now: MyTournament) -> Iterator[str]:
    old, new = before.tournament, now.tournament
    if new.announcement.time != old.announcement.time:
        yield f"[organiser] {' '.join(new.announcement.announce.text.split())}"
    if new.pause_reason and new.pause_reason != old.pause_reason:
        yield f"[organiser] Paused: {new.pause_reason}"
    if before.HasField("call") and not now.HasField("call"):
        yield "[organiser] Your call has been answered."
