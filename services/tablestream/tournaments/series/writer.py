"""Makes a series' tournaments, and passes its changes on to them. Doing any of it again changes nothing."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.api.v1.players_pb2 import Account
from tablestream.api.v1.series_pb2 import SERIES_MEMBER_STATUS_REMOVED, Series
from tablestream.infra.errors import Refusal
from tablestream.infra.match_setup import known_title
from tablestream.infra.ports import Players
from tablestream.infra.redis.store import Store
from tablestream.tournaments.domain import acts, creation, entry, views
from tablestream.tournaments.domain.change import Change
from tablestream.tournaments.series.domain import openings
from tablestream.tournaments.series.domain.state import Member, Opening, SeriesState
from tablestream.tournaments.series.naming import named_organisers
from tablestream.tournaments.storage import lists
from tablestream.tournaments.storage.log import TournamentLogs

_RECENT = 5
"""How many of the latest events hear of changes among the members. Of a league's seasons, only one is unfinished."""
_DIRECTED = 100
"""How many of the latest tournaments get a new co-organiser. A removal reaches all."""


class TournamentWriter:
    """Carries out what a series' log has decided."""

    def __init__(self, store: Store, logs: TournamentLogs, players: Players, max_entrants: int) -> None:
        self._store = store
        self._logs = logs
        self._players = players
        self._max_entrants = max_entrants

    async def settle(self, state: SeriesState) -> int:
        """Bring the tournaments up to date with the series. Return the version that they reached, or 0 if they were."""
        version, unmade, made = state.version, state.unmade, list(state.openings)
        members, accounts = [state.members[each] for each in state.changed_members], list(state.changed_organisers)
        if not (unmade or members or accounts):
            return 0
        organisers = await named_organisers(self._players, state.plan)
        for opening in unmade:
            await self._make(state, opening, organisers)
        holders: dict[int, list[str]] = {member.id: [] for member in members}
        for player_id, member_id in state.by_player.items():
            holders.get(member_id, []).append(player_id)
        changed = [(replace(member), holders[member.id]) for member in members]
        for opening in made[-1 if state.is_league else -_RECENT :] if changed else ():
            for tournament_id in opening.tournament_ids:
                await self._update_members(state.plan, tournament_id, changed)
        for account_id in accounts:
            account = (await self._players.accounts([account_id])).get(account_id)
            ids = [each for opening in made for each in opening.tournament_ids]
            held = await lists.directed_by(self._store, account_id) if len(ids) > _DIRECTED else []
            for tournament_id in sorted(set(ids).intersection(held).union(ids[-_DIRECTED:])):
                await self._logs[tournament_id].change(partial(_update_organiser, state.plan, account_id, account))
        return version

    async def give_up(self, plan: Series, tournament_id: str) -> None:
        """End a tournament, if it has long waited for players."""

        def decide(change: Change) -> None:
            if act := openings.giving_up(views.summary(change.state), change.now):
                acts.direct(change, act, plan.id, name=plan.name)

        await self._logs[tournament_id].change(decide)

    async def _make(self, state: SeriesState, opening: Opening, organisers: Sequence[pb.Organiser]) -> None:
        title, (creator, *others) = known_title(opening.plan.template.title), organisers

        def create(number: int, change: Change) -> None:
            if not change.state.version:
                request = openings.tournament_request(state, opening, number, change.now)
                request.tournament.max_entrants = min(request.tournament.max_entrants, self._max_entrants)
                creation.create(
                    change,
                    request,
                    title,
                    opening.tournament_ids[number],
                    creator.id,
                    self._max_entrants,
                    organiser_name=creator.name,
                    series_id=state.plan.id,
                    co_organisers=others,
                )

        def seat(member_ids: Iterable[int], change: Change) -> None:
            field = [member for each in member_ids if (member := state.members.get(each)) and member.active]
            if change.state.status == pb.TOURNAMENT_STATUS_SIGN_UP:
                _enter(change, field)

        for number, field in enumerate(opening.opened.fields):
            log = self._logs[field.tournament_id]
            await log.change(partial(create, number), creating=True)
            await log.change(partial(seat, field.member_ids or list(state.members)))

    async def _update_members(
        self, plan: Series, tournament_id: str, changed: Sequence[tuple[Member, Sequence[str]]]
    ) -> None:
        """`changed` has members, each with all the players who have held their place."""
        tournament = await (log := self._logs[tournament_id]).read()
        takes_newcomers = tournament.status == pb.TOURNAMENT_STATUS_SIGN_UP and not plan.HasField("league")
        for member, holders in () if tournament.over else changed:
            if takes_newcomers or any(each in tournament.by_player for each in holders):
                await log.change(partial(_hand_over, member, holders))
                await log.change(partial(_follow, member, plan))


def _hand_over(member: Member, holders: Sequence[str], change: Change) -> None:
    """Give a member's place in a tournament to whoever has taken over their place in the series."""
    places = change.state.by_player
    former = next((places[each] for each in holders if each in places), None)
    if former is not None and member.player_id not in places:
        change.add(claimed={"entrant_id": former, "holder": member.holder})


def _follow(member: Member, plan: Series, change: Change) -> None:
    """Put a member into a tournament that hasn't started, or take them out."""
    state = change.state
    if state.status != pb.TOURNAMENT_STATUS_SIGN_UP:
        return
    if (own := state.entrants.get(state.by_player.get(member.player_id, 0))) is None:
        if member.active and not plan.HasField("league"):
            _enter(change, [member])
    elif not member.active:
        entry.withdraw(change, own)
        if member.out == SERIES_MEMBER_STATUS_REMOVED and own.id not in state.barred:
            act = pb.OrganiserAct(
                withdraw=pb.OrganiserAct.OnEntrant(entrant_id=own.id), reason="Removed from the series."
            )
            acts.put_on_record(change, act, plan.id, plan.name)
    elif own.out == pb.ENTRANT_STATUS_WITHDRAWN:
        with suppress(Refusal):  # The event has filled up meanwhile.
            entry.reinstate(change, own)


def _enter(change: Change, members: Sequence[Member]) -> None:
    places = [
        (pb.Entrant(name=each.name, rating=each.rating, club=each.club, team=each.team), each.holder)
        for each in members
    ]
    try:
        entry.seat_members(change, places)
    except Refusal:  # Others have filled the event, or a team. That must not hold up the series.
        del change.entry.events[:]


def _update_organiser(plan: Series, account_id: str, account: Account | None, change: Change) -> None:
    kind = "add_organiser" if any(each.id == account_id for each in plan.organisers) else "remove_organiser"
    with suppress(Refusal):  # The account has been banned or deleted, or the tournament has enough of its own.
        act = pb.OrganiserAct(**{kind: pb.OrganiserAct.OnAccount(account_id=account_id)})  # type: ignore[arg-type]
        acts.direct(change, act, plan.id, name=plan.name, operator=True, account=account)
