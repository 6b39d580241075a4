"""A ticket's events, and what follows from its state."""

from collections.abc import Iterator

from tablestream.api.store.v1.matchmaking_pb2 import StoredTable, StoredTicket, TicketEvent
from tablestream.api.v1 import queue_pb2 as api
from tablestream.api.v1.app_events_pb2 import AppEvent
from tablestream.infra.app_events import EventType
from tablestream.matchmaking.storage import keys
from tablestream.matchmaking.storage.kind import Kind
from tablestream.matchmaking.tables.table import FAILED, FINISHED, STARTED

GATHERING, WAITING, SEATED = api.TICKET_STATE_GATHERING, api.TICKET_STATE_WAITING, api.TICKET_STATE_SEATED
CANCELLED, EXPIRED = api.TICKET_STATE_CANCELLED, api.TICKET_STATE_EXPIRED
UNSEATED = (GATHERING, WAITING)


def _apply(ticket: StoredTicket, event: TicketEvent) -> None:
    match event.WhichOneof("kind"):
        case "created":
            ticket.wish.CopyFrom(event.created)
            ticket.state = GATHERING
        case "joined":
            ticket.players.append(event.joined)
        case "queued":
            ticket.rating, ticket.queued, ticket.state = event.queued, event.stamp.time, WAITING
        case "seated":
            ticket.table_id, ticket.state = event.seated, SEATED
        case "ended":
            ticket.state = event.ended
        case "released":
            ticket.released = True


def _indexes(ticket: StoredTicket) -> Iterator[keys.Index]:
    if ticket.wish.party_code:
        yield keys.by_code(ticket.wish.party_code)
    if ticket.state == WAITING:
        yield keys.WAITING
    if ticket.state in UNSEATED:
        yield keys.UNSEATED
    if is_held(ticket):
        yield from map(keys.live_of, player_ids(ticket))


def _app_events(before: StoredTicket, after: StoredTicket) -> Iterator[AppEvent]:
    if before.state in UNSEATED and after.state in (CANCELLED, EXPIRED):
        for player in after.players:
            if player.app_id:
                yield AppEvent(
                    type=EventType.TICKET_ENDED,
                    app_id=player.app_id,
                    player_id=player.player_id,
                    title=after.wish.title,
                    ticket=AppEvent.EndedTicket(id=after.stamp.id, state=after.state),
                )


TICKET = Kind(keys.TICKET, keys.LOBBY, StoredTicket, TicketEvent, _apply, _indexes, app_events=_app_events)


def is_held(ticket: StoredTicket) -> bool:
    """Return whether a ticket is among its players' own: it waits, or a double tap may still mean it."""
    return ticket.state in (*UNSEATED, SEATED) and not ticket.released


def player_ids(ticket: StoredTicket) -> list[str]:
    """Return who is on a ticket."""
    return [player.player_id for player in ticket.players]


def as_ticket(ticket: StoredTicket, table: StoredTable | None) -> api.Ticket:
    """Return what its players see."""
    wish = ticket.wish
    shown = api.Ticket(
        id=ticket.stamp.id,
        state=ticket.state,
        match_id=table.match_id if table and table.state in (STARTED, FINISHED) else "",
        table_id=ticket.table_id,
        title=wish.title,
        seat_counts=wish.seat_counts,
        clock_class=wish.clock_class,
        rated=wish.rated,
        allow_bots=wish.allow_bots,
        options=wish.options,
        player_ids=player_ids(ticket),
        party_size=wish.party_size,
        party_code=wish.party_code if ticket.state == GATHERING else "",
        error=table.error if table and table.state == FAILED else None,
    )
    shown.create_time.FromMicroseconds(ticket.stamp.created)
    return shown
