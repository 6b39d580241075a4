"""Who may invite whom, and which invitations a player is shown."""

from collections.abc import Collection, Iterable, Sequence

from tablestream.api.v1.match_pb2 import MatchSeat
from tablestream.api.v1.tables_pb2 import Table
from tablestream.infra.blocks import Blocks
from tablestream.infra.match_setup import seat_of
from tablestream.infra.redis.store import Store
from tablestream.matchmaking.accounts.players import Players
from tablestream.matchmaking.errors import MatchmakingReason
from tablestream.matchmaking.limits import cap
from tablestream.matchmaking.settings import MatchmakingSettings
from tablestream.matchmaking.storage import keys
from tablestream.matchmaking.storage.commit import Cap


class Invitations:
    """Keeps invitations from those who can't take them, and from those who have blocked the sender."""

    def __init__(self, store: Store, players: Players) -> None:
        self._blocks = Blocks(store)
        self._players = players

    async def invitees(self, player_ids: Sequence[str], inviter_ids: Collection[str]) -> list[MatchSeat]:
        """Return the seats of players to invite. One refusal covers the unknown, the banned and the blocked."""
        if not player_ids:
            return []
        players = await self._players.in_good_standing(player_ids)
        pairs = await self._blocks.between([*player_ids, *inviter_ids])
        for player_id in player_ids:
            if player_id not in players or any(frozenset((player_id, each)) in pairs for each in inviter_ids):
                raise MatchmakingReason.INVITATION_REFUSED(player_id=player_id)
        return [seat_of(players[player_id]) for player_id in player_ids]

    async def kept_apart(self, player_id: str, host_id: str) -> bool:
        """Return whether a block stands between a player and a table's host."""
        return bool(host_id and await self._blocks.between([player_id, host_id]))

    async def unblocked(self, player_id: str, tables: Sequence[Table]) -> list[Table]:
        """Leave out the invitations that were sent before a block."""
        blocked = await self.blocked_among(player_id, (table.host_id for table in tables))
        return [table for table in tables if table.host_id not in blocked]

    async def blocked_among(self, player_id: str, host_ids: Iterable[str]) -> set[str]:
        """Return those of the hosts who have blocked a player, or whom the player has blocked."""
        pairs = await self._blocks.between([player_id, *host_ids])
        return {other for pair in pairs if player_id in pair for other in pair - {player_id}}


def challenge_caps(
    settings: MatchmakingSettings, host_id: str, host_app_id: str, invitees: Iterable[MatchSeat]
) -> dict[keys.Index, Cap]:
    """Return the caps on a challenge. Strangers leave a player's own app, and its other users, half of the room."""
    reason, caps = MatchmakingReason.TOO_MANY_INVITATIONS, {}
    for invitee in invitees:
        in_all = settings.max_invitations * (2 if invitee.app_id and invitee.app_id == host_app_id else 1)
        from_host = settings.max_invitations if invitee.app_id == host_id else settings.max_invitations_from_one
        caps[keys.invited(invitee.player_id)] = cap(reason, in_all, "{} invitations already wait for that player.")
        caps[keys.invited(invitee.player_id, host_id)] = cap(
            reason, from_host, "{} of this host's invitations already wait for that player. Withdraw one first."
        )
    return caps
