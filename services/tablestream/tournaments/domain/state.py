"""A tournament's state, built by applying its log. Only applying changes it, and it decides nothing."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from google.protobuf.message import Message

from tablestream.api.store.v1.tournaments_pb2 import TournamentEntry, TournamentErrand
from tablestream.api.store.v1.tournaments_pb2 import TournamentEvent as Event
from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.api.v1.match_pb2 import MatchSeat
from tablestream.api.v1.tournament_format_pb2 import TournamentFormat
from tablestream.infra.errors import CommonReason, check_format
from tablestream.tournaments.domain.competition import IN, Competition, Entrant, Round, Table
from tablestream.tournaments.domain.errors import TournamentReason
from tablestream.tournaments.domain.headcount import Headcount
from tablestream.tournaments.domain.names import name_key

FORMAT_VERSION = 1


class Request(NamedTuple):
    """A request that was carried out: its hash, and the entrants that it added."""

    hash: bytes
    added: range


@dataclass(frozen=True)
class Call:
    """A round that has started and has no tables yet, with the competition as it stood then."""

    stage: int
    competition: Competition


class LaunchTerms(NamedTuple):
    """What a match is started with, of all that can change later."""

    format: TournamentFormat
    seats: list[MatchSeat]


def copy_field(name: str, source: Message, target: Message) -> None:
    """Give one field of a message the value that it has in another, where it may be unset."""
    target.ClearField(name)
    given = {field.name: value for field, value in source.ListFields() if field.name == name}
    target.MergeFrom(type(source)(**given))


class State:
    """All that is known of one tournament. At version 0 it doesn't exist yet."""

    def __init__(self) -> None:
        self.version = 0
        self.setup = pb.Tournament()
        self.pairing_seed = ""
        self.competition = Competition(self.setup.format)
        self.call: Call | None = None
        self.paused_at: int | None = None
        self.made_up_until = 0
        """The end of the last outage by which time limits were moved."""
        self.over = pb.TOURNAMENT_STATUS_UNSPECIFIED
        self.acts: list[pb.OrganiserAct] = []
        self.act_counts: Counter[str] = Counter()
        """How many of each kind are on the record."""
        self.announcements: list[pb.OrganiserAct] = []
        self.pause_reason = ""
        self.organisers: dict[str, str] = {}
        """Their names by their ids, the creator first."""
        self.stepped_down: set[str] = set()
        self.organiser_calls: list[Event.OrganiserCalled] = []
        self.calls_of: dict[int, list[pb.OrganiserCall]] = {}
        self.open_calls: dict[int, pb.OrganiserCall] = {}
        """By entrant, oldest first."""
        self.errands: dict[int, tuple[TournamentErrand, int]] = {}
        """Those not yet done, in order, each with the time at which it was given."""
        self.errands_given = 0
        self.requests: dict[bytes, Request] = {}
        self.by_player: dict[str, int] = {}
        self.by_code: dict[str, int] = {}
        self.by_name: dict[str, int] = {}
        self.teams: dict[str, list[int]] = {}
        self.named_teams: dict[str, set[str]] = {}
        """By player: the keys of the teams' names that they were the first to give."""
        self.name_changes: list[int] = []
        """Entrants whose name or team has changed, in order, for an index to catch up with."""
        self.merged: dict[int, int] = {}
        """The entries that were dropped as duplicates, each with the one that was kept."""
        self.comings_and_goings: Counter[int] = Counter()
        self.barred: set[int] = set()
        """Entrants whom the tournament's series has withdrawn, and who can't take themselves back."""
        self.headcount = Headcount()
        self.tables_of: dict[int, list[int]] = {}
        """Each entrant's tables in the latest round that has tables."""
        self._matches: dict[str, tuple[int, int]] = {}
        self._seated: set[int] = set()
        self._launches: dict[int, LaunchTerms] = {}
        self._seat_holders: dict[tuple[int, str], MatchSeat | None] = {}
        self._members: dict[int, list[int]] = {}
        self._time = 0

    @property
    def entrants(self) -> dict[int, Entrant]:
        return self.competition.entrants

    @property
    def latest(self) -> Round | None:
        """The latest round that has tables."""
        return self.competition.rounds[-1] if self.competition.rounds else None

    @property
    def round_number(self) -> int:
        """The latest round to have started."""
        return len(self.competition.rounds) + (self.call is not None)

    @property
    def status(self) -> pb.TournamentStatus.ValueType:
        if self.over or self.call:
            return self.over or pb.TOURNAMENT_STATUS_SEATING
        if self.latest is None:
            return pb.TOURNAMENT_STATUS_SIGN_UP
        return pb.TOURNAMENT_STATUS_PLAYING if self.latest.end_time is None else pb.TOURNAMENT_STATUS_BETWEEN_ROUNDS

    @property
    def stages_begun(self) -> int:
        current = self.call or self.latest
        return current.stage + 1 if current else 0

    @property
    def announcement(self) -> pb.OrganiserAct | None:
        """The latest one that a deletion hasn't emptied."""
        return self.announcements[-1] if self.announcements else None

    def has_been_seated(self, entrant_id: int) -> bool:
        """Return whether a round has an entrant or the team that goes by their id, or may have once it is seated."""
        called = self.call.competition.entrants.get(entrant_id) if self.call else None
        return entrant_id in self._seated or bool(called and (called.present or self.competition.team_size))

    def holds_seat(self, entrant_id: int, match_id: str) -> bool:
        """Return whether an entrant's seat in a match is their present holder's, and not a former one's."""
        holder = self.entrants[entrant_id].holder
        return self._seat_holders.get((entrant_id, match_id), holder) == holder

    def launch_terms(self, errand: TournamentErrand) -> LaunchTerms:
        """Return the terms as they were when an errand was given, so that each repeat asks for the same match."""
        if errand.id in self._launches:
            return self._launches[errand.id]
        table = self.table(*self._matches[errand.match_id])
        return LaunchTerms(self.setup.format, [self.entrants[each].holder or MatchSeat() for each in table.entrants])

    def entrant(self, entrant_id: int) -> Entrant:
        if entrant_id in self.merged:
            raise TournamentReason.ENTRANT_NOT_FOUND(f"Entrant {entrant_id} is now entrant {self.merged[entrant_id]}.")
        if entrant_id not in self.entrants:
            raise TournamentReason.ENTRANT_NOT_FOUND(f"There is no entrant {entrant_id} in this tournament.")
        return self.entrants[entrant_id]

    def entrant_of(self, player_id: str) -> Entrant:
        if player_id not in self.by_player:
            raise TournamentReason.ENTRANT_NOT_FOUND("This player hasn't entered the tournament.")
        return self.entrants[self.by_player[player_id]]

    def round(self, number: int) -> Round:
        if not 1 <= number <= len(self.competition.rounds):
            raise TournamentReason.ROUND_NOT_FOUND(f"Round {number or 1} hasn't been seated.")
        return self.competition.rounds[number - 1]

    def table(self, round_number: int, number: int) -> Table:
        tables = self.round(round_number).tables
        if not 1 <= number <= len(tables):
            raise TournamentReason.ROUND_NOT_FOUND(f"Round {round_number} has tables 1 to {len(tables)}, not {number}.")
        return tables[number - 1]

    def match_id(self, round_number: int, table: int, replays: int) -> str:
        """Return the id of a table's match. The same table always has the same, so it can't be started twice."""
        return f"{self.setup.id}-r{round_number}-t{table}" + (f"-replay{replays}" if replays else "")

    def find_match(self, match_id: str) -> tuple[Round, Table] | None:
        """Return the table that a match was started for, even if it has been replayed since."""
        if match_id not in self._matches:
            return None
        round_number, number = self._matches[match_id]
        return self.round(round_number), self.table(round_number, number)

    def apply(self, entry: TournamentEntry) -> None:
        """Fold in the log's next entry."""
        for _ in self.applying(entry):
            pass

    def applying(self, entry: TournamentEntry) -> Iterator[None]:
        """Do the same in short steps, since one entry can touch every entrant. If it fails, the state is of no use."""
        check_format("This tournament", entry.format_version, FORMAT_VERSION)
        self._time, first = entry.time, len(self.entrants) + 1
        for event in entry.events:
            if (kind := event.WhichOneof("kind")) is None:
                raise CommonReason.FORMAT_TOO_NEW(
                    "This tournament has events from a newer Tablestream. Upgrade to open it."
                )
            yield from getattr(self, f"_{kind}")(getattr(event, kind)) or [None]
        if entry.request_key:
            self.requests[entry.request_key] = Request(entry.request_hash, range(first, len(self.entrants) + 1))
        self.version += 1

    def _created(self, event: Event.Created) -> None:
        self.setup, self.pairing_seed = event.tournament, event.pairing_seed
        self.competition = Competition(self.setup.format)
        self.organisers = {self.setup.organiser_id: ""} | {each.id: each.name for each in self.setup.organisers}

    def _edited(self, event: Event.Edited) -> Iterator[None]:
        before, self.setup = self.setup, pb.Tournament()  # Other threads may be reading the old one.
        self.setup.CopyFrom(before)
        for name in event.fields:
            copy_field(name, event.tournament, self.setup)
        self.competition.format = self.setup.format
        if self.setup.check_in_required != before.check_in_required and not self.round_number:
            for entrant in list(self.entrants.values()):
                if not (entrant.holder and entrant.holder.bot_level):
                    self._change_entrant(entrant.id, checked_in=before.check_in_required)
                yield

    def _entered(self, event: Event.Entered) -> None:
        entrant = Entrant(
            id=event.entrant_id,
            side=0 if self.competition.team_size or event.pending else event.entrant_id,
            lot=event.lot,
            name=event.name,
            rating=event.rating if event.HasField("rating") else None,
            club=event.club,
            holder=event.holder if event.HasField("holder") else None,
            claim_code=event.claim_code,
            checked_in=event.checked_in,
            team=event.team if event.pending else "",
            out=pb.ENTRANT_STATUS_PENDING if event.pending else IN,
            admitted=not event.pending,
        )
        self._put(entrant)
        for index, key in (
            (self.by_name, name_key(event.name)),
            (self.by_code, event.claim_code),
            (self.by_player, event.holder.player_id),
        ):
            if key:
                index[key] = event.entrant_id
        if event.team and not event.name and not self.teams.get(name_key(event.team)):
            self.named_teams.setdefault(event.holder.player_id, set()).add(name_key(event.team))
        if event.team and not event.pending:
            self._join(event.team, [event.entrant_id])

    def _claimed(self, event: Event.Claimed) -> None:
        self._hand_over(event.entrant_id, event.holder if event.HasField("holder") else None)

    def _code_issued(self, event: Event.CodeIssued) -> None:
        self.by_code.pop(self.entrants[event.entrant_id].claim_code, None)
        self._change_entrant(event.entrant_id, claim_code=event.claim_code, reissued=True)
        if event.claim_code:
            self.by_code[event.claim_code] = event.entrant_id

    def _merged(self, event: Event.Merged) -> None:
        own, place, competition = self.entrants[event.entrant_id], self.entrants[event.place_id], self.competition
        kept, dropped = (own, place) if event.entry_kept else (place, own)
        self._leave_side(dropped.id)
        self._hand_over(dropped.id, None)
        self._rename(dropped.id, "")
        self._change_entrant(dropped.id, out=pb.ENTRANT_STATUS_WITHDRAWN, claim_code="", admitted=True)
        self._hand_over(kept.id, own.holder)
        self._rename(kept.id, place.name or own.name)
        rating, checked_in = own.rating if place.rating is None else place.rating, own.checked_in or kept.checked_in
        self._change_entrant(
            kept.id, rating=rating, club=place.club or own.club, claim_code=place.claim_code, checked_in=checked_in
        )
        if place.claim_code:
            self.by_code[place.claim_code] = kept.id
        if points := competition.penalty_of(dropped.id):
            competition.penalise(dropped.id, -points)
            competition.penalise(kept.id, points)
        for other in competition.apart.get(dropped.id, ()):
            competition.keep_apart(dropped.id, other, lifted=True)
            if other != kept.id:
                competition.keep_apart(kept.id, other)
        if call := self.open_calls.pop(dropped.id, None):
            call.entrant_id = kept.id
            self.open_calls.setdefault(kept.id, call)
        self.calls_of[kept.id] = self.calls_of.get(kept.id, []) + self.calls_of.pop(dropped.id, [])
        self.merged[dropped.id] = kept.id

    def _entrant_edited(self, event: pb.OrganiserAct.EditEntrant) -> None:
        if event.HasField("name"):
            self._rename(event.entrant_id, event.name)
        if event.HasField("club"):
            self._change_entrant(event.entrant_id, club=event.club)
        if event.HasField("rating") or event.clear_rating:
            self._change_entrant(event.entrant_id, rating=None if event.clear_rating else event.rating)
        if event.HasField("team"):
            self._leave_side(event.entrant_id)
            if event.team and self.entrants[event.entrant_id].admitted:
                self._join(event.team, [event.entrant_id])
            else:
                self._change_entrant(event.entrant_id, team=event.team)

    def _penalised(self, event: pb.OrganiserAct.Penalise) -> None:
        self.competition.penalise(event.entrant_id, event.points)

    def _kept_apart(self, event: pb.OrganiserAct.KeepApart) -> None:
        one, other = event.entrant_ids
        self.competition.keep_apart(one, other, lifted=event.lifted)

    def _organiser_changed(self, event: Event.OrganiserChanged) -> None:
        if event.removed:
            del self.organisers[event.organiser.id]
        else:
            self.organisers[event.organiser.id] = event.organiser.name
        if event.stepped_down:
            self.stepped_down.add(event.organiser.id)

    def _organiser_called(self, event: Event.OrganiserCalled) -> None:
        self.organiser_calls.append(event)
        self.calls_of.setdefault(event.call.entrant_id, []).append(event.call)
        self.open_calls[event.call.entrant_id] = event.call

    def _call_answered(self, event: pb.OrganiserAct.AnswerCall) -> None:
        del self.open_calls[self.organiser_calls[event.call_id - 1].call.entrant_id]

    def _check_in_changed(self, event: Event.CheckInChanged) -> None:
        self._change_entrant(event.entrant_id, checked_in=event.checked_in)

    def _status_changed(self, event: Event.StatusChanged) -> None:
        self._change_entrant(event.entrant_id, out=event.out)
        self.comings_and_goings[event.entrant_id] += 1
        self.barred.discard(event.entrant_id)
        if event.out == IN and not (entrant := self.entrants[event.entrant_id]).admitted:
            self._change_entrant(entrant.id, admitted=True, side=0 if self.competition.team_size else entrant.id)
            if entrant.team:
                self._join(entrant.team, [entrant.id])

    def _team_formed(self, event: Event.TeamFormed) -> None:
        self._join(event.team, sorted(event.entrant_ids))

    def _round_called(self, event: Event.RoundCalled) -> None:
        self.call = Call(event.stage, self.competition.copy())

    def _round_seated(self, event: Event.RoundSeated) -> Iterator[None]:
        assert self.call is not None
        number, seating, tables, tables_of = self.round_number, event.seating, [], dict[int, list[int]]()
        for at, table in enumerate(seating.tables, 1):
            tables.append(Table(at, tuple(table.entrant_ids), event.deadline))
            for entrant_id in tables[-1].entrants:
                tables_of.setdefault(entrant_id, []).append(at)
                self._seated.update((entrant_id, self.entrants[entrant_id].side))
            self._matches[self.match_id(number, at, 0)] = number, at
            yield
        played = Round(
            number, self.call.stage, tables, tuple(seating.byes), tuple(event.seeds), event.later, self._time
        )
        for entrant_id in tables[0].entrants[:1] if tables else ():
            played.games = len(tables_of[entrant_id]) + played.byes.count(entrant_id)
        self.competition.rounds.append(played)
        self.tables_of = tables_of
        self._seated.update(played.byes)
        self.headcount.count_games(played.byes, 1)
        if played.seeds:
            self.headcount.cut_to(played.seeds)
        self.call = None

    def _result_recorded(self, event: Event.ResultRecorded) -> None:
        self._change_table(*self._matches[event.match_id], result=event)

    def _forfeit_ruled(self, event: Event.ForfeitRuled) -> None:
        where = self._matches[event.match_id]
        self._change_table(*where, rulings={**self.table(*where).rulings, event.seat: event.forfeited})

    def _table_replayed(self, event: Event.TableReplayed) -> None:
        played, old = self.round(self.round_number), self.table(self.round_number, event.table)
        self._put_table(played, Table(old.number, old.entrants, event.deadline, replays=old.replays + 1))
        self._matches[self.match_id(played.number, old.number, old.replays + 1)] = played.number, old.number
        played.end_time, played.unsealed, self.over = None, False, pb.TOURNAMENT_STATUS_UNSPECIFIED

    def _deadline_moved(self, event: Event.DeadlineMoved) -> Iterator[None]:
        yield from self._move_deadlines(event.tables, event.duration)
        self.made_up_until = max(self.made_up_until, event.outage_end)

    def _time_called(self, event: Event.TimeCalled) -> Iterator[None]:
        for number in event.tables:
            self._change_table(self.round_number, number, time_called=True)
            yield

    def _tables_finished(self, event: Event.TablesFinished) -> None:
        for number in event.tables:
            self._change_table(self.round_number, number, finished_sealed=True)

    def _deal_unsealed(self, _: Event.DealUnsealed) -> None:
        self.competition.rounds[-1].unsealed = True

    def _round_ended(self, _: Event.RoundEnded) -> None:
        self.competition.rounds[-1].end_time = self._time

    def _pause_changed(self, event: Event.PauseChanged) -> Iterator[None]:
        if self.paused_at is not None and self.latest is not None:
            tables = [table.number for table in self.latest.open_tables()]
            yield from self._move_deadlines(tables, self._time - self.paused_at)
        self.paused_at = self._time if event.paused else None
        if not event.paused:
            self.made_up_until, self.pause_reason = self._time, ""

    def _ended(self, event: Event.Ended) -> None:
        self.over = pb.TOURNAMENT_STATUS_CANCELLED if event.cancelled else pb.TOURNAMENT_STATUS_FINISHED
        self.call = self.paused_at = None
        self.pause_reason, self.open_calls = "", {}

    def _organiser_acted(self, act: pb.OrganiserAct) -> None:
        self.acts.append(act)
        self.act_counts[act.WhichOneof("kind") or ""] += 1
        if act.organiser_name and act.organiser_id in self.organisers:
            self.organisers[act.organiser_id] = act.organiser_name  # Release 0.1.0 stored none, and names change.
        if act.announce.text:
            self.announcements.append(act)
        elif act.HasField("pause"):
            self.pause_reason = act.reason
        elif act.HasField("withdraw") and act.organiser_id == self.setup.series_id:
            self.barred.add(act.withdraw.entrant_id)

    def _errand_given(self, errand: TournamentErrand) -> None:
        self.errands[errand.id] = errand, self._time
        self.errands_given = errand.id
        if errand.HasField("launch"):
            self._launches[errand.id] = self.launch_terms(errand)

    def _errands_done(self, event: Event.ErrandsDone) -> None:
        for errand_id in event.ids:
            self.errands.pop(errand_id, None)
            self._launches.pop(errand_id, None)

    def _hand_over(self, entrant_id: int, holder: MatchSeat | None) -> None:
        entrant, latest = self.entrants[entrant_id], len(self.competition.rounds)
        if entrant.holder is not None and self.by_player.get(entrant.holder.player_id) == entrant_id:
            del self.by_player[entrant.holder.player_id]
        for number in self.tables_of.get(entrant_id, ()):
            match_id = self.match_id(latest, number, self.table(latest, number).replays)
            self._seat_holders.setdefault((entrant_id, match_id), entrant.holder)
        self._change_entrant(entrant_id, holder=holder, reissued=False)
        if holder is not None:
            self.by_player[holder.player_id] = entrant_id
        if not entrant.name:  # They go by their account's name.
            self.name_changes.append(entrant_id)

    def _rename(self, entrant_id: int, name: str) -> None:
        if self.by_name.get(old := name_key(self.entrants[entrant_id].name)) == entrant_id:
            del self.by_name[old]
        if name:
            self.by_name[name_key(name)] = entrant_id
        self._change_entrant(entrant_id, name=name)
        self.name_changes.append(entrant_id)

    def _leave_side(self, entrant_id: int) -> None:
        """Take out one who has never been seated. If their team went by their id, it goes by the next member's."""
        side, team = self.entrants[entrant_id].side, self.entrants[entrant_id].team
        self._change_entrant(entrant_id, side=0, team="")
        self.name_changes.append(entrant_id)
        if members := self._members.get(side, []):
            members.remove(entrant_id)
        if side == entrant_id:
            self.headcount.drop_side(side)
            self._members.pop(side, None)
            others, members[:] = list(members), []
            if others:
                self._join(team, others)
        elif members:
            self._change_entrant(side)  # Counts the team again, without them.

    def _join(self, team: str, entrant_ids: Iterable[int]) -> None:
        members = self.teams.setdefault(name_key(team), [])
        for entrant_id in entrant_ids:
            members.append(entrant_id)
            self._members[members[0]] = members
            self._change_entrant(entrant_id, side=members[0], team=self.entrants[members[0]].team or team)
            if entrant_id == members[0]:
                self.name_changes.append(entrant_id)

    def _move_deadlines(self, tables: Iterable[int], duration: int) -> Iterator[None]:
        latest = len(self.competition.rounds)
        for number in tables:
            self._change_table(latest, number, deadline=self.table(latest, number).deadline + duration)
            yield

    def _change_entrant(self, entrant_id: int, **changes: Any) -> None:
        self.headcount.count_entrant(self.entrants[entrant_id], -1)
        self._put(replace(self.entrants[entrant_id], **changes))

    def _put(self, entrant: Entrant) -> None:
        self.entrants[entrant.id] = entrant
        self.headcount.count_entrant(entrant, 1)
        if entrant.side:
            members = [self.entrants[each] for each in self._members.get(entrant.side, [entrant.id])]
            self.headcount.count_side(entrant.side, self.competition.status_of(members))

    def _change_table(self, round_number: int, number: int, **changes: Any) -> None:
        self._put_table(self.round(round_number), replace(self.table(round_number, number), **changes))

    def _put_table(self, played: Round, table: Table) -> None:
        self.headcount.count_games(self.competition.played_at(played.tables[table.number - 1]), -1)
        self.headcount.count_games(self.competition.played_at(table), 1)
        played.put(table)
