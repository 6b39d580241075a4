"""Exports a player's tickets."""

from tablestream.api.store.v1.matchmaking_pb2 import StoredTicket, TicketEvent
from tablestream.api.v1.personal_data_pb2 import ExportPlayerDataResponse
from tablestream.matchmaking.queue.ticket import as_ticket, player_ids
from tablestream.matchmaking.storage.journal import Journal


async def export_tickets(
    journal: Journal[StoredTicket, TicketEvent], page: ExportPlayerDataResponse, player_id: str, after: str, size: int
) -> str:
    """Add the next tickets to a page of an export."""
    ids = [each for each in await journal.mentioning(player_id) if each > after]
    for ticket in await journal.get_many(ids[:size]):
        if player_id in player_ids(ticket):
            page.tickets.append(as_ticket(ticket, None))
            page.tickets[-1].party_code = ""
    return ids[size - 1] if len(ids) > size else ""
