"""The organiser's commands about who is in: approvals, new codes, pairs kept apart, and co-organisers."""

import re
from typing import Annotated

import typer

from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.cli.connection import Credential, Server
from tablestream.cli.options import AsCsv, AsJson, check_text
from tablestream.cli.output import one_format, print_rows, say
from tablestream.cli.tournament.claim_links import CodeSheet, Web, web_address
from tablestream.cli.tournament.lookup import (
    Data,
    Reason,
    TournamentHandle,
    Which,
    Who,
    as_organiser,
    as_reader,
    opened,
    own_name,
)
from tablestream.cli.tournament.registration import act_on, act_on_id
from tablestream.errors import PlainError
from tablestream.tournaments.domain.names import name_key

Several = Annotated[list[str] | None, typer.Argument(metavar="[ENTRANT]...", help="Names, or numbers.")]

_ACCOUNT_ID = re.compile(r"[ap]_[0-9a-f]+")


def approve(
    which: Which,
    who: Several = None,
    everybody: Annotated[bool, typer.Option("--all", help="All who are waiting.")] = False,
    reason: Reason = "",
    server: Server = None,
    credential: Credential = None,
    data: Data = None,
) -> None:
    """Let in entrants who wait for approval, or whom you rejected."""
    if bool(who) == everybody:
        raise PlainError("Give either names or --all. `tablestream tournament entrants` shows who is pending.")
    with opened(as_organiser(server, data, credential), which) as handle:
        chosen = [handle.entrant(each) for each in who or ()]
        chosen = chosen or [each for each in handle.entrants() if each.status == pb.ENTRANT_STATUS_PENDING]
        for entrant in chosen:
            act_on_id(handle, "approve", entrant.id, reason)
        if not chosen:
            say("Nobody is waiting.")


def reject(
    which: Which, who: Who, reason: Reason = "", server: Server = None, credential: Credential = None, data: Data = None
) -> None:
    """Turn down an entrant who waits for approval."""
    with opened(as_organiser(server, data, credential), which) as handle:
        act_on(handle, "reject", who, reason)


def new_code(
    which: Which,
    who: Who,
    web: Web = None,
    reason: Reason = "",
    as_csv: AsCsv = False,
    as_json: AsJson = False,
    server: Server = None,
    credential: Credential = None,
    data: Data = None,
) -> None:
    """Give a place a new claim code, as for a lost device. Whoever uses it takes the place over."""
    one_format(as_csv, as_json)
    sheet = CodeSheet(web_address(web, server, data), as_csv=as_csv, as_json=as_json)
    with opened(as_organiser(server, data, credential), which) as handle:
        sheet.put(handle.id, [handle.act(reason, reissue_code={"entrant_id": handle.entrant(who).id}).entrant])


def keep_apart(
    which: Which,
    who: Several = None,
    lift: Annotated[bool, typer.Option("--lift", help="Let them meet again.")] = False,
    reason: Reason = "",
    server: Server = None,
    credential: Credential = None,
    data: Data = None,
) -> None:
    """Seat two entrants at different tables from the next round on. With no names, list the pairs."""
    if len(who or ()) != 2 and (who or lift):
        raise PlainError("Name two entrants.")
    with opened(as_organiser(server, data, credential), which) as handle:
        if who:
            pair = [handle.entrant(each) for each in who]
            handle.direct(reason, keep_apart={"entrant_ids": [each.id for each in pair], "lifted": lift})
            say(f"{_pair(*pair)} {'may meet again' if lift else 'are kept apart'}.")
            return
        everybody = {each.id: each for each in handle.entrants(claim_codes=True)}
    pairs = [(a, everybody[b]) for a in everybody.values() for b in a.kept_apart_ids if a.id < b and b in everybody]
    for line in [_pair(*pair) for pair in pairs] or ["Nobody is kept apart."]:
        say(line)


def organisers(
    which: Which,
    add: Annotated[
        str | None, typer.Option(metavar="ACCOUNT", help="Add a co-organiser: an account's id, or an entrant's name.")
    ] = None,
    remove: Annotated[str | None, typer.Option(metavar="ACCOUNT", help="Remove one, by id or name.")] = None,
    reason: Reason = "",
    as_csv: AsCsv = False,
    as_json: AsJson = False,
    server: Server = None,
    credential: Credential = None,
    data: Data = None,
) -> None:
    """List who may direct a tournament, or add or remove a co-organiser."""
    one_format(as_csv, as_json)
    check_text(add=add, remove=remove)
    if add is not None and remove is not None:
        raise PlainError("Give --add or --remove, not both.")
    reading = add is None and remove is None
    with opened(as_reader(server, data) if reading else as_organiser(server, data, credential), which) as handle:
        tournament = handle.tournament
        if add is not None:
            tournament = handle.direct(reason, add_organiser={"account_id": _account(handle, add.strip())})
        if remove is not None:
            tournament = handle.direct(reason, remove_organiser={"account_id": _organiser(tournament, remove.strip())})
    rows = [(each.id, each.name, "co-organiser" if at else "creator") for at, each in enumerate(tournament.organisers)]
    print_rows(("id", "name", "role"), rows, pb.Tournament(organisers=tournament.organisers), as_csv, as_json)


def _pair(one: pb.Entrant, other: pb.Entrant) -> str:
    return " and ".join(f"{own_name(each)} (#{each.id})" for each in (one, other))


def _account(handle: TournamentHandle, typed: str) -> str:
    # An id is never looked for among names, or an entrant could call themselves by it.
    if _ACCOUNT_ID.fullmatch(typed):
        return typed
    if not (entrant := handle.entrant(typed)).player_id:
        raise PlainError(f"No player has claimed the place of {entrant.name!r}.")
    return entrant.player_id


def _organiser(tournament: pb.Tournament, typed: str) -> str:
    found = [each.id for each in tournament.organisers if each.id == typed]
    found = found or [each.id for each in tournament.organisers if name_key(each.name) == name_key(typed)]
    if len(found) != 1:
        problem = "Several organisers are" if found else "No organiser is"
        raise PlainError(f"{problem} called {typed[:64]!r}. `tablestream tournament organisers` lists their ids.")
    return found[0]
