"""What a change to a table means to the app that made it, and to the apps whose users are at it."""

from collections.abc import Iterator
from typing import Any

from tablestream.api.store.v1.matchmaking_pb2 import StoredTable
from tablestream.api.v1 import tables_pb2 as api
from tablestream.api.v1.app_events_pb2 import AppEvent
from tablestream.infra.app_events import EventType

_WITHOUT_MATCH = (api.TABLE_STATE_CLOSED, api.TABLE_STATE_EXPIRED, api.TABLE_STATE_FAILED)


def table_events(before: StoredTable, after: StoredTable) -> Iterator[AppEvent]:
    """Yield the events that tell of a change."""
    maker = after.plan.match.app_id
    apps = {before.host_id: before.plan.host_app_id, after.host_id: after.plan.host_app_id, maker: maker}
    apps |= {seat.holder.player_id: seat.holder.app_id for seat in (*before.seats, *after.seats)}

    def told(account_id: str, kind: EventType, **fields: Any) -> list[AppEvent]:
        if not (account_id and apps[account_id]):
            return []
        fields |= {"app_id": apps[account_id], "player_id": "" if account_id == maker else account_id}
        return [AppEvent(type=kind, title=after.plan.match.title, table_id=after.stamp.id, **fields)]

    was, now = _invited(before), _invited(after)
    for invitee, seats in now.items():
        if invitee not in was:
            yield from told(invitee, EventType.INVITATION_RECEIVED, seats=seats, invitation=_invitation(after, invitee))
    for invitee, seats in was.items():
        if invitee not in now:
            kind, invitation = _outcome(after, invitee), _invitation(after, invitee)
            if kind is EventType.INVITATION_WITHDRAWN:
                yield from told(invitee, kind, seats=seats, invitation=invitation)
            else:
                yield from told(after.host_id, kind, invitation=invitation)
    if after.state in _WITHOUT_MATCH and after.state != before.state:
        present = dict.fromkeys([before.host_id, *(s.holder.player_id for s in before.seats if not s.reserved)])
        if maker not in map(apps.get, present):
            present[maker] = None
        for account_id in present:
            yield from told(account_id, EventType.TABLE_ENDED, table_state=after.state)


def _invited(table: StoredTable) -> dict[str, list[int]]:
    seats: dict[str, list[int]] = {}
    for number, seat in enumerate(table.seats):
        if seat.reserved and table.state == api.TABLE_STATE_OPEN:
            seats.setdefault(seat.holder.player_id, []).append(number)
    return seats


def _outcome(table: StoredTable, invitee: str) -> EventType:
    """Return what has become of an invitation that no longer waits."""
    if own := [seat for seat in table.seats if seat.holder.player_id == invitee]:
        return EventType.INVITATION_WITHDRAWN if own[0].reserved else EventType.INVITATION_ACCEPTED
    by_host = invitee in table.barred or table.match_id
    return EventType.INVITATION_WITHDRAWN if by_host else EventType.INVITATION_DECLINED


def _invitation(table: StoredTable, invitee: str) -> AppEvent.Invitation:
    invitation = AppEvent.Invitation(
        inviter_id=table.host_id, invitee_id=invitee, rematch_of_table_id=table.plan.rematch_of
    )
    if invitee in _invited(table):
        invitation.expire_time.FromMicroseconds(table.stamp.due)
    return invitation
