"""`tablestream replay`: steps through a finished match."""

from pathlib import Path
from typing import Annotated, Any

import typer

from tablestream.cli.connection import Credential, Name, Server, connect
from tablestream.cli.terminal.leaving import quiet_interruptions
from tablestream.cli.terminal.recording import Recording
from tablestream.cli.terminal.seating import find_match, is_file
from tablestream.cli.terminal.wording import display_names, seat_names
from tablestream.engine.exports.files import read_export
from tablestream.errors import PlainError


def replay(
    source: Annotated[str, typer.Argument(metavar="FILE|MATCH", help="An export file, or a match on the server.")],
    at: Annotated[int, typer.Option(min=1, metavar="VERSION", help="Where to start.")] = 1,
    seat: Annotated[int | None, typer.Option(min=0, help="See only what this seat saw, with its hand.")] = None,
    whole: Annotated[bool, typer.Option("--all", help="Print the whole log and the last board, and stop.")] = False,
    server: Server = None,
    credential: Credential = None,
    name: Name = None,
) -> None:
    """Step through a finished match. A file needs no server."""
    export: Any
    with quiet_interruptions():
        if is_file(source):
            (title, export), known = read_export(Path(source)), {}
        else:
            with connect(server, credential, name, sign_in=True) as client:
                match = find_match(client, source)
                title, export = match.title, match.export()
                known = display_names(client, [held.player_id for held in export.match.seats])
        try:
            recording = Recording(title, export, seat_names(export.match, known), seat)
            if whole:
                recording.print_whole()
            else:
                recording.step_through(at)
        except (ArithmeticError, AssertionError, AttributeError, LookupError, TypeError, ValueError) as error:
            # The rules take events on trust, so one that was edited can fail in any way.
            if isinstance(error, PlainError):
                raise
            raise PlainError(f"The events of {source} don't fit together; `tablestream verify` says where.") from None
