"""`tablestream tournament plan`: heats for a roster, with no server."""

import json
import secrets
from collections.abc import Sequence
from typing import Annotated

import typer

from tablestream.cli.options import AsCsv, AsJson, check_text
from tablestream.cli.output import one_format, say
from tablestream.cli.spreadsheet import print_csv, printable
from tablestream.cli.tournament import parsing
from tablestream.errors import PlainError
from tablestream.rules.phrases import counted
from tablestream.tournaments.domain.formats import MAX_ROUNDS
from tablestream.tournaments.domain.names import name_key
from tablestream.tournaments.domain.pairing import pairing_generator
from tablestream.tournaments.seating.heats import plan_heats
from tablestream.tournaments.seating.history import History, Seating
from tablestream.tournaments.seating.sizes import table_sizes

MAX_TABLE_SIZE = 12
MAX_SEATS = 200_000


def plan(
    roster: parsing.Roster,
    table_size: Annotated[int, typer.Option(min=2, max=MAX_TABLE_SIZE, help="The preferred size of a table.")] = 4,
    rounds: Annotated[int, typer.Option(min=1, max=MAX_ROUNDS, help="How many rounds.")] = 3,
    seed: Annotated[str | None, typer.Option(help="Any text. The same seed and roster give the same plan.")] = None,
    min_table_size: Annotated[int, typer.Option(min=2, help="Give byes rather than seat a smaller table.")] = 2,
    clubs_apart: Annotated[
        bool, typer.Option("--clubs-apart", help="Keep club-mates apart, even where others must then meet again.")
    ] = False,
    name_column: parsing.NameColumn = None,
    rating_column: parsing.DetailColumn = None,
    club_column: parsing.DetailColumn = None,
    team_column: parsing.DetailColumn = None,
    sheet: parsing.Sheet = "",
    header_line: parsing.HeaderLine = None,
    encoding: parsing.Encoding = None,
    as_csv: AsCsv = False,
    as_json: AsJson = False,
) -> None:
    """Plan heats in which people meet again as seldom as possible, as a sheet to print."""
    one_format(as_csv, as_json)
    check_text(seed=seed)
    if min_table_size > table_size:
        raise PlainError(f"--min-table-size can't be more than --table-size, which is {table_size}.")
    chosen = parsing.choice(encoding, sheet, header_line, name_column, rating_column, club_column, team_column)
    rows = dict(enumerate(parsing.read_roster(roster, chosen).rows, 1))
    if not (sizes := table_sizes(len(rows), table_size, min_table_size)):
        raise PlainError(f"{roster} has {counted(len(rows), 'entrant')}, and a table needs {min_table_size}.")
    if len(rows) * rounds > MAX_SEATS:
        raise PlainError(f"A plan may have {MAX_SEATS} seats in all. Ask for {MAX_SEATS // len(rows)} rounds at most.")
    seed = seed or secrets.token_hex(4)
    clubs = {person: name_key(row.club) for person, row in rows.items() if row.club}
    heats = plan_heats(list(rows), sizes, rounds, pairing_generator(seed, 1), None, clubs, clubs_apart)
    tables = [[[rows[person].name for person in table] for table in heat.tables] for heat in heats]
    byes = [[rows[person].name for person in heat.byes] for heat in heats]
    if as_json:
        print(json.dumps({"rounds": tables} | ({"byes": byes} if any(byes) else {})))
    elif as_csv:
        seats = [
            (number, at or None, seat if at else None, name)
            for number, heat in enumerate(tables, 1)
            for at, table in [*enumerate(heat, 1), (0, byes[number - 1])]
            for seat, name in enumerate(table, 1)
        ]
        print_csv(("round", "table", "seat", "name"), seats)
    else:
        _print_sheet(tables, byes)
        say(f"{counted(len(rows), 'entrant')}, seed {printable(seed)}. {_quality(heats, clubs)}")


def _print_sheet(rounds: Sequence[Sequence[Sequence[str]]], byes: Sequence[Sequence[str]]) -> None:
    for number, tables in enumerate(rounds, 1):
        say(f"Round {number}")
        for at, table in enumerate(tables, 1):
            seats = "   ".join(f"{seat}. {who}" for seat, who in enumerate(table, 1))
            say(f"  Table {at:<{len(str(len(tables)))}}  {seats}")
        if byes[number - 1]:
            say("  Bye: " + "; ".join(byes[number - 1]))
        say("")


def _quality(heats: Sequence[Seating], clubs: dict[int, str]) -> str:
    history = History(heats)
    repeats = history.repeats()
    words = f"{counted(repeats, 'meeting')} between people who have met before." if repeats else "Nobody meets twice."
    if clubs:
        met = sum(n for a, club in clubs.items() for b, n in history.met[a].items() if clubs.get(b) == club) // 2
        words += f" {counted(met, 'meeting')} between club-mates." if met else " No club-mates meet."
    return words
