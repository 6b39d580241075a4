"""A series' state, built by applying its log, and the change that a command makes to it."""

from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple

from tablestream.api.store.v1.series_pb2 import SeriesEntry
from tablestream.api.store.v1.series_pb2 import SeriesEvent as Event
from tablestream.api.v1 import series_pb2 as pb
from tablestream.api.v1.match_pb2 import MatchSeat
from tablestream.infra.errors import CommonReason, check_format
from tablestream.infra.eventlog.idempotency import Receipt
from tablestream.tournaments.domain.errors import TournamentReason
from tablestream.tournaments.domain.state import Request
from tablestream.tournaments.series.domain.errors import SeriesReason

FORMAT_VERSION = 1
MAX_ENTRIES = 100_000

IN = pb.SERIES_MEMBER_STATUS_UNSPECIFIED


@dataclass(slots=True)
class Member:
    """A place that lasts from one tournament to the next."""

    id: int
    name: str = ""
    rating: float | None = None
    club: str = ""
    team: str = ""
    holder: MatchSeat | None = None
    claim_code: str = ""
    used_code: str = ""
    out: pb.SeriesMemberStatus.ValueType = IN
    has_left: bool = False
    """Their own last word was to leave, whatever an organiser has done since."""
    merged_ids: tuple[int, ...] = ()
    """The places that they had before they claimed this one."""
    division: int = 0
    changes: int = 0
    """How often they have acted, or been acted on, since the latest opening."""

    @property
    def player_id(self) -> str:
        return self.holder.player_id if self.holder else ""

    @property
    def active(self) -> bool:
        return not self.out and self.holder is not None

    @property
    def status(self) -> pb.SeriesMemberStatus.ValueType:
        return self.out or (pb.SERIES_MEMBER_STATUS_ACTIVE if self.holder else pb.SERIES_MEMBER_STATUS_UNCLAIMED)


class Opening(NamedTuple):
    """An event of a recurring series, or a season of a league."""

    number: int
    version: int
    plan: pb.Series
    opened: Event.Opened

    @property
    def tournament_ids(self) -> list[str]:
        return [field.tournament_id for field in self.opened.fields]


@dataclass(slots=True)
class Season:
    """A season's openings, and the plan by which it is scored. Edits reach only the latest season's."""

    plan: pb.Series
    openings: list[Opening]


class SeriesState:
    """All that is known of one series. At version 0 it doesn't exist yet."""

    def __init__(self) -> None:
        self.version = 0
        self.plan = pb.Series()
        self.members: dict[int, Member] = {}
        self.last_member_id = 0
        self.by_player: dict[str, int] = {}
        """With those whose place somebody has since taken over, since past tournaments name them."""
        self.openings: list[Opening] = []
        self.seasons: list[Season] = []
        self.scheduled_until = 0
        """The schedule's next start is the first after this time."""
        self.requests: dict[bytes, Request] = {}
        self.stepped_down: set[str] = set()
        self.acts: list[pb.SeriesAct] = []
        self.settled = 0
        """The version up to which the tournaments have been told of everything."""
        self.changed_members: dict[int, int] = {}
        self.changed_organisers: dict[str, int] = {}
        """Those whom the tournaments have yet to be told of, each with the version of their last change."""
        self._time = 0

    @property
    def is_league(self) -> bool:
        return self.plan.HasField("league")

    @property
    def member_count(self) -> int:
        return sum(not member.out for member in self.members.values())

    @property
    def unmade(self) -> list[Opening]:
        """The openings whose tournaments may not exist yet."""
        return [opening for opening in self.openings if opening.version > self.settled]

    def member(self, member_id: int) -> Member:
        if member_id not in self.members:
            raise SeriesReason.MEMBER_NOT_FOUND(f"There is no member {member_id} in this series.")
        return self.members[member_id]

    def held_by(self, player_id: str) -> Member | None:
        """Return the place that a player holds now."""
        member = self.ever_held_by(player_id)
        return member if member and member.player_id == player_id else None

    def ever_held_by(self, player_id: str) -> Member | None:
        """Return the place that a player holds, or last held."""
        return self.members.get(self.by_player.get(player_id, 0))

    def apply(self, entry: SeriesEntry) -> None:
        """Fold in the log's next entry."""
        check_format("This series", entry.format_version, FORMAT_VERSION)
        self._time, first = entry.time, self.last_member_id + 1
        self.version += 1
        for event in entry.events:
            if (kind := event.WhichOneof("kind")) is None:
                raise CommonReason.FORMAT_TOO_NEW("This series is from a newer Tablestream. Upgrade to open it.")
            getattr(self, f"_{kind}")(getattr(event, kind))
        if entry.request_key:
            self.requests[entry.request_key] = Request(entry.request_hash, range(first, self.last_member_id + 1))

    def _planned(self, plan: pb.Series) -> None:
        if not self.plan.id or (plan.schedule, plan.time_zone) != (self.plan.schedule, self.plan.time_zone):
            self.scheduled_until = max(self.scheduled_until, self._time)
        changed = {each.id for each in plan.organisers} ^ {each.id for each in self.plan.organisers}
        if self.openings:
            self.changed_organisers |= dict.fromkeys(changed, self.version)
            self.seasons[-1].plan = plan
        self.plan = plan

    def _joined(self, event: Event.Joined) -> None:
        rating = event.rating if event.HasField("rating") else None
        member = Member(event.member_id, event.name, rating, event.club, event.team, claim_code=event.claim_code)
        self.members[member.id], self.last_member_id = member, member.id
        if event.HasField("holder"):
            self._hand_over(member, event.holder)

    def _member_edited(self, event: Event.Joined) -> None:
        member = self.members[event.member_id]
        member.name, member.club, member.team = event.name, event.club, event.team
        member.rating = event.rating if event.HasField("rating") else None

    def _claimed(self, event: Event.Claimed) -> None:
        member = self.members[event.member_id]
        # They joined before they found their code. The roster's place goes on from where that one stands.
        if (other := self.held_by(event.holder.player_id)) and other is not member:
            member.division = member.division or other.division
            member.merged_ids += (other.id, *other.merged_ids)
            self.by_player |= {player: member.id for player, held in self.by_player.items() if held == other.id}
            self.changed_members.pop(self.members.pop(other.id).id, None)
        member.used_code, member.claim_code, member.has_left = member.claim_code, "", False
        self._hand_over(member, event.holder)

    def _status_changed(self, event: Event.StatusChanged) -> None:
        (member := self.members[event.member_id]).out = event.out
        if event.out != pb.SERIES_MEMBER_STATUS_REMOVED:
            member.has_left = event.out == pb.SERIES_MEMBER_STATUS_LEFT
        self._touch(member)

    def _code_issued(self, event: Event.CodeIssued) -> None:
        self.members[event.member_id].claim_code = event.claim_code

    def _opened(self, event: Event.Opened) -> None:
        if event.season > len(self.seasons):
            self.seasons.append(Season(self.plan, []))
        self.openings.append(Opening(len(self.openings) + 1, self.version, self.plan, event))
        self.seasons[-1].openings.append(self.openings[-1])
        if event.scheduled or self.is_league:
            self.scheduled_until = max(self.scheduled_until, event.start_time)
        divisions = {each: number for number, field in enumerate(event.fields, 1) for each in field.member_ids}
        for member in self.members.values():
            member.division, member.changes = divisions.get(member.id, 0), 0

    def _skipped_until(self, time: int) -> None:
        self.scheduled_until = time

    def _stepped_down(self, account_id: str) -> None:
        self.stepped_down.add(account_id)

    def _acted(self, act: pb.SeriesAct) -> None:
        self.acts.append(act)

    def _settled(self, version: int) -> None:
        self.settled = max(self.settled, version)
        self.changed_members = {key: at for key, at in self.changed_members.items() if at > version}
        self.changed_organisers = {key: at for key, at in self.changed_organisers.items() if at > version}

    def _hand_over(self, member: Member, holder: MatchSeat) -> None:
        member.holder, self.by_player[holder.player_id] = holder, member.id
        self._touch(member)

    def _touch(self, member: Member) -> None:
        member.changes += 1
        if self.openings:
            self.changed_members[member.id] = self.version


class SeriesChange:
    """The log entry that one command is building. A decision reads `state`, which stays as it is, and adds events."""

    def __init__(self, state: SeriesState, now: int, chance: Random) -> None:
        self.state = state
        self.now = now
        self.chance = chance
        self.entry = SeriesEntry(format_version=FORMAT_VERSION, time=now)

    def add(self, **kind: Any) -> Event:
        """Add an event, given as the field of `SeriesEvent` that it is."""
        return self.entry.events.add(**kind)

    def put_on_record(self, act: pb.SeriesAct, organiser_id: str) -> None:
        """Record who made this change, unless it changes nothing."""
        if self.entry.events:
            recorded = self.add(acted=act).acted
            recorded.organiser.id = organiser_id
            recorded.time.FromMilliseconds(self.now)

    def repeats(self, receipt: Receipt) -> bool:
        """Return whether this request has been carried out. If not, it is noted with this change."""
        if receipt.key:
            self.entry.request_key, self.entry.request_hash = receipt.key, receipt.content
        earlier = self.state.requests.get(receipt.key)
        return receipt.repeats(None if earlier is None else earlier.hash or receipt.content)

    def refuse_if_closed(self) -> None:
        """Refuse what makes sense only while the series goes on, and its log has room."""
        if self.state.plan.ended:
            raise SeriesReason.SERIES_ENDED()
        if self.state.version >= MAX_ENTRIES:
            raise TournamentReason.TOO_MANY_CHANGES(f"A series takes {MAX_ENTRIES} changes.", limit=MAX_ENTRIES)
