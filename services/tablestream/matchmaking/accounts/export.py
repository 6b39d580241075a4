"""Gathers what is kept about a player, a page at a time."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TypeAlias

from tablestream.api.store.v1.matchmaking_pb2 import AccountEvent
from tablestream.api.v1 import scoring_pb2
from tablestream.api.v1.personal_data_pb2 import AccountChange, ExportPlayerDataResponse
from tablestream.infra.errors import invalid
from tablestream.infra.eventlog.paging import check_page_size, cursor_in, token_for
from tablestream.infra.platform import Platform
from tablestream.infra.ports import PersonalData
from tablestream.matchmaking.accounts.account import ACCOUNT, as_player
from tablestream.matchmaking.accounts.devices import Devices
from tablestream.matchmaking.storage.journal import Journal
from tablestream.matchmaking.storage.kind import as_timestamp

Section: TypeAlias = Callable[[ExportPlayerDataResponse, str, str, int], Awaitable[str]]
"""Given a page, a player, a cursor and a size, adds more of one list. Returns the next cursor, or "" at the end."""

_SCORING = scoring_pb2.DESCRIPTOR.services_by_name["ScoringService"]
_FIELD_OF_TYPE = {
    field.message_type.name: field.name for field in ExportPlayerDataResponse.DESCRIPTOR.fields if field.message_type
}


def _change(event: AccountEvent) -> AccountChange | None:
    match event.WhichOneof("kind"):
        case "renamed":
            change = AccountChange(display_name=event.renamed)
        case "credential_set":
            change = AccountChange(has_credential=bool(event.credential_set.hash))
        case "tokens_revoked":
            change = AccountChange(tokens_revoked=True)
        case "ban_set":
            change = AccountChange(banned=event.ban_set)
        case "name_lock_set":
            change = AccountChange(name_locked=event.name_lock_set)
        case _:
            return None
    change.time.FromMicroseconds(event.stamp.time)
    return change


class Export:
    """A page goes on from section to section until one has more than fits, so most players' data is one page."""

    def __init__(
        self, platform: Platform, devices: Devices, sections: Sequence[Section], neighbours: Sequence[PersonalData]
    ) -> None:
        self._accounts = Journal(platform.store, ACCOUNT)
        self._peers = platform.peers
        self._max_page_size = platform.settings.max_page_size
        self._devices = devices
        self._neighbours = neighbours
        self._sections = [self._account, *sections, self._neighbours_data, self._results]

    async def page(self, player_id: str, token: str, size: int) -> ExportPlayerDataResponse:
        """Return the page that a token asks for."""
        size = check_page_size(size or self._max_page_size, self._max_page_size)
        scope, page = f"export {player_id}", ExportPlayerDataResponse()
        first, _, cursor = (cursor_in(token, scope) or "0").partition(" ")
        if first not in map(str, range(len(self._sections))) or (first == "0" and cursor and not cursor.isdigit()):
            raise invalid("page_token", "must be the `next_page_token` of the same list")
        for number in range(int(first), len(self._sections)):
            if cursor := await self._sections[number](page, player_id, cursor, size):
                page.next_page_token = token_for(f"{number} {cursor}", scope)
                break
        return page

    async def _account(self, page: ExportPlayerDataResponse, player_id: str, cursor: str, size: int) -> str:
        after = int(cursor[:9] or 0)
        if not after and (account := await self._accounts.get(player_id)) is not None:
            page.player.CopyFrom(as_player(account))
            page.create_time.FromMicroseconds(account.stamp.created)
            page.device_expire_times.extend(map(as_timestamp, await self._devices.expiries(player_id)))
        events = await self._accounts.events(player_id, after, size)
        page.changes.extend(filter(None, map(_change, events)))
        return str(after + size) if len(events) == size else ""

    async def _neighbours_data(self, page: ExportPlayerDataResponse, player_id: str, _cursor: str, _size: int) -> str:
        for neighbour in self._neighbours:
            data = await neighbour.export(player_id)
            getattr(page, _FIELD_OF_TYPE[data.DESCRIPTOR.name]).CopyFrom(data)
        return ""

    async def _results(self, page: ExportPlayerDataResponse, player_id: str, cursor: str, size: int) -> str:
        if not cursor:
            asked, kind = (
                scoring_pb2.GetPlayerStatisticsRequest(player_id=player_id),
                scoring_pb2.GetPlayerStatisticsResponse,
            )
            page.statistics.extend(
                (await self._peers.call("scoring", _SCORING, "GetPlayerStatistics", asked, kind)).titles
            )
        request = scoring_pb2.ListResultsRequest(player_id=player_id, page_size=size, page_token=cursor)
        found = await self._peers.call("scoring", _SCORING, "ListResults", request, scoring_pb2.ListResultsResponse)
        page.results.extend(found.results)
        return found.next_page_token
