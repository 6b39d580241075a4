"""The organiser's commands while a tournament runs. Each stays on its record."""

import time
from collections.abc import Callable
from typing import Annotated

import typer

from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.api.v1 import tournaments_pb2 as api
from tablestream.api.v1.tournament_format_pb2 import STAGE_KIND_DUPLICATE
from tablestream.cli.connection import Credential, Server
from tablestream.cli.output import say
from tablestream.cli.paging import MAX_ITEMS
from tablestream.cli.tournament import formatting, parsing, zones
from tablestream.cli.tournament.lookup import Data, Reason, TournamentHandle, Which, Who, as_organiser, opened, own_name
from tablestream.cli.tournament.registration import act_on
from tablestream.cli.tournament.reports import print_round
from tablestream.errors import PlainError
from tablestream.rules.phrases import counted

Round = Annotated[int | None, typer.Option("--round", min=1, max=MAX_ITEMS, help="Default: the latest.")]
NextRound = Annotated[int | None, typer.Option("--round", min=1, max=MAX_ITEMS, help="Default: the next.")]

_WAIT_SECONDS = 60


def start(
    which: Which,
    round_number: NextRound = None,
    reason: Reason = "",
    server: Server = None,
    credential: Credential = None,
    data: Data = None,
) -> None:
    """Start the next round now, and show its tables."""
    with opened(as_organiser(server, data, credential), which) as handle:
        number = round_number or handle.tournament.round + 1
        handle.direct(reason, start_round={"round": number})
        _wait("The round has started, but isn't seated yet.", lambda: _seated(handle))
        print_round(handle.round(number), zones.of(handle.tournament))
        if absent := handle.tournament.entrant_count - handle.tournament.present_count:
            say(f"Not seated: {counted(absent, 'entrant')} who didn't claim a place or check in.")


def extend(
    which: Which,
    length: Annotated[str, typer.Argument(metavar="TIME", help="How much, as in 10m.")],
    table: Annotated[int | None, typer.Option(min=1, max=MAX_ITEMS, help="Only this table.")] = None,
    entrant: Annotated[str | None, typer.Option(help="Only this entrant's bank, and their table's limit.")] = None,
    reason: Reason = "",
    server: Server = None,
    credential: Credential = None,
    data: Data = None,
) -> None:
    """Add time to the round's limit and to the players' banks."""
    added = parsing.duration("the time", length)
    with opened(as_organiser(server, data, credential), which) as handle:
        entrant_id = handle.entrant(entrant).id if entrant else 0
        handle.direct(reason, extend={"duration": added, "table": table, "entrant_id": entrant_id})
        say(f"Added {formatting.duration(added)}.")


def replay(
    which: Which,
    table: Annotated[int | None, typer.Option(min=1, max=MAX_ITEMS, help="The table, in the latest round.")] = None,
    all_tables: Annotated[bool, typer.Option("--all", help="Every table. Teams get one new deal.")] = False,
    round_number: Round = None,
    reason: Reason = "",
    server: Server = None,
    credential: Credential = None,
    data: Data = None,
) -> None:
    """Have a table played again, with a new deal."""
    if (table is None) != all_tables:
        raise PlainError("Give either --table or --all.")
    with opened(as_organiser(server, data, credential), which) as handle:
        number = round_number or handle.tournament.round
        handle.direct(reason, replay={"round": number, "table": table, "all_tables": all_tables})
        _print_table(handle, number, table)


def correct(
    which: Which,
    table: Annotated[int, typer.Option(min=1, max=MAX_ITEMS, help="The table.")],
    round_number: Annotated[int, typer.Option("--round", min=1, max=MAX_ITEMS, help="The round.")],
    scores: Annotated[str | None, typer.Option(help="In seat order, as in 88,71,71,60. One for a team.")] = None,
    places: Annotated[
        str | None, typer.Option(help="In seat order, as in 1,2,2,4. Default: as they are, or by --scores.")
    ] = None,
    won: Annotated[bool | None, typer.Option("--won/--lost", help="Whether a team won its game.")] = None,
    pardon: Annotated[list[str] | None, typer.Option(metavar="ENTRANT", help="Lift this entrant's forfeit.")] = None,
    reason: Reason = "",
    server: Server = None,
    credential: Credential = None,
    data: Data = None,
) -> None:
    """Change a table's result, on top of earlier corrections. The standings follow; no round is seated again."""
    change = pb.OrganiserAct.Correct(round=round_number, table=table, won=won)
    for flag, typed, field in (("--scores", scores, change.scores), ("--places", places, change.places)):
        field.extend(map(int, parsing.numbers(flag, typed, whole=True) if typed is not None else ()))
    with opened(as_organiser(server, data, credential), which) as handle:
        before = _table(handle, round_number, table)
        seats = [seat.entrant_id for seat in before.seats]
        if len(change.scores) == 1 and handle.tournament.format.stages[0].kind == STAGE_KIND_DUPLICATE:
            change.scores[:] = [change.scores[0]] * len(seats)
        for entrant in map(handle.entrant, pardon or ()):
            if entrant.id not in seats:
                raise PlainError(f"{entrant.name!r} didn't sit at table {table} in round {round_number}.")
            change.pardoned_seats.append(seats.index(entrant.id))
        handle.direct(reason, correct=change)
        _wait(
            "The correction is on record, but scoring hasn't taken it yet.",
            lambda: _table(handle, round_number, table).revision != before.revision,
        )
        _print_table(handle, round_number, table)


def no_show(
    which: Which, who: Who, reason: Reason = "", server: Server = None, credential: Credential = None, data: Data = None
) -> None:
    """Have an absent entrant forfeit this round. An AI takes the seat."""
    with opened(as_organiser(server, data, credential), which) as handle:
        act_on(handle, "no_show", who, reason)
        say("They forfeit this round, and are seated again once they check in.")


def penalise(
    which: Which,
    who: Who,
    points: Annotated[float, typer.Argument(min=0, help="How many points.")],
    give_back: Annotated[bool, typer.Option("--give-back", help="Return earlier penalty points instead.")] = False,
    reason: Reason = "",
    server: Server = None,
    credential: Credential = None,
    data: Data = None,
) -> None:
    """Take points off an entrant, or in duplicate off their team."""
    with opened(as_organiser(server, data, credential), which) as handle:
        penalty = {"entrant_id": handle.entrant(who).id, "points": -points if give_back else points}
        entrant = handle.act(reason, penalise=penalty).entrant
    say(f"Penalty points of {own_name(entrant)} (#{entrant.id}): {entrant.penalty_points:g}.")


def disqualify(
    which: Which, who: Who, reason: Reason = "", server: Server = None, credential: Credential = None, data: Data = None
) -> None:
    """Take an entrant out of the tournament and its standings."""
    with opened(as_organiser(server, data, credential), which) as handle:
        act_on(handle, "disqualify", who, reason)


def reinstate(
    which: Which, who: Who, reason: Reason = "", server: Server = None, credential: Credential = None, data: Data = None
) -> None:
    """Take back a disqualification or a withdrawal."""
    with opened(as_organiser(server, data, credential), which) as handle:
        act_on(handle, "reinstate", who, reason)


def _tournament_command(kind: str, help_text: str) -> Callable[..., None]:
    """Return the command for a kind of `OrganiserAct` that has no details."""

    def command(
        which: Which, reason: Reason = "", server: Server = None, credential: Credential = None, data: Data = None
    ) -> None:
        with opened(as_organiser(server, data, credential), which) as handle:
            say(formatting.headline(handle.direct(reason, **{kind: {}})))

    command.__name__, command.__doc__ = kind, help_text
    return command


pause = _tournament_command("pause", "Stop every clock, and hold back the next round.")
resume = _tournament_command("resume", "End a pause.")
finish = _tournament_command("finish", "End the tournament between rounds, with the standings as they are.")
cancel = _tournament_command("cancel", "Call the tournament off for good, and abort its matches.")


def _seated(handle: TournamentHandle) -> bool:
    tournament = handle.client.tournaments.GetTournament(api.GetTournamentRequest(tournament_id=handle.id)).tournament
    return tournament.status != pb.TOURNAMENT_STATUS_SEATING


def _table(handle: TournamentHandle, round_number: int, number: int) -> pb.TournamentTable:
    tables = handle.round(round_number).tables
    if number > len(tables):
        raise PlainError(f"Round {round_number} has tables 1 to {len(tables)}, not {number}.")
    return tables[number - 1]


def _print_table(handle: TournamentHandle, round_number: int, number: int | None) -> None:
    played = handle.round(round_number)
    tables = [table for table in played.tables if number in (None, table.number)]
    print_round(
        api.GetRoundResponse(round=played.round, stage=played.stage, tables=tables), zones.of(handle.tournament)
    )


def _wait(otherwise: str, done: Callable[[], bool]) -> None:
    deadline = time.monotonic() + _WAIT_SECONDS
    while not done():
        if time.monotonic() > deadline:
            raise PlainError(f"{otherwise} The server keeps trying; `tablestream tournament tables` shows it.")
        time.sleep(0.1)
