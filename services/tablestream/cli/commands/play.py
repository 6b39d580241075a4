"""`tablestream play`: puts a person in a match."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from tablestream.ai.levels import LEVELS
from tablestream.api.v1.queue_pb2 import CreateTicketRequest
from tablestream.api.v1.tables_pb2 import TABLE_STATE_OPEN
from tablestream.cli.connection import Credential, Name, Server, connect, default_name
from tablestream.cli.local_stack import local_stack
from tablestream.cli.options import check_text, in_panel, parse_options
from tablestream.cli.terminal import seating
from tablestream.cli.terminal.leaving import quiet_interruptions
from tablestream.cli.terminal.live import Sitting
from tablestream.cli.terminal.screen import DIM, Screen
from tablestream.cli.terminal.table_request import TableFlags
from tablestream.client import Client, Match
from tablestream.engine.exports.files import write_export
from tablestream.errors import PlainError
from tablestream.infra.config.settings import PeerSettings, load
from tablestream.rules.registry import load_title

_MAX_SECONDS = 30 * 86_400
_MAX_NUMBER = 1_000_000

_new = partial(in_panel, "A new table")
_other = partial(in_panel, "Other ways to a match")


def play(
    title: Annotated[str | None, typer.Argument(help="The id of the game.")] = None,
    bots: Annotated[int | None, _new("How many seats an AI takes.", min=0, metavar="N")] = None,
    players: Annotated[int | None, _new("All seats. Others can join the free ones.", min=1, metavar="N")] = None,
    level: Annotated[
        str | None, _new(f"The AI level ({', '.join(LEVELS)}); or one for each AI seat, with commas.")
    ] = None,
    option: Annotated[list[str] | None, _new("One of the title's options.", metavar="NAME=VALUE")] = None,
    seed: Annotated[str | None, _new("Any text, which fixes every shuffle and roll.")] = None,
    clock: Annotated[float | None, _new("Seconds a turn. Default: no clock.", min=0.1, max=_MAX_SECONDS)] = None,
    bank: Annotated[float | None, _new("Each seat's reserve of seconds.", min=0, max=_MAX_SECONDS)] = None,
    pace: Annotated[float | None, _new("Seconds before each AI move.", min=0, max=60)] = None,
    undo: Annotated[bool | None, _new("Default: allowed if you are the only person.", "--undo/--no-undo")] = None,
    private: Annotated[bool, _new("Let others join only by a code.", "--private")] = False,
    fork: Annotated[str | None, _new("Start from a position of a finished match.", metavar="FILE|MATCH")] = None,
    at: Annotated[int | None, _new("The version to fork at.", min=1, max=_MAX_NUMBER, metavar="VERSION")] = None,
    keep_seed: Annotated[bool, _new("The fork keeps all that was still unseen.", "--keep-seed")] = False,
    tables: Annotated[bool, _other("List the open tables, and stop.", "--tables")] = False,
    join: Annotated[str | None, _other("Sit down at a table.", metavar="TABLE|CODE")] = None,
    queue: Annotated[bool, _other("Wait for others; --players and --option apply.", "--queue")] = False,
    rated: Annotated[bool, _other("Queue for a rated match. Otherwise AI seats may fill it.", "--rated")] = False,
    clock_class: Annotated[str | None, _other("The clock to queue for.", metavar="CLASS")] = None,
    resume: Annotated[bool, _other("Go back to your running match.", "--resume")] = False,
    match: Annotated[str | None, _other("Go to this match of yours.", metavar="ID")] = None,
    seat: Annotated[int | None, typer.Option(min=0, max=99, help="The seat to take, counted from 0.")] = None,
    export: Annotated[Path | None, typer.Option(metavar="DIR", help="Save the finished match in this folder.")] = None,
    server: Server = None,
    credential: Credential = None,
    name: Name = None,
) -> None:
    """Play in the terminal. Against AI seats alone, with no server named, it runs a server of its own meanwhile."""
    check_text(level=level, seed=seed, join=join, clock_class=clock_class, name=name)
    options = parse_options(option)
    flags = TableFlags(
        title, bots, players, level, options, seat, seed, clock, bank, pace, undo, private, fork, at, keep_seed
    )
    for_new = _given(bots=bots, level=level, seed=seed, clock=clock, bank=bank, pace=pace, undo=undo)
    for_new += _given(private=private or None, fork=fork, at=at, keep_seed=keep_seed or None)
    if not queue:
        for_new += _given(players=players, option=options or None)
    ways = _given(tables=tables or None, join=join, queue=queue or None, resume=match or resume or None)
    if clash := [*ways[1:], *(for_new if ways else ())]:
        raise PlainError(f"{ways[0]} doesn't go with {clash[0]}.")
    if (rated or clock_class) and not queue:
        raise PlainError("--rated and --clock-class need --queue.")
    if title is not None:
        load_title(title)
    elif queue:
        raise PlainError("Name the title to queue for.")
    request = None if ways or (fork and not seating.is_file(fork)) else flags.request(None)
    named = server is not None or "address" in load(PeerSettings).model_fields_set
    own_server = request is not None and request.bot_count == request.seat_count - 1 and not named
    where = "" if server is None else f" --server {shlex.quote(server)}"

    with (
        quiet_interruptions(),
        _on_own_server(name) if own_server else connect(server, credential, name, sign_in=not tables) as client,
    ):
        if tables:
            seating.list_tables(client, title, TABLE_STATE_OPEN)
            return
        if join is not None:
            found = seating.join_table(client, join, title, seat, where)
        elif queue:
            ticket = CreateTicketRequest(title=title or "", options=options, rated=rated, allow_bots=not rated)
            ticket.clock_class = clock_class or ""
            ticket.seat_counts.extend([load_title(ticket.title).traits.setup(players).seats] if players else [])
            found, seat = seating.queue_up(client, ticket), None
        elif ways:
            found = seating.find_match(client, match, title) if match else seating.resume(client, title)
        else:
            found = seating.open_table(client, request or flags.request(client), seat, where)
        who = f" --name {shlex.quote(name)}" if name else ""
        _sit(client, client.match(found.title.id, found.id, seat=seat), export, None if own_server else where + who)


def _given(**flags: object) -> list[str]:
    return [f"--{flag.replace('_', '-')}" for flag, value in flags.items() if value is not None]


@contextmanager
def _on_own_server(name: str | None) -> Iterator[Client]:
    Screen().say("Starting a server for this match.", DIM)
    with local_stack() as stack, Client(stack.address) as client:
        client.register(name or default_name())
        yield client


def _sit(client: Client, match: Match, export: Path | None, way_back: str | None) -> None:
    """`way_back` holds the flags that reach the match again, or is None if it ends with this command."""
    sitting, screen = Sitting(client, match, lasting=way_back is not None), Screen()
    if not sitting.has_seat:
        raise PlainError(f"You have no seat in match {match.id}; check --name, or use `tablestream watch`.")
    try:
        sitting.run()
    finally:
        if way_back is not None and not sitting.over:
            screen.say("The match goes on. To come back:")
            screen.show([f"  tablestream play --match {match.id}{way_back}"])
    if sitting.over and export is not None:
        screen.say(f"Saved as {write_export(match.export(), export)}")
