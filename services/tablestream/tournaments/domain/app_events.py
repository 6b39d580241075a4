"""What a tournament's next entry means to the apps whose users are in it."""

from collections.abc import Iterator, Sequence
from typing import Any

from tablestream.api.store.v1.tournaments_pb2 import TournamentEvent
from tablestream.api.v1.app_events_pb2 import AppEvent
from tablestream.infra.app_events import EventType
from tablestream.rules.splicing import time_fields
from tablestream.tournaments.domain.state import State


def app_events(state: State, event: TournamentEvent) -> Iterator[list[AppEvent]]:
    """Yield the events that follow from one of the next entry's, in short steps. `state` is the one before it."""
    match event.WhichOneof("kind"):
        case "round_seated":
            seated = event.round_seated
            for number, table in enumerate(seated.seating.tables, 1):
                yield _at_table(state, table.entrant_ids, number, 0, seated.deadline)
            # In a simultaneous stage, whoever has a bye has tables too.
            playing = {entrant_id for table in seated.seating.tables for entrant_id in table.entrant_ids}
            for entrant_id in dict.fromkeys(bye for bye in seated.seating.byes if bye not in playing):
                yield _told(state, entrant_id, EventType.ROUND_STARTED, round={"number": state.round_number})
        case "table_replayed":
            old = state.table(state.round_number, event.table_replayed.table)
            yield _at_table(state, old.entrants, old.number, old.replays + 1, event.table_replayed.deadline)
        case "ended":
            kind = EventType.TOURNAMENT_CANCELLED if event.ended.cancelled else EventType.TOURNAMENT_FINISHED
            for entrant_id in state.entrants:
                yield _told(state, entrant_id, kind)


def _at_table(state: State, entrant_ids: Sequence[int], table: int, replays: int, deadline: int) -> list[AppEvent]:
    place = {"number": state.round_number, "table": table, "deadline": time_fields(deadline) if deadline else None}
    match_id = state.match_id(state.round_number, table, replays)
    return [
        event
        for seat, entrant_id in enumerate(entrant_ids)
        for event in _told(state, entrant_id, EventType.ROUND_STARTED, round=place, match_id=match_id, seats=[seat])
    ]


def _told(state: State, entrant_id: int, kind: EventType, **fields: Any) -> list[AppEvent]:
    holder, setup = state.entrants[entrant_id].holder, state.setup
    if holder is None or not holder.app_id:
        return []
    fields |= {"app_id": holder.app_id, "player_id": holder.player_id, "title": setup.title, "tournament_id": setup.id}
    return [AppEvent(type=kind, **fields)]
