"""The commands by which an organiser directs a series."""

from typing import Annotated

import typer

from tablestream.cli.connection import Credential, Server
from tablestream.cli.options import check_text
from tablestream.cli.output import say
from tablestream.cli.series import wording
from tablestream.cli.series.lookup import Which, Who, opened
from tablestream.cli.series.members import put_codes
from tablestream.cli.tournament import parsing, zones
from tablestream.cli.tournament.claim_links import Web, web_address
from tablestream.cli.tournament.lookup import Data, as_organiser
from tablestream.errors import PlainError

Account = Annotated[str, typer.Argument(metavar="ACCOUNT_ID", help="The id of an organiser or a player.")]


def start(
    which: Which,
    at: Annotated[str | None, typer.Option(help="When round 1 starts, in the series' time zone.")] = None,
    new_season: Annotated[bool, typer.Option("--new-season", help="The event begins a new season.")] = False,
    server: Server = None,
    credential: Credential = None,
    data: Data = None,
) -> None:
    """Make the next event or season now, beside the schedule."""
    with opened(as_organiser(server, data, credential), which) as handle:
        time = parsing.timestamp("--at", at, zones.named(handle.series.time_zone)) if at else None
        asked = {"number": handle.series.event_count + 1, "start_time": time, "new_season": new_season}
        series = handle.direct(start_next=asked).series
    made = f"season {series.season}" if series.HasField("league") else f"an event of season {series.season}"
    say(f"Opened {made}. Its tournaments: tablestream series events {series.id} --season {series.season}")
    waits = not series.template.roster_only or series.recurring.HasField("check_in_period")
    if waits and not at and not series.HasField("league"):
        say("It waits for `tablestream tournament start`.")


def edit_member(
    which: Which,
    who: Who,
    name: Annotated[str | None, typer.Option(help="Their new name.")] = None,
    club: Annotated[str | None, typer.Option(help="Their club. '' removes it.")] = None,
    team: Annotated[str | None, typer.Option(help="Their team. '' removes it.")] = None,
    rating: Annotated[float | None, typer.Option(help="Their rating.")] = None,
    no_rating: Annotated[bool, typer.Option("--no-rating", help="Remove their rating.")] = False,
    server: Server = None,
    credential: Credential = None,
    data: Data = None,
) -> None:
    """Change a member's details, for the tournaments that haven't been made."""
    check_text(name=name, club=club, team=team)
    if (name, club, team, rating, no_rating) == (None, None, None, None, False):
        raise PlainError("Give --name, --club, --team, --rating or --no-rating.")
    with opened(as_organiser(server, data, credential), which) as handle:
        details = {"name": name, "club": club, "team": team, "rating": rating, "clear_rating": no_rating}
        member = handle.direct(edit_member={"entrant_id": handle.member(who).id, **details}).member
        say(wording.standing(member, handle.series))


def reissue(
    which: Which, who: Who, web: Web = None, server: Server = None, credential: Credential = None, data: Data = None
) -> None:
    """Give a member a new claim code, as for a lost device. Whoever claims it takes the place over."""
    address = web_address(web, server, data)
    with opened(as_organiser(server, data, credential), which) as handle:
        put_codes(handle, [handle.direct(reissue_code_member_id=handle.member(who).id).member], address)


def remove(which: Which, who: Who, server: Server = None, credential: Credential = None, data: Data = None) -> None:
    """Take a member out of the tournaments that haven't started."""
    with opened(as_organiser(server, data, credential), which) as handle:
        say(wording.standing(handle.direct(remove_member_id=handle.member(who).id).member, handle.series))


def reinstate(which: Which, who: Who, server: Server = None, credential: Credential = None, data: Data = None) -> None:
    """Take back a member who was removed, or dropped for absence."""
    with opened(as_organiser(server, data, credential), which) as handle:
        say(wording.standing(handle.direct(reinstate_member_id=handle.member(who).id).member, handle.series))


def add_organiser(
    which: Which, account: Account, server: Server = None, credential: Credential = None, data: Data = None
) -> None:
    """Let an account direct the series and its tournaments."""
    check_text(account=account)
    with opened(as_organiser(server, data, credential), which) as handle:
        say(wording.organisers(handle.direct(add_organiser_id=account).series))


def remove_organiser(
    which: Which, account: Account, server: Server = None, credential: Credential = None, data: Data = None
) -> None:
    """Remove a co-organiser, or step down."""
    check_text(account=account)
    with opened(as_organiser(server, data, credential), which) as handle:
        say(wording.organisers(handle.direct(remove_organiser_id=account).series))


def end(which: Which, server: Server = None, credential: Credential = None, data: Data = None) -> None:
    """End the series for good. The tournaments that it has made go on."""
    with opened(as_organiser(server, data, credential), which) as handle:
        say(f"{handle.direct(end={}).series.name} has ended.")
