"""A tournament's state, built by applying its log. Only applying changes it, and it decides nothing."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from tablestream.api.store.v1.tournaments_pb2 import TournamentEntry, TournamentErrand
from tablestream.api.store.v1.tournaments_pb2 import TournamentEvent as Event
from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.infra.errors import CommonReason, check_format
from tablestream.tournaments.domain.competition import Competition, Entrant, Round, Table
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
        self.errands: dict[int, tuple[TournamentErrand, int]] = {}
        """Those not yet done, in order, each with the time at which it was given."""
        self.errands_given = 0
        self.requests: dict[bytes, Request] = {}
        self.by_player: dict[str, int] = {}
        self.by_code: dict[str, int] = {}
        self.by_name: dict[str, int] = {}
        self.teams: dict[str, list[int]] = {}
        self.comings_and_goings: Counter[int] = Counter()
        self.headcount = Headcount()
        self.tables_of: dict[int, list[int]] = {}
        """Each entrant's tables in the latest round that has tables."""
        self._matches: dict[str, tuple[int, int]] = {}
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

    def entrant(self, entrant_id: int) -> Entrant:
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

    def _entered(self, event: Event.Entered) -> None:
        entrant = Entrant(
            id=event.entrant_id,
            side=0 if self.competition.team_size else event.entrant_id,
            lot=event.lot,
            name=event.name,
            rating=event.rating if event.HasField("rating") else None,
            club=event.club,
            holder=event.holder if event.HasField("holder") else None,
            claim_code=event.claim_code,
            checked_in=event.checked_in,
        )
        self._put(entrant)
        for index, key in (
            (self.by_name, name_key(event.name)),
            (self.by_code, event.claim_code),
            (self.by_player, event.holder.player_id),
        ):
            if key:
                index[key] = event.entrant_id
        if event.team:
            self._join(event.team, [event.entrant_id])

    def _claimed(self, event: Event.Claimed) -> None:
        self._change_entrant(event.entrant_id, holder=event.holder)
        self.by_player[event.holder.player_id] = event.entrant_id

    def _check_in_changed(self, event: Event.CheckInChanged) -> None:
        self._change_entrant(event.entrant_id, checked_in=event.checked_in)

    def _status_changed(self, event: Event.StatusChanged) -> None:
        self._change_entrant(event.entrant_id, out=event.out)
        self.comings_and_goings[event.entrant_id] += 1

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
            self._matches[self.match_id(number, at, 0)] = number, at
            yield
        played = Round(
            number, self.call.stage, tables, tuple(seating.byes), tuple(event.seeds), event.later, self._time
        )
        for entrant_id in tables[0].entrants[:1] if tables else ():
            played.games = len(tables_of[entrant_id]) + played.byes.count(entrant_id)
        self.competition.rounds.append(played)
        self.tables_of = tables_of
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
            self.made_up_until = self._time

    def _ended(self, event: Event.Ended) -> None:
        self.over = pb.TOURNAMENT_STATUS_CANCELLED if event.cancelled else pb.TOURNAMENT_STATUS_FINISHED
        self.call = self.paused_at = None

    def _organiser_acted(self, act: pb.OrganiserAct) -> None:
        self.acts.append(act)

    def _errand_given(self, errand: TournamentErrand) -> None:
        self.errands[errand.id] = errand, self._time
        self.errands_given = errand.id

    def _errands_done(self, event: Event.ErrandsDone) -> None:
        for errand_id in event.ids:
            self.errands.pop(errand_id, None)

    def _join(self, team: str, entrant_ids: Iterable[int]) -> None:
        members = self.teams.setdefault(name_key(team), [])
        for entrant_id in entrant_ids:
            members.append(entrant_id)
            self._members[members[0]] = members
            self._change_entrant(entrant_id, side=members[0], team=self.entrants[members[0]].team or team)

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
