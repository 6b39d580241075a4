"""The commands by which organisers and entrants reach each other while a round is played."""

from typing import Annotated

import typer

from tablestream.api.v1 import tournament_live_pb2 as live
from tablestream.api.v1 import tournaments_pb2 as api
from tablestream.cli.connection import Credential, Name, Server
from tablestream.cli.options import AsJson, check_text
from tablestream.cli.output import print_json, say, warn
from tablestream.cli.paging import MAX_ITEMS, pages
from tablestream.cli.tournament import formatting, zones
from tablestream.cli.tournament.lookup import Data, Reason, Which, as_organiser, as_player, opened
from tablestream.cli.tournament.zones import ShownZone
from tablestream.rules.phrases import counted


def announce(
    which: Which,
    text: Annotated[str, typer.Argument(help="What to say. Anyone may read it.")],
    server: Server = None,
    credential: Credential = None,
    data: Data = None,
) -> None:
    """Tell every entrant something, on whichever page they are."""
    check_text(text=text)
    with opened(as_organiser(server, data, credential), which) as handle:
        say(f"Announced to {counted(handle.direct('', announce={'text': text}).entrant_count, 'entrant')}.")


def call(
    which: Which,
    text: Annotated[str, typer.Argument(help="What it is about. Only the organisers can read it.")] = "",
    match: Annotated[str, typer.Option(metavar="ID", help="The match, if you are playing several.")] = "",
    name: Name = None,
    server: Server = None,
    credential: Credential = None,
    data: Data = None,
) -> None:
    """Call an organiser to your table."""
    check_text(text=text, match=match)
    with opened(as_player(server, data, credential, name), which) as handle:
        request = api.CallOrganiserRequest(tournament_id=handle.id, text=text, match_id=match)
        made = handle.client.tournaments.CallOrganiser(request).call
    say(f"An organiser has been called{f' to table {made.table}' if made.table else ''}. Your clock keeps running.")


def overview(
    which: Which,
    all_tables: Annotated[bool, typer.Option("--all", help="Every open table, not only those in trouble.")] = False,
    time_zone: ShownZone = None,
    as_json: AsJson = False,
    server: Server = None,
    credential: Credential = None,
    data: Data = None,
) -> None:
    """Show the players' calls, and the tables that are slow or have an absent seat."""
    with opened(as_organiser(server, data, credential), which) as handle:
        zone, whole = zones.of(handle.tournament, time_zone), live.GetTournamentOverviewResponse()
        request = live.GetTournamentOverviewRequest(tournament_id=handle.id)
        for page in pages(handle.client.tournaments.GetTournamentOverview, request):
            whole.MergeFrom(page)
        whole.next_page_token = ""
        warn(handle.round(whole.round).warnings if whole.tables else ())
    if as_json:
        print_json(whole)
        return
    say(formatting.headline(handle.tournament))
    for each in whole.calls:
        where, about = f" at table {each.table}" if each.table else "", f": {each.text}" if each.text else ""
        say(f"  Call {each.id}, {formatting.local_time(each.time, zone)}, from {each.name}{where}{about}")
    shown = [table for table in whole.tables if all_tables or _troubles(table)]
    for table in shown:
        awaited = ", ".join(seat.name for seat in table.seats if seat.awaited)
        state = "; ".join(_troubles(table) + ([f"waiting for {awaited}"] if awaited else [])) or "playing"
        say(f"  Table {table.number}, until {formatting.local_time(table.deadline, zone)}: {state}")
    if not shown and not whole.calls:
        say("  Nobody has called, and no table is slow or has an absent seat.")


def answer(
    which: Which,
    number: Annotated[int, typer.Argument(metavar="CALL", min=1, max=MAX_ITEMS, help="Its number in `overview`.")],
    reason: Reason = "",
    server: Server = None,
    credential: Credential = None,
    data: Data = None,
) -> None:
    """Close a player's call."""
    with opened(as_organiser(server, data, credential), which) as handle:
        left = handle.direct(reason, answer_call={"call_id": number}).open_call_count
    say(f"Call {number} is closed. Still open: {left}.")


def _troubles(table: live.TableOverview) -> list[str]:
    found = ["its match is starting, or doesn't answer"] * table.unknown + ["slow"] * table.slow
    for seat in table.seats:
        if seat.absent:
            found.append(f"an AI plays for {seat.name}" if seat.taken_over else f"{seat.name} is absent")
    return found
