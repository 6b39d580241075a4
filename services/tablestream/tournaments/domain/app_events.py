"""What a tournament's next entry means to the apps whose users are in it."""

from collections.abc import Iterator, Sequence
from typing import Any

from tablestream.api.store.v1.tournaments_pb2 import TournamentEvent
from tablestream.api.v1.app_events_pb2 import AppEvent
from tablestream.api.v1.tournament_pb2 import ENTRANT_STATUS_REJECTED
from tablestream.infra.app_events import EventType
from tablestream.rules.splicing import time_fields
from tablestream.tournaments.domain.state import State

_TOLD = {
    "announce": EventType.ANNOUNCEMENT,
    "pause": EventType.TOURNAMENT_PAUSED,
    "resume": EventType.TOURNAMENT_RESUMED,
}
_TEXT_BYTES = 1_000_000
"""How much text the events of one act hold together. In a large field each has only the start of a long text."""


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
                if state.entrants[entrant_id].out != ENTRANT_STATUS_REJECTED:
                    yield _told(state, entrant_id, kind)
        case "organiser_acted" if (told := _TOLD.get(event.organiser_acted.WhichOneof("kind") or "")) is not None:
            act = event.organiser_acted
            text = {"announce": act.announce.text, "pause": act.reason}.get(act.WhichOneof("kind") or "", "")
            text = _shortened(text, _TEXT_BYTES // max(1, state.headcount.app_users))
            for entrant in state.entrants.values():
                yield [] if entrant.out else _told(state, entrant.id, told, text=text)


def _shortened(text: str, most_bytes: int) -> str:
    data = text.encode()
    return text if len(data) <= most_bytes else data[: max(0, most_bytes - 3)].decode(errors="ignore") + "…"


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
