"""Reaches a server, and finds a tournament and its entrants by what people call them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.api.v1 import tournaments_pb2 as api
from tablestream.cli.connection import connect
from tablestream.cli.options import check_text
from tablestream.cli.output import warn
from tablestream.cli.paging import items, pages
from tablestream.client import Client
from tablestream.errors import PlainError
from tablestream.infra.look_alikes import look_alike_key
from tablestream.runtime.operator import operator_settings, operator_token
from tablestream.tournaments.domain.names import name_key, split_number

Which = Annotated[str, typer.Argument(metavar="TOURNAMENT", help="The tournament's id, or its name.")]
Who = Annotated[str, typer.Argument(metavar="ENTRANT", help="The entrant's name, or number.")]
Data = Annotated[
    Path | None,
    typer.Option("--data", metavar="DIR", help="Use the stack that `tablestream up` runs here, as its operator."),
]
Reason = Annotated[str, typer.Option("--reason", help="Why. It goes on the public record.")]


@dataclass(frozen=True)
class TournamentHandle:
    """Makes the calls about one tournament. `tournament` is as it was when it was looked up."""

    client: Client
    tournament: pb.Tournament

    @property
    def id(self) -> str:
        return self.tournament.id

    def entrants(self, *, claim_codes: bool = False) -> list[pb.Entrant]:
        request = api.ListEntrantsRequest(tournament_id=self.id, claim_codes=claim_codes)
        return items(self.client.tournaments.ListEntrants, request, "entrants")

    def entrant(self, who: str) -> pb.Entrant:
        """Return the one entrant with this name or number. `#7` is always a number, and so is `Ana (#7)`.

        A name with no number stands for all who look like it, since the organiser can't see which one they have typed.
        """
        everybody, (name, number) = self.entrants(), split_number(who.strip())
        candidates = [each for each in everybody if each.id == number]
        if not candidates:
            candidates, name = everybody, who
        key, looks = name_key(name), look_alike_key(name)
        found = [each for each in everybody if who.strip() == f"#{each.id}"] or [
            each
            for each in candidates
            if key in (str(each.id), name_key(own_name(each))) or looks == look_alike_key(own_name(each))
        ]
        if not found:
            raise PlainError(f"No entrant is called {who[:64]!r}. `tablestream tournament entrants` lists them.")
        if len(found) > 1:
            raise PlainError(f"{who!r} could be {' or '.join(f'#{each.id}' for each in found[:5])}. Give one of those.")
        return found[0]

    def round(self, number: int) -> api.GetRoundResponse:
        """Return a round with all its tables. 0 is the latest."""
        request, whole = api.GetRoundRequest(tournament_id=self.id, round=number), api.GetRoundResponse()
        for page in pages(self.client.tournaments.GetRound, request):
            request.round = page.round
            whole.MergeFrom(page)
        whole.next_page_token = ""
        return whole

    def act(self, reason: str, **kind: Any) -> api.DirectTournamentResponse:
        """Do an `OrganiserAct`, whose kind is the keyword, and print the server's warnings."""
        check_text(reason=reason)
        request = api.DirectTournamentRequest(tournament_id=self.id, act=pb.OrganiserAct(reason=reason, **kind))
        response = self.client.tournaments.DirectTournament(request)
        warn(response.warnings)
        return response

    def direct(self, reason: str, **kind: Any) -> pb.Tournament:
        """Do an act, and return the tournament after it."""
        return self.act(reason, **kind).tournament


def own_name(entrant: pb.Entrant) -> str:
    """Return an entrant's name without the number that the server adds to look-alikes."""
    name, number = split_number(entrant.name)
    return name if number == entrant.id else entrant.name


def as_reader(server: str | None, data: Path | None) -> Client:
    """Return an anonymous client."""
    return connect(_address(server, data))


def as_player(server: str | None, data: Path | None, credential: str | None, name: str | None) -> Client:
    """Return the client of a player, who is registered if need be."""
    # A name comes first, so that an organiser can also play from the shell that holds their credential.
    return connect(_address(server, data), None if name else credential, name, sign_in=True)


def as_organiser(server: str | None, data: Path | None, credential: str | None) -> Client:
    """Return the client of an organiser, or of a local stack's operator."""
    if credential:
        return connect(_address(server, data), credential)
    if data is None:
        raise PlainError(
            "This is for the organiser. Give an organiser's credential with --credential or in TABLESTREAM_CREDENTIAL, "
            "or, for a stack on this machine, its folder with --data."
        )
    return as_reader(server, data).with_token(operator_token(operator_settings(data)))


@contextmanager
def opened(client: Client, which: str) -> Iterator[TournamentHandle]:
    """Find a tournament, and close the client afterwards."""
    with client:
        yield TournamentHandle(client, _find(client, which.strip()))


def _address(server: str | None, data: Path | None) -> str | None:
    if server and data:
        raise PlainError("Give --server or --data, not both.")
    return operator_settings(data).address if data else server


def _find(client: Client, which: str) -> pb.Tournament:
    if which.startswith("tour_") and which.isascii():
        return client.tournaments.GetTournament(api.GetTournamentRequest(tournament_id=which)).tournament
    for active_only in (True, False):
        request = api.ListTournamentsRequest(active_only=active_only)
        listed: list[pb.Tournament] = items(client.tournaments.ListTournaments, request, "tournaments")
        found = [each for each in listed if name_key(each.name) == name_key(which)]
        if len(found) > 1:
            raise PlainError(
                f"Several tournaments are called {which!r}. Give an id from `tablestream tournament list`."
            )
        if found:
            return found[0]
    raise PlainError(f"No tournament is called {which[:100]!r}. `tablestream tournament list` shows them.")
