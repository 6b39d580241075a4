"""`tablestream moderate`: reports of chat, for operators and apps."""

from typing import Annotated

import typer

from tablestream.api.v1 import moderation_pb2 as api
from tablestream.cli.commands.admin import AccountId, Data, operator_client, utf8
from tablestream.cli.connection import Credential, Server
from tablestream.cli.output import print_json, say
from tablestream.cli.paging import items
from tablestream.cli.terminal.wording import display_names
from tablestream.client import ApiError, Client

app = typer.Typer(
    help="Answer for chat. These need TABLESTREAM_SIGNING_KEY, an operator's or an app's --credential, or the --data "
    "folder of a running `tablestream up`."
)

ReportId = Annotated[str, typer.Argument(metavar="REPORT", callback=utf8, help="A report's id.")]

_OUTCOMES = {api.REPORT_OUTCOME_UPHELD: "upheld", api.REPORT_OUTCOME_DISMISSED: "dismissed"}


@app.command()
def reports(
    resolved_too: Annotated[bool, typer.Option("--all", help="Also those that you have resolved.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print each report as a line of JSON.")] = False,
    data: Data = None,
    server: Server = None,
    credential: Credential = None,
) -> None:
    """List the open reports, oldest first."""
    with operator_client(data, server, credential) as client:
        found = items(client.moderation.ListReports, api.ListReportsRequest(open_only=not resolved_too), "reports")
        for report in reversed(found):
            print_json(report) if as_json else _describe(client, report)
    if not found and not as_json:
        print("There are no reports." if resolved_too else "There are no open reports.")


@app.command()
def uphold(
    report_id: ReportId,
    and_silence: Annotated[bool, typer.Option("--silence", help="Also silence the author.")] = False,
    data: Data = None,
    server: Server = None,
    credential: Credential = None,
) -> None:
    """Remove a reported message, and resolve the report."""
    with operator_client(data, server, credential) as client:
        report = client.moderation.GetReport(api.GetReportRequest(report_id=report_id)).report
        _remove(client, report)
        if and_silence:
            _set_silence(client, report.message.player_id, silenced=True)
        _resolve(client, report_id, api.REPORT_OUTCOME_UPHELD)


@app.command()
def dismiss(report_id: ReportId, data: Data = None, server: Server = None, credential: Credential = None) -> None:
    """Resolve a report, and leave its message."""
    with operator_client(data, server, credential) as client:
        _resolve(client, report_id, api.REPORT_OUTCOME_DISMISSED)


@app.command()
def silence(player_id: AccountId, data: Data = None, server: Server = None, credential: Credential = None) -> None:
    """Let a player play, but not chat."""
    with operator_client(data, server, credential) as client:
        _set_silence(client, player_id, silenced=True)


@app.command()
def unsilence(player_id: AccountId, data: Data = None, server: Server = None, credential: Credential = None) -> None:
    """Lift a silence."""
    with operator_client(data, server, credential) as client:
        _set_silence(client, player_id, silenced=False)


@app.command()
def silences(data: Data = None, server: Server = None, credential: Credential = None) -> None:
    """List the players whom you have silenced."""
    with operator_client(data, server, credential) as client:
        found = items(client.moderation.ListSilences, api.ListSilencesRequest(), "player_ids")
        for player_id in found:
            say(_named(client, player_id))
    if not found:
        print("Nobody is silenced.")


def _named(client: Client, player_id: str) -> str:
    name = display_names(client, [player_id]).get(player_id)
    return f"{name.text!r} ({player_id})" if name else player_id


def _describe(client: Client, report: api.Report) -> None:
    message = report.message
    say(f"{report.id}  {report.create_time.ToDatetime():%Y-%m-%d %H:%M} UTC  {report.title} {report.match_id}")
    say(f"  {_named(client, message.player_id)} said: {message.text or '(erased)'}")
    say(f"  {_named(client, report.reporter_id)} reports it{report.reason and ': '}{report.reason}")
    for each in report.resolutions:
        say(f"  {_OUTCOMES.get(each.outcome, 'resolved')} by {each.app_id or 'an operator'}")


def _remove(client: Client, report: api.Report) -> None:
    request = api.RemoveChatMessageRequest(title=report.title, match_id=report.match_id, message_id=report.message.id)
    try:
        client.moderation.RemoveChatMessage(request)
    except ApiError as error:
        if error.reason not in ("MESSAGE_NOT_FOUND", "NOT_YOUR_MESSAGE"):
            raise
        print(error)
    else:
        print("Removed the message.")


def _resolve(client: Client, report_id: str, outcome: api.ReportOutcome.ValueType) -> None:
    client.moderation.ResolveReport(api.ResolveReportRequest(report_id=report_id, outcome=outcome))
    print(f"The report {report_id} is {_OUTCOMES[outcome]}.")


def _set_silence(client: Client, player_id: str, *, silenced: bool) -> None:
    answer = client.moderation.SetSilence(api.SetSilenceRequest(player_id=player_id, silenced=silenced))
    if answer.silenced == silenced:
        say(f"{_named(client, player_id)} {'is silenced' if silenced else 'may chat again'}.")
    else:
        say(f"Your silence is lifted, but {_named(client, player_id)} has another, from their app or an operator.")
