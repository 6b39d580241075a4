"""Gets a person to a match: by a new table, somebody else's, the queue, or one that they left."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from grpc import StatusCode

from tablestream.api.v1 import queue_pb2, tables_pb2
from tablestream.cli.terminal.leaving import holding_place
from tablestream.cli.terminal.screen import Screen
from tablestream.cli.terminal.wording import Name, told_apart
from tablestream.client import ApiError, Client, Match
from tablestream.errors import PlainError
from tablestream.rules.registry import title_ids

_LISTED = 30
_FAREWELL_SECONDS = 3


def open_table(client: Client, request: tables_pb2.CreateTableRequest, seat: int | None, flags: str) -> Match:
    """Create a table and wait for its match. `flags` are those by which others reach this server."""
    if not seat:
        return _sit_down(client, lambda: client.matchmaking.CreateTable(request).table, flags)
    # The host of a new table sits first, so for any other seat the table is filled step by step.
    bots, levels = request.bot_count, list(request.bot_levels) or [""]
    request.watch_only, request.bot_count = True, 0
    request.ClearField("bot_levels")

    def fill(table: tables_pb2.Table) -> tables_pb2.Table:
        join = tables_pb2.JoinTableRequest(table_id=table.id, invite_code=table.invite_code, seat=seat)
        table = client.matchmaking.JoinTable(join).table
        free = [number for number in range(request.seat_count) if number != seat]
        for count, number in enumerate(free[len(free) - bots :]):
            add = tables_pb2.AddBotRequest(table_id=table.id, seat=number, bot_level=levels[count % len(levels)])
            table = client.matchmaking.AddBot(add).table
        return table

    return _sit_down(client, lambda: client.matchmaking.CreateTable(request).table, flags, fill)


def join_table(client: Client, name: str, title_id: str | None, seat: int | None, flags: str) -> Match:
    """Sit down at the table with this id or invitation code, and wait for its match."""
    try:
        table = client.matchmaking.GetTable(tables_pb2.GetTableRequest(table_id=name)).table
    except ApiError as error:
        if error.code not in (StatusCode.NOT_FOUND, StatusCode.INVALID_ARGUMENT):
            raise
        table = client.matchmaking.GetTable(tables_pb2.GetTableRequest(invite_code=name)).table
    if title_id not in (None, table.title) or table.title not in title_ids():
        raise PlainError(f"That table plays {table.title[:40]!r}, not {title_id or 'a title that is installed here'}.")
    if table.match_id and any(held.player_id == client.player_id for held in table.seats):
        return client.wait_for_match(table)
    request = tables_pb2.JoinTableRequest(table_id=table.id, invite_code=table.invite_code, seat=seat)
    return _sit_down(client, lambda: client.matchmaking.JoinTable(request).table, flags)


def queue_up(client: Client, request: queue_pb2.CreateTicketRequest) -> Match:
    """Wait in the queue for a match."""

    def wait(ticket: queue_pb2.Ticket) -> Match:
        Screen().say(f"You are in the queue, for a {ticket.clock_class} clock. Ctrl-C leaves it.")
        return client.wait_for_match(ticket)

    def cancel(ticket: queue_pb2.Ticket) -> None:
        try:
            client.matchmaking.CancelTicket(queue_pb2.CancelTicketRequest(ticket_id=ticket.id), _FAREWELL_SECONDS)
        except ApiError as error:
            if error.code is StatusCode.FAILED_PRECONDITION:
                Screen().say("A match had just been found. Take your seat with --resume.")

    return holding_place(lambda: client.matchmaking.CreateTicket(request).ticket, wait, cancel)


def resume(client: Client, title_id: str | None) -> Match:
    """Return the caller's running match."""
    stream = client.matchmaking.WatchMyMatches(tables_pb2.WatchMyMatchesRequest())
    running = [match for match in next(stream).matches if title_id in (None, match.title)]
    stream.cancel()
    if not running:
        raise PlainError("You have no running match here.")
    if len(running) > 1:
        names = ", ".join(f"{match.match_id} ({match.title})" for match in running[:_LISTED])
        raise PlainError(f"You have {len(running)} running matches; choose one with --match: {names}.")
    return client.match(running[0].title, running[0].match_id)


def find_match(client: Client, match_id: str, title_id: str | None = None) -> Match:
    """Return a match by its id alone, asking each title's service in turn."""
    if not match_id.isprintable():
        raise PlainError(f"{match_id[:64]!r} is no match id.")
    failure: PlainError = PlainError(f"{client.address} has no match {match_id[:64]!r}.")
    for candidate in [title_id] if title_id else title_ids():
        match = client.match(candidate, match_id)
        try:
            match.get()
        except ApiError as error:
            if error.code is StatusCode.UNAVAILABLE:
                failure = error  # Another title's engine may have the match all the same.
            elif error.code not in (StatusCode.NOT_FOUND, StatusCode.UNIMPLEMENTED):
                raise
        else:
            return match
    raise failure


def list_tables(client: Client, title_id: str | None, state: tables_pb2.TableState.ValueType) -> None:
    """Print the newest public tables: open ones by the table's id, and started ones by the match's."""
    request = tables_pb2.ListTablesRequest(title=title_id or "", state=state, page_size=_LISTED)
    screen, page = Screen(), client.matchmaking.ListTables(request)
    for table in page.tables:
        screen.say(f"{table.match_id or table.id}  {table.title}  {_company(table.seats)}")
    if not page.tables:
        screen.say("No table is open." if state == tables_pb2.TABLE_STATE_OPEN else "No public match is being played.")


def _sit_down(
    client: Client,
    take: Callable[[], tables_pb2.Table],
    flags: str,
    fill: Callable[[tables_pb2.Table], tables_pb2.Table] = lambda table: table,
) -> Match:
    """Wait at the table that `take` returns. On any failure, leave it, or the match could start with an empty chair."""

    def leave(table: tables_pb2.Table) -> None:
        if table.state == tables_pb2.TABLE_STATE_OPEN:
            with suppress(ApiError):
                client.matchmaking.LeaveTable(tables_pb2.LeaveTableRequest(table_id=table.id), _FAREWELL_SECONDS)

    return holding_place(take, lambda table: _wait_at(client, fill(table), flags), leave)


def _wait_at(client: Client, table: tables_pb2.Table, flags: str) -> Match:
    if table.state == tables_pb2.TABLE_STATE_OPEN:
        screen, shown = Screen(), ""
        screen.say("Waiting for players; Ctrl-C gives up the seat. Others join with:")
        screen.show([f"  tablestream play --join {table.invite_code or table.id}{flags}"])
        request = tables_pb2.WatchTableRequest(table_id=table.id, invite_code=table.invite_code)
        for response in client.matchmaking.WatchTable(request):
            table = response.table
            if table.state != tables_pb2.TABLE_STATE_OPEN:
                break
            if all(seat.player_id != client.player_id for seat in table.seats):
                raise PlainError("The host has removed you from the table.")
            if shown != (shown := _company(table.seats)):
                screen.say(f"At the table: {shown}.")
    return client.wait_for_match(table)


def _company(seats: Sequence[tables_pb2.TableSeat]) -> str:
    names = told_apart([Name(seat.display_name, seat.look_alike_key) for seat in seats])
    return ", ".join(name or ("AI" if seat.bot_level else "(free)") for name, seat in zip(names, seats, strict=True))


def is_file(source: str) -> bool:
    """Return whether a name that may be an export file or a match's id is the former."""
    return not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", source) or Path(source).is_file()
