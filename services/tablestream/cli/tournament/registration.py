"""The commands by which people get into a tournament, and out of it."""

import sys
from collections.abc import Sequence
from itertools import count, islice
from typing import Annotated

import typer

from tablestream.ai.levels import DEFAULT_LEVEL
from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.api.v1 import tournaments_pb2 as api
from tablestream.cli.connection import Credential, Name, Server
from tablestream.cli.options import AsCsv, AsJson, check_text
from tablestream.cli.output import one_format, print_rows, say
from tablestream.cli.spreadsheet import print_table
from tablestream.cli.tournament import formatting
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
from tablestream.cli.tournament.parsing import Encoding, Roster, read_roster
from tablestream.client import ApiError
from tablestream.errors import PlainError
from tablestream.rules.phrases import counted
from tablestream.tournaments.domain.names import name_key

Club = Annotated[str, typer.Option(help="The entrant's club.")]
Team = Annotated[str, typer.Option(help="The entrant's team, in duplicate.")]
Other = Annotated[str | None, typer.Option("--entrant", help="As the organiser: this entrant, by name or number.")]


def import_(
    which: Which,
    roster: Roster,
    encoding: Encoding = None,
    as_csv: AsCsv = False,
    as_json: AsJson = False,
    server: Server = None,
    credential: Credential = None,
    data: Data = None,
) -> None:
    """Add a roster, whole or not at all, and print each entrant's claim code."""
    one_format(as_csv, as_json)
    rows = read_roster(roster, encoding)
    entrants = [pb.Entrant(name=row.name, rating=row.rating, club=row.club, team=row.team) for row in rows]
    with opened(as_organiser(server, data, credential), which) as handle:
        try:
            added = _add(handle, entrants)
        except ApiError as error:
            if "index" not in error.metadata:
                raise
            line = rows[int(error.metadata["index"])].line
            raise PlainError(f"{roster}: Line {line}: {error} Nobody was added.") from None
    _print_codes(handle, added, as_csv, as_json)


def add(
    which: Which,
    name: Annotated[str | None, typer.Argument(help="The entrant's name.")] = None,
    club: Club = "",
    team: Team = "",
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
    with opened(as_organiser(server, data, credential), which) as handle:
        if name is not None:
            _print_codes(handle, _add(handle, [pb.Entrant(name=name, club=club, team=team)]), False, False)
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
    as_csv: AsCsv = False,
    as_json: AsJson = False,
    server: Server = None,
    credential: Credential = None,
    data: Data = None,
) -> None:
    """Print the claim codes that haven't been used."""
    one_format(as_csv, as_json)
    with opened(as_organiser(server, data, credential), which) as handle:
        _print_codes(handle, [each for each in handle.entrants(claim_codes=True) if each.claim_code], as_csv, as_json)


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
    entrant_id = handle.entrant(who).id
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
    elif entrant.status == pb.ENTRANT_STATUS_PRESENT:
        say(f"{'Your match has started' if entrant.match_id else 'When a round starts'}: tablestream play --resume")


def _print_codes(handle: TournamentHandle, entrants: Sequence[pb.Entrant], as_csv: bool, as_json: bool) -> None:
    header, rows = ("entrant", "name", "code"), [(each.id, each.name, each.claim_code) for each in entrants]
    if as_csv or as_json:
        print_rows(header, rows, api.ListEntrantsResponse(entrants=entrants), as_csv, as_json)
    elif not rows:
        say("Every place has been claimed.")
    else:
        print_table(header, rows)
        print(f"Each claims their place with: tablestream tournament enter {handle.id} --code CODE", file=sys.stderr)
