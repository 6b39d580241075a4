"""The options by which a command names a server and a player, and the client that follows from them."""

import getpass
import os
import re
import sys
from typing import Annotated

import typer
from grpc import StatusCode

from tablestream.cli.options import check_text
from tablestream.cli.saved_players import SavedPlayer
from tablestream.client import ApiError, Client
from tablestream.client.core import SCHEMES
from tablestream.errors import PlainError
from tablestream.infra.config.settings import DEFAULT_PORT, PeerSettings, load

Server = Annotated[
    str | None,
    typer.Option(
        "--server",
        metavar="HOST:PORT",
        help=f"The server; tls://HOST:PORT for TLS. Default: TABLESTREAM_ADDRESS, then 127.0.0.1:{DEFAULT_PORT}.",
    ),
]
Credential = Annotated[
    str | None,
    typer.Option("--credential", envvar="TABLESTREAM_CREDENTIAL", help="The lasting credential to sign in with."),
]
Name = Annotated[
    str | None,
    typer.Option("--name", help="Be the player of this name, who is registered the first time and then remembered."),
]

_ADDRESS = re.compile(r"(?:(?P<scheme>[a-z]+)://)?(?P<host>[\w.-]+|\[[0-9a-f:.]+\])(?::(?P<port>\d{1,5}))?/?", re.ASCII)


def parse_server(server: str) -> tuple[str, bool]:
    """Return `host:port`, and whether to use TLS."""
    found = _ADDRESS.fullmatch(server.strip().lower())
    if found is None or (found["scheme"] or "http") not in SCHEMES or not 0 < int(found["port"] or 1) < 65536:
        raise PlainError(f"Write the server as HOST:PORT, or tls://HOST:PORT for TLS, not {server[:60]!r}.")
    tls = SCHEMES[found["scheme"] or "http"]
    return f"{found['host']}:{int(found['port'] or (443 if tls else DEFAULT_PORT))}", tls


def connect(
    server: str | None = None, credential: str | None = None, name: str | None = None, *, sign_in: bool = False
) -> Client:
    """Return a client, to be used in a `with` block.

    It signs in with the `credential` if there is one. Otherwise, with a `name` or `sign_in`, it is the player who is
    remembered for this server, or a newly registered one. Otherwise it is anonymous.
    """
    settings = load(PeerSettings)
    address, tls = parse_server(settings.address if server is None else server)
    check_text(credential=credential, name=name)
    client = Client(address, tls=tls, service_addresses=settings.service_addresses if server is None else None)
    try:
        if credential and credential.strip():
            client = client.with_credential(credential.strip())
            client.token()
        elif name or sign_in:
            client = _remembered(client, f"tls://{address}" if tls else address, name or "")
    except BaseException:
        client.close()
        raise
    return client


def default_name() -> str:
    """Return what to call a player who gave no name."""
    try:
        return getpass.getuser()[:40]
    except (KeyError, OSError):
        return f"Player {os.getuid()}"


def _remembered(client: Client, server: str, name: str) -> Client:
    saved, default = SavedPlayer(server, name), SavedPlayer(server, "")
    forgotten = saved.read()
    if forgotten:
        known = client.with_credential(forgotten)
        try:
            known.token()
        except ApiError as error:
            if error.code is not StatusCode.UNAUTHENTICATED:
                raise
        else:
            return known
        # Another server may have had this address for a while, so the old credential is kept.
        aside = saved.set_aside()
        print(f"{server} doesn't know the saved player (now in {aside}), so a new one is registered.", file=sys.stderr)
    client.register(name or default_name())
    saved.write(client.credential)
    if name and default.read() in (None, forgotten):
        default.write(client.credential)
    return client
