"""`tablestream watch`: follows a live match."""

from typing import Annotated

import typer

from tablestream.api.v1.tables_pb2 import TABLE_STATE_STARTED
from tablestream.cli.connection import Credential, Name, Server, connect
from tablestream.cli.terminal.leaving import quiet_interruptions
from tablestream.cli.terminal.live import Sitting
from tablestream.cli.terminal.seating import find_match, list_tables


def watch(
    match: Annotated[str | None, typer.Argument(help="The match's id. Without it, the public ones are listed.")] = None,
    server: Server = None,
    credential: Credential = None,
    name: Name = None,
) -> None:
    """Follow a match that is being played."""
    with quiet_interruptions(), connect(server, credential, name, sign_in=match is not None) as client:
        if match is None:
            list_tables(client, None, TABLE_STATE_STARTED)
        else:
            Sitting(client, find_match(client, match), playing=False).run()
