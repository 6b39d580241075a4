"""Events for apps, as a service posts them: in the same write as their cause, to an outbox in the same slot."""

from collections.abc import Sequence
from enum import StrEnum

from tablestream.api.store.v1.apps_pb2 import PostedAppEvents
from tablestream.api.v1.app_events_pb2 import AppEvent
from tablestream.api.v1.match_pb2 import MatchInfo

APP_EVENTS_FORMAT = 1

OVERLOADED = (429, 502, 503, 504)
"""The answers by which a webhook's receiver, or its proxy, asks for fewer requests. One of them ends a batch."""


class EventType(StrEnum):
    """The values of `AppEvent.type`, which are public."""

    INVITATION_RECEIVED = "invitation.received"
    INVITATION_ACCEPTED = "invitation.accepted"
    INVITATION_DECLINED = "invitation.declined"
    INVITATION_WITHDRAWN = "invitation.withdrawn"
    TABLE_ENDED = "table.ended"
    TICKET_ENDED = "ticket.ended"
    MATCH_STARTED = "match.started"
    MATCH_PAUSED = "match.paused"
    MATCH_RESUMED = "match.resumed"
    MATCH_FINISHED = "match.finished"
    TURN_STARTED = "turn.started"
    TURN_CHANGED = "turn.changed"
    DEADLINE_NEAR = "turn.deadline_near"
    TURN_TIMED_OUT = "turn.timed_out"
    TURN_ENDED = "turn.ended"
    SEAT_TAKEN_OVER = "seat.taken_over"
    SEAT_RECLAIMED = "seat.reclaimed"
    RESULT_CORRECTED = "result.corrected"
    ROUND_STARTED = "tournament.round_started"
    ANNOUNCEMENT = "tournament.announcement"
    TOURNAMENT_PAUSED = "tournament.paused"
    TOURNAMENT_RESUMED = "tournament.resumed"
    TOURNAMENT_FINISHED = "tournament.finished"
    TOURNAMENT_CANCELLED = "tournament.cancelled"
    CHAT_REPORTED = "chat.reported"
    PLAYER_BANNED = "player.banned"
    PLAYER_UNBANNED = "player.unbanned"
    PLAYER_DELETED = "player.deleted"
    SERVER_RESTORED = "server.restored"


def recipients(match: MatchInfo) -> dict[tuple[str, str], list[int]]:
    """Return the seats of each app's user in a match. The app that made it is told itself if it has no user there."""
    users: dict[tuple[str, str], list[int]] = {}
    for number, seat in enumerate(match.seats):
        if seat.app_id:
            users.setdefault((seat.app_id, seat.player_id), []).append(number)
    if match.app_id and all(app_id != match.app_id for app_id, _ in users):
        users[match.app_id, ""] = []
    return users


def outbox_entry(events: Sequence[AppEvent]) -> bytes:
    """Return the entry that posts events, or nothing if there are none. Those with no time get the entry's."""
    return PostedAppEvents(format_version=APP_EVENTS_FORMAT, events=events).SerializeToString() if events else b""
