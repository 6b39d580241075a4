"""The commands by which people get into a tournament, and out of it."""

from collections.abc import Sequence
from dataclasses import astuple
from itertools import count, islice
from pathlib import Path
from typing import Annotated

import typer

from tablestream.ai.levels import DEFAULT_LEVEL
from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.api.v1 import tournaments_pb2 as api
from tablestream.cli.connection import Credential, Name, Server
from tablestream.cli.options import AsCsv, AsJson, check_text
from tablestream.cli.output import one_format, print_rows, say, warn
from tablestream.cli.tournament import formatting, parsing
from tablestream.cli.tournament.claim_links import Carried, CodeSheet, Links, Web, carried, sheet_file, web_address
from tablestream.cli.tournament.lookup import (
    Data,
    Reason,
    TournamentHandle,
    Which,
    as_organiser,
    as_player,
    opened,
    own_name,
)
from tablestream.client import ApiError
from tablestream.errors import PlainError
from tablestream.rules.phrases import counted
from tablestream.tournaments.domain.names import name_key

Club = Annotated[str, typer.Option(help="The entrant's club.")]
Team = Annotated[str, typer.Option(help="The entrant's team, in duplicate.")]
Other = Annotated[str | None, typer.Option("--entrant", help="As the organiser: this entrant, by name or number.")]


def import_(
    which: Which,
    roster: parsing.Roster,
    links: Links = None,
    web: Web = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show who would be added, and add nobody.")] = False,
    name_column: parsing.NameColumn = None,
    rating_column: parsing.DetailColumn = None,
    club_column: parsing.DetailColumn = None,
    team_column: parsing.DetailColumn = None,
    sheet: parsing.Sheet = "",
    header_line: parsing.HeaderLine = None,
    encoding: parsing.Encoding = None,
    as_csv: AsCsv = False,
    as_json: AsJson = False,
    server: Server = None,
    credential: Credential = None,
    data: Data = None,
) -> None:
    """Add a roster, whole or not at all, and print each entrant's claim code."""
    one_format(as_csv, as_json)
    chosen = parsing.choice(encoding, sheet, header_line, name_column, rating_column, club_column, team_column)
    read = parsing.read_roster(roster, chosen)
    entrants = [pb.Entrant(name=row.name, rating=row.rating, club=row.club, team=row.team) for row in read.rows]
    if dry_run:
        header = ("line", "name", "rating", "club", "team")
        print_rows(header, map(astuple, read.rows), api.ListEntrantsResponse(entrants=entrants), as_csv, as_json)
        return
    address = web_address(web, server, data, needed=links is not None)
    with sheet_file(links, roster) as file, opened(as_organiser(server, data, credential), which) as handle:
        try:
            added = _add(handle, entrants)
        except ApiError as error:
            if "index" not in error.metadata:
                raise
            line = read.rows[int(error.metadata["index"])].line
            raise PlainError(f"{roster}: Line {line}: {error} Nobody was added.") from None
        CodeSheet(address, carried(read), file, as_csv, as_json).put(handle.id, added)


def add(
    which: Which,
    name: Annotated[str | None, typer.Argument(help="The entrant's name.")] = None,
    club: Club = "",
    team: Team = "",
    rating: Annotated[float | None, typer.Option(help="The entrant's rating, for seeding.")] = None,
    web: Web = None,
    bots: Annotated[int, typer.Option(min=0, max=50_000, help="Add so many AI entrants instead.")] = 0,
    level: Annotated[str, typer.Option(help="Their level.")] = DEFAULT_LEVEL,
    server: Server = None,
    credential: Credential = None,
    data: Data = None,
) -> None:
    """Add one entrant and print their claim code, or add AI entrants."""
    if (name is None) == (not bots):
        raise PlainError("Give either a name or --bots.")
    check_text(name=name, club=club, team=team, level=level)
    sheet = CodeSheet(web_address(web, server, data))
    with opened(as_organiser(server, data, credential), which) as handle:
        if name is not None:
            sheet.put(handle.id, _add(handle, [pb.Entrant(name=name, rating=rating, club=club, team=team)]))
        else:
            add_bots(handle, bots, level, club, team)
            say(f"Added {counted(bots, 'AI entrant')}.")


def add_bots(handle: TournamentHandle, bots: int, level: str, club: str = "", team: str = "") -> None:
    """Add AI entrants under names that are free."""
    taken = {name_key(own_name(entrant)) for entrant in handle.entrants()}
    names = (name for number in count(1) if name_key(name := f"Bot {number}") not in taken)
    _add(handle, [pb.Entrant(name=name, bot_level=level, club=club, team=team) for name in islice(names, bots)])


def codes(
    which: Which,
    links: Links = None,
    web: Web = None,
    roster: Annotated[Path | None, typer.Option(help="Add this roster's other columns, matched by name.")] = None,
    name_column: parsing.NameColumn = None,
    rating_column: parsing.DetailColumn = None,
    club_column: parsing.DetailColumn = None,
    team_column: parsing.DetailColumn = None,
    sheet: parsing.Sheet = "",
    header_line: parsing.HeaderLine = None,
    encoding: parsing.Encoding = None,
    as_csv: AsCsv = False,
    as_json: AsJson = False,
    server: Server = None,
    credential: Credential = None,
    data: Data = None,
) -> None:
    """Print the claim codes that haven't been used."""
    one_format(as_csv, as_json)
    chosen = parsing.choice(encoding, sheet, header_line, name_column, rating_column, club_column, team_column)
    others = carried(parsing.read_roster(roster, chosen)) if roster else Carried()
    address = web_address(web, server, data, needed=links is not None)
    with sheet_file(links, roster) as file, opened(as_organiser(server, data, credential), which) as handle:
        unused = [each for each in handle.entrants(claim_codes=True) if each.claim_code]
        strangers = [each.name for each in unused if roster and name_key(own_name(each)) not in others.cells]
        warn([f"Not in {roster}, so with empty columns: {'; '.join(strangers[:20])}."] * bool(strangers))
        CodeSheet(address, others, file, as_csv, as_json).put(handle.id, unused)


def enter(
    which: Which,
    code: Annotated[str, typer.Option(help="The claim code that the organiser gave you.")] = "",
    club: Club = "",
    team: Team = "",
    name: Name = None,
    server: Server = None,
    credential: Credential = None,
    data: Data = None,
) -> None:
    """Sign up, or claim your place on the roster. Once you are in, it tells how you stand."""
    check_text(code=code, club=club, team=team)
    with opened(as_player(server, data, credential, name), which) as handle:
        request = api.EnterTournamentRequest(tournament_id=handle.id, claim_code=code, club=club, team=team)
        _tell(handle, handle.client.tournaments.EnterTournament(request).entrant)


def check_in(
    which: Which,
    entrant: Other = None,
    reason: Reason = "",
    name: Name = None,
    server: Server = None,
    credential: Credential = None,
    data: Data = None,
) -> None:
    """Say that you are here, to be seated from the next round on."""
    if entrant is not None:
        with opened(as_organiser(server, data, credential), which) as handle:
            act_on(handle, "check_in", entrant, reason)
        return
    with opened(as_player(server, data, credential, name), which) as handle:
        _tell(handle, handle.client.tournaments.CheckIn(api.CheckInRequest(tournament_id=handle.id)).entrant)


def withdraw(
    which: Which,
    after_round: Annotated[bool, typer.Option("--after-round", help="Play your present match to its end.")] = False,
    entrant: Other = None,
    reason: Reason = "",
    name: Name = None,
    server: Server = None,
    credential: Credential = None,
    data: Data = None,
) -> None:
    """Leave the tournament. A match that is being played is forfeited."""
    if entrant is not None:
        if after_round:
            raise PlainError("--after-round is for players. Withdraw the entrant once their table has ended.")
        with opened(as_organiser(server, data, credential), which) as handle:
            act_on(handle, "withdraw", entrant, reason)
        return
    with opened(as_player(server, data, credential, name), which) as handle:
        request = api.WithdrawRequest(tournament_id=handle.id, after_round=after_round)
        _tell(handle, handle.client.tournaments.Withdraw(request).entrant)


def act_on(handle: TournamentHandle, kind: str, who: str, reason: str) -> None:
    """Do something to an entrant as the organiser, and tell how they stand then."""
    act_on_id(handle, kind, handle.entrant(who).id, reason)


def act_on_id(handle: TournamentHandle, kind: str, entrant_id: int, reason: str) -> None:
    """The same, for an entrant who has been looked up."""
    handle.direct(reason, **{kind: {"entrant_id": entrant_id}})
    request = api.GetEntrantRequest(tournament_id=handle.id, entrant_id=entrant_id)
    entrant = handle.client.tournaments.GetEntrant(request).entrant
    say(f"{own_name(entrant)} (#{entrant_id}) is {formatting.status(entrant.status)}.")


def _add(handle: TournamentHandle, entrants: Sequence[pb.Entrant]) -> Sequence[pb.Entrant]:
    request = api.AddEntrantsRequest(tournament_id=handle.id, entrants=entrants)
    return handle.client.tournaments.AddEntrants(request).entrants


def _tell(handle: TournamentHandle, entrant: pb.Entrant) -> None:
    status = formatting.status(entrant.status)
    say(f"{own_name(entrant)} is entrant #{entrant.id} in {handle.tournament.name}, and is {status}.")
    if entrant.status == pb.ENTRANT_STATUS_NOT_CHECKED_IN:
        say(f"To be seated: tablestream tournament check-in {handle.id}")
    elif entrant.status == pb.ENTRANT_STATUS_PENDING:
        say("An organiser has to approve the entry first.")
    elif entrant.status == pb.ENTRANT_STATUS_PRESENT:
        say(f"{'Your match has started' if entrant.match_id else 'When a round starts'}: tablestream play --resume")
