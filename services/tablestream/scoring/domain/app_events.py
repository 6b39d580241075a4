"""What an entry of the ledger means to apps."""

from tablestream.api.store.v1.scoring_pb2 import LedgerEntry
from tablestream.api.v1.app_events_pb2 import AppEvent
from tablestream.infra.app_events import EventType, recipients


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
        for (app_id, player_id), seats in recipients(match).items()
    ]
