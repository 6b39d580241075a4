"""Finds a series and its members by what people call them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Any

import typer

from tablestream.api.v1 import series_pb2 as pb
from tablestream.cli.output import warn
from tablestream.cli.paging import items, pages
from tablestream.client import Client
from tablestream.errors import PlainError
from tablestream.infra.look_alikes import look_alike_key
from tablestream.tournaments.domain.names import name_key, split_number

Which = Annotated[str, typer.Argument(metavar="SERIES", help="The series' id, or its name.")]
Who = Annotated[str, typer.Argument(metavar="MEMBER", help="The member's name, or number as in #7.")]


@dataclass(frozen=True)
class SeriesHandle:
    """Makes the calls about one series. `series` is as it was when it was looked up."""

    client: Client
    series: pb.Series

    @property
    def id(self) -> str:
        return self.series.id

    def members(self, *, claim_codes: bool = False) -> list[pb.SeriesMember]:
        request = pb.ListSeriesMembersRequest(series_id=self.id, claim_codes=claim_codes)
        return items(self.client.series.ListSeriesMembers, request, "members")

    def member(self, who: str) -> pb.SeriesMember:
        """Return the one member with this name or number. A name stands for all who look like it."""
        everybody, typed = self.members(), who.strip()[:200]
        found = [each for each in everybody if typed == f"#{each.id}" or split_number(typed)[1] == each.id] or [
            each
            for each in everybody
            if name_key(typed) == name_key(own_name(each)) or look_alike_key(typed) == look_alike_key(own_name(each))
        ]
        if not found:
            raise PlainError(f"No member is called {who[:64]!r}. `tablestream series members` lists them.")
        if len(found) > 1:
            raise PlainError(f"{who!r} could be {' or '.join(f'#{each.id}' for each in found[:5])}. Give one of those.")
        return found[0]

    def season(self, number: int) -> pb.GetSeasonResponse:
        """Return a season with its whole table. 0 is the present one."""
        request = pb.GetSeasonRequest(series_id=self.id, season=number)
        found = pages(self.client.series.GetSeason, request)
        whole: pb.GetSeasonResponse = next(found)
        request.season = whole.season
        whole.standings.extend([line for page in found for line in page.standings])
        whole.next_page_token = ""
        return whole

    def direct(self, **act: Any) -> pb.DirectSeriesResponse:
        """Do the act that the keyword names, and print its warnings."""
        response = self.client.series.DirectSeries(pb.DirectSeriesRequest(series_id=self.id, **act))
        warn(response.warnings)
        return response


def own_name(member: pb.SeriesMember) -> str:
    """Return a member's name without the number that the server adds to look-alikes."""
    name, number = split_number(member.name)
    return name if number == member.id else member.name


@contextmanager
def opened(client: Client, which: str) -> Iterator[SeriesHandle]:
    """Find a series, and close the client afterwards."""
    with client:
        request = pb.GetSeriesRequest(series_id=_id_of(client, which.strip()))
        yield SeriesHandle(client, client.series.GetSeries(request).series)


def _id_of(client: Client, which: str) -> str:
    if which.startswith("series_") and which.isascii():
        return which
    for active_only in (True, False):
        listed: list[pb.Series] = items(
            client.series.ListSeries, pb.ListSeriesRequest(active_only=active_only), "series"
        )
        found = [each.id for each in listed if name_key(each.name) == name_key(which)]
        if len(found) > 1:
            raise PlainError(f"Several series are called {which!r}. Give an id from `tablestream series list`.")
        if found:
            return found[0]
    raise PlainError(f"No series is called {which[:100]!r}. `tablestream series list` shows them.")
