"""What an entry of the ledger means to apps."""

from tablestream.api.store.v1.scoring_pb2 import LedgerEntry
from tablestream.api.v1.app_events_pb2 import AppEvent
from tablestream.api.v1.match_pb2 import MatchInfo
from tablestream.infra.app_events import EventType


def app_events(entry: LedgerEntry) -> list[AppEvent]:
    """Return the events of a new entry. Only a correction has any, since the engine tells of a match's end."""
    if not entry.HasField("correction"):
        return []
    match = entry.match
    return [
        AppEvent(
            type=EventType.RESULT_CORRECTED,
            time=entry.correction.note.time,
            app_id=app_id,
            player_id=player_id,
            seats=seats,
            title=match.title,
            match_id=match.id,
            table_id=match.table_id,
            tournament_id=match.tournament_id,
            revision=entry.revision,
        )
        for (app_id, player_id), seats in _recipients(match).items()
    ]


def _recipients(match: MatchInfo) -> dict[tuple[str, str], list[int]]:
    users: dict[tuple[str, str], list[int]] = {}
    for number, seat in enumerate(match.seats):
        if seat.app_id:
            users.setdefault((seat.app_id, seat.player_id), []).append(number)
    if match.app_id and all(app_id != match.app_id for app_id, _ in users):
        users[match.app_id, ""] = []
    return users
