"""`tablestream admin`: an operator's commands."""

import asyncio
import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from tablestream.api.v1 import players_pb2, scoring_pb2
from tablestream.cli.commands.backup import backup, restore
from tablestream.cli.connection import Credential, Server, connect
from tablestream.cli.options import is_utf8
from tablestream.cli.paging import pages
from tablestream.cli.spreadsheet import printable
from tablestream.client import Client
from tablestream.errors import PlainError
from tablestream.infra.telemetry.logs import configure_logging
from tablestream.runtime.maintenance import rebuild_indexes
from tablestream.runtime.operator import operator_settings, operator_token

app = typer.Typer(
    help="Look after a server. These need TABLESTREAM_SIGNING_KEY, an operator's --credential, or the --data folder "
    "of a running `tablestream up`."
)


class Role(StrEnum):
    """The roles that an account can have."""

    APP = "app"
    ORGANISER = "organiser"
    OPERATOR = "operator"
    PLAYER = "player"


def _utf8(text: str | None) -> str | None:
    if not is_utf8(text):
        raise typer.BadParameter("it isn't valid UTF-8.")
    return text


Data = Annotated[Path | None, typer.Option("--data", help="The data folder of a running `tablestream up`.")]
AccountId = Annotated[str, typer.Argument(metavar="ID", callback=_utf8, help="The id of a player or another account.")]
Json = Annotated[bool, typer.Option("--json", help="Print `id`, `role`, `name` and `credential` as JSON.")]


@app.command()
def issue(
    role: Annotated[Role, typer.Argument(case_sensitive=False, help="What the account may do.")],
    name: Annotated[str, typer.Argument(callback=_utf8, help="What to call it.")],
    bot: Annotated[bool, typer.Option("--bot", help="Mark a player as a program.")] = False,
    as_json: Json = False,
    data: Data = None,
    server: Server = None,
    credential: Credential = None,
) -> None:
    """Make an account, and print its credential."""
    kind = players_pb2.AccountRole.Value(f"ACCOUNT_ROLE_{role.name}")
    request = players_pb2.IssueCredentialRequest(role=kind, display_name=name, bot_account=bot)
    with _operator(data, server, credential) as client:
        _print_credential(client.matchmaking.IssueCredential(request), as_json)


@app.command()
def reissue(
    account_id: AccountId,
    as_json: Json = False,
    data: Data = None,
    server: Server = None,
    credential: Credential = None,
) -> None:
    """Give an account a new credential, in place of one that is lost or revoked."""
    if not account_id:
        raise PlainError("Give the id of an account.")
    request = players_pb2.IssueCredentialRequest(account_id=account_id)
    with _operator(data, server, credential) as client:
        _print_credential(client.matchmaking.IssueCredential(request), as_json)


@app.command()
def revoke(account_id: AccountId, data: Data = None, server: Server = None, credential: Credential = None) -> None:
    """Void an account's credential and its tokens."""
    with _operator(data, server, credential) as client:
        answer = client.matchmaking.RevokeCredential(players_pb2.RevokeCredentialRequest(account_id=account_id))
    print(f"Revoked the credential of {_describe(answer.account)}.")


@app.command()
def ban(account_id: AccountId, data: Data = None, server: Server = None, credential: Credential = None) -> None:
    """Refuse a player everywhere, and end their streams."""
    with _operator(data, server, credential) as client:
        answer = client.matchmaking.SetBan(players_pb2.SetBanRequest(account_id=account_id, banned=True))
    print(f"Banned {_describe(answer.account)}.")


@app.command()
def unban(account_id: AccountId, data: Data = None, server: Server = None, credential: Credential = None) -> None:
    """Lift a ban."""
    with _operator(data, server, credential) as client:
        answer = client.matchmaking.SetBan(players_pb2.SetBanRequest(account_id=account_id, banned=False))
    print(f"Lifted the ban on {_describe(answer.account)}.")


@app.command()
def rebuild(data: Data = None) -> None:
    """Recreate every index and leaderboard from the streams. Needs TABLESTREAM_REDIS_URL or --data."""
    settings = operator_settings(data)
    configure_logging(settings)
    counts = asyncio.run(rebuild_indexes(settings))
    print(f"Rebuilt {', '.join(f'{name} ({count})' for name, count in counts.items())} and tournaments.")


@app.command()
def set_aside(
    retry: Annotated[
        str | None, typer.Option(metavar="ID", callback=_utf8, help="Record this entry after all.")
    ] = None,
    delete: Annotated[str | None, typer.Option(metavar="ID", callback=_utf8, help="Drop this entry for good.")] = None,
    data: Data = None,
    server: Server = None,
    credential: Credential = None,
) -> None:
    """List the results that scoring couldn't record, or retry or delete one."""
    if retry is not None and delete is not None:
        raise PlainError("Give --retry or --delete, not both.")
    with _operator(data, server, credential) as client:
        if retry is not None:
            answer = client.scoring.RetrySetAsideEntry(scoring_pb2.RetrySetAsideEntryRequest(id=retry))
            print(f"Recorded the result of match {answer.match_id}.")
        elif delete is not None:
            client.scoring.DeleteSetAsideEntry(scoring_pb2.DeleteSetAsideEntryRequest(id=delete))
            print(f"Deleted entry {delete}.")
        else:
            _print_set_aside(client)


app.command()(backup)
app.command()(restore)


def _operator(data: Path | None, server: str | None, credential: str | None) -> Client:
    if credential and data is None:
        return connect(server, credential)
    settings = operator_settings(data)
    # A server that is named, by flag or by folder, answers for every service.
    address = None if server is None and data is None else server or settings.address
    return connect(address).with_token(operator_token(settings))


def _print_set_aside(client: Client) -> None:
    for page in pages(client.scoring.ListSetAsideEntries, scoring_pb2.ListSetAsideEntriesRequest()):
        for entry in page.entries:
            print(f"{entry.id}  {entry.create_time.ToDatetime():%Y-%m-%d %H:%M} UTC  {printable(entry.problem)}")
    if not page.total_size:
        print("Nothing is set aside.")


def _role(account: players_pb2.Account) -> str:
    return players_pb2.AccountRole.Name(account.role).removeprefix("ACCOUNT_ROLE_").lower()


def _describe(account: players_pb2.Account) -> str:
    return f"the {_role(account)} {account.display_name!r} ({account.id})"


def _print_credential(issued: players_pb2.IssueCredentialResponse, as_json: bool) -> None:
    account = issued.account
    if as_json:
        fields = {"id": account.id, "role": _role(account), "name": account.display_name}
        print(json.dumps({**fields, "credential": issued.credential}))
    else:
        print(f"This is the credential of {_describe(account)}. It can't be shown again.\n{issued.credential}")
