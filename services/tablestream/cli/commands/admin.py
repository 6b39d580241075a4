"""`tablestream admin`: an operator's commands."""

import asyncio
import json
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from google.protobuf.json_format import MessageToJson

from tablestream.api.v1 import personal_data_pb2, players_pb2, scoring_pb2
from tablestream.cli.commands.archive import archive, verify_archive
from tablestream.cli.commands.backup import backup, list_removals, restore
from tablestream.cli.connection import Credential, Server, connect
from tablestream.cli.options import is_utf8
from tablestream.cli.output import print_rows, say
from tablestream.cli.paging import items, pages
from tablestream.cli.spreadsheet import printable
from tablestream.client import Client
from tablestream.errors import PlainError
from tablestream.infra.telemetry.logs import configure_logging
from tablestream.rules.registry import load_title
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


def utf8(text: str | None) -> str | None:
    """Check an argument of a command."""
    if not is_utf8(text):
        raise typer.BadParameter("it isn't valid UTF-8.")
    return text


Data = Annotated[Path | None, typer.Option("--data", help="The data folder of a running `tablestream up`.")]
AccountId = Annotated[str, typer.Argument(metavar="ID", callback=utf8, help="The id of a player or another account.")]
PlayerId = Annotated[str, typer.Argument(metavar="ID", callback=utf8, help="The player's id.")]
Json = Annotated[bool, typer.Option("--json", help="Print `id`, `role`, `name` and `credential` as JSON.")]
TitleId = Annotated[str, typer.Argument(metavar="TITLE", callback=utf8, help="A competitive title's id.")]
Why = Annotated[str, typer.Option("--reason", callback=utf8, help="Why. Anybody may read it.")]

_RECOMPUTING_SECONDS = 3600


@app.command()
def issue(
    role: Annotated[Role, typer.Argument(case_sensitive=False, help="What the account may do.")],
    name: Annotated[str, typer.Argument(callback=utf8, help="What to call it.")],
    bot: Annotated[bool, typer.Option("--bot", help="Mark a player as a program.")] = False,
    as_json: Json = False,
    data: Data = None,
    server: Server = None,
    credential: Credential = None,
) -> None:
    """Make an account, and print its credential."""
    kind = players_pb2.AccountRole.Value(f"ACCOUNT_ROLE_{role.name}")
    request = players_pb2.IssueCredentialRequest(role=kind, display_name=name, bot_account=bot)
    with operator_client(data, server, credential) as client:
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
    with operator_client(data, server, credential) as client:
        _print_credential(client.matchmaking.IssueCredential(request), as_json)


@app.command()
def revoke(account_id: AccountId, data: Data = None, server: Server = None, credential: Credential = None) -> None:
    """Void an account's credential and its tokens."""
    with operator_client(data, server, credential) as client:
        answer = client.matchmaking.RevokeCredential(players_pb2.RevokeCredentialRequest(account_id=account_id))
    print(f"Revoked the credential of {_describe(answer.account)}.")


@app.command()
def ban(account_id: AccountId, data: Data = None, server: Server = None, credential: Credential = None) -> None:
    """Refuse a player everywhere, end their streams, and take them off the leaderboards and the Hall of Fame."""
    with operator_client(data, server, credential) as client:
        answer = client.matchmaking.SetBan(players_pb2.SetBanRequest(account_id=account_id, banned=True))
    print(f"Banned {_describe(answer.account)}.")


@app.command()
def unban(account_id: AccountId, data: Data = None, server: Server = None, credential: Credential = None) -> None:
    """Lift a ban."""
    with operator_client(data, server, credential) as client:
        answer = client.matchmaking.SetBan(players_pb2.SetBanRequest(account_id=account_id, banned=False))
    print(f"Lifted the ban on {_describe(answer.account)}.")


@app.command()
def delete_player(player_id: PlayerId, data: Data = None, server: Server = None, credential: Credential = None) -> None:
    """Remove a player's names, chat and credentials, for good. Their id stays in matches and results."""
    with operator_client(data, server, credential) as client:
        client.matchmaking.DeletePlayer(personal_data_pb2.DeletePlayerRequest(player_id=player_id))
    print(f"Deleted the player {player_id}.")


@app.command()
def export_player(player_id: PlayerId, data: Data = None, server: Server = None, credential: Credential = None) -> None:
    """Print all that is kept about a player, as JSON."""
    whole = personal_data_pb2.ExportPlayerDataResponse()
    request = personal_data_pb2.ExportPlayerDataRequest(player_id=player_id)
    with operator_client(data, server, credential) as client:
        for page in pages(client.matchmaking.ExportPlayerData, request):
            whole.MergeFrom(page)
    whole.next_page_token = ""
    print(MessageToJson(whole))


@app.command()
def annul(
    player_id: PlayerId,
    reason: Why,
    title: Annotated[str, typer.Option(callback=utf8, help="Only in this title.", show_default=False)] = "",
    since: Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], help="Only from this day on, in UTC.")] = None,
    data: Data = None,
    server: Server = None,
    credential: Credential = None,
) -> None:
    """Annul a cheat's results, and work out everybody's ratings again without them."""
    request = scoring_pb2.AnnulResultsRequest(player_id=player_id, reason=reason, title=title)
    if since is not None:
        request.since_time.FromDatetime(since)
    with operator_client(data, server, credential) as client:
        totals = client.scoring.GetPlayerStatistics(scoring_pb2.GetPlayerStatisticsRequest(player_id=player_id))
        if not totals.titles:
            raise PlainError(f"No player with the id {player_id} has a result.")
        count = sum(len(page.results) for page in pages(client.scoring.AnnulResults, request))
        say(f"Annulled {count} result{'s' * (count != 1)} of {totals.display_name!r} ({player_id}).")
        # Whatever was annulled just now, so that running it again finishes a run that was cut short.
        for part in totals.titles:
            if title in ("", part.title) and not load_title(part.title).traits.cooperative:
                _recompute(client, part.title, reason)


@app.command()
def recompute_ratings(
    title: TitleId, reason: Why, data: Data = None, server: Server = None, credential: Credential = None
) -> None:
    """Work a title's ratings out again, from the results as they stand after their corrections."""
    with operator_client(data, server, credential) as client:
        _recompute(client, title, reason)


@app.command()
def repeated_wins(
    title: TitleId,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    data: Data = None,
    server: Server = None,
    credential: Credential = None,
) -> None:
    """List the players who keep beating the same opponent in rated matches, and may be being fed wins."""
    with operator_client(data, server, credential) as client:
        pairs = items(client.scoring.ListRepeatedWins, scoring_pb2.ListRepeatedWinsRequest(title=title), "pairs")
    if not (pairs or as_csv or as_json):
        print("Nobody is five wins ahead of any one opponent.")
        return
    header = ["winner", "winner id", "loser", "loser id", "wins", "losses", "loser's matches", "last met"]
    rows = [
        [
            *(each for who in (pair.winner, pair.loser) for each in (who.display_name, who.player_id)),
            *(pair.wins, pair.losses, pair.loser.rating.match_count, f"{pair.last_time.ToDatetime():%Y-%m-%d}"),
        ]
        for pair in pairs
    ]
    print_rows(header, rows, scoring_pb2.ListRepeatedWinsResponse(pairs=pairs, total_size=len(pairs)), as_csv, as_json)


@app.command()
def rebuild(data: Data = None) -> None:
    """Recreate every index and leaderboard from the streams. Needs TABLESTREAM_REDIS_URL or --data."""
    settings = operator_settings(data)
    configure_logging(settings)
    counts = asyncio.run(rebuild_indexes(settings))
    print(f"Rebuilt {', '.join(f'{name} ({count})' for name, count in counts.items())} and tournaments.")


@app.command()
def set_aside(
    retry: Annotated[str | None, typer.Option(metavar="ID", callback=utf8, help="Record this entry after all.")] = None,
    delete: Annotated[str | None, typer.Option(metavar="ID", callback=utf8, help="Drop this entry for good.")] = None,
    data: Data = None,
    server: Server = None,
    credential: Credential = None,
) -> None:
    """List the results that scoring couldn't record, or retry or delete one."""
    if retry is not None and delete is not None:
        raise PlainError("Give --retry or --delete, not both.")
    with operator_client(data, server, credential) as client:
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
app.command()(list_removals)
app.command()(archive)
app.command()(verify_archive)


def operator_client(data: Path | None, server: str | None, credential: str | None) -> Client:
    """Return a client with an operator's role."""
    if credential and data is None:
        return connect(server, credential)
    settings = operator_settings(data)
    # A server that is named, by flag or by folder, answers for every service.
    address = None if server is None and data is None else server or settings.address
    return connect(address).with_token(operator_token(settings))


def _recompute(client: Client, title: str, reason: str) -> None:
    request = scoring_pb2.RecomputeRatingsRequest(title=title, reason=reason)
    made = client.scoring.RecomputeRatings(request, timeout=_RECOMPUTING_SECONDS).recomputations
    count = sum(each.player_count for each in made)
    print(f"Worked out the ratings in {title} again: {count or 'none'} changed.")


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
