"""The entrants and the rounds so far: all that standings and seating are worked out from.

A *side* is what gets ranked: an entrant, or in duplicate a team, which goes by the id of its first member.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from tablestream.api.store.v1.tournaments_pb2 import TournamentEvent, TournamentSeating
from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.api.v1.match_pb2 import DecisionCounts, MatchSeat
from tablestream.api.v1.tournament_format_pb2 import STAGE_KIND_DUPLICATE, TournamentFormat

if TYPE_CHECKING:
    from tablestream.tournaments.domain.points import Award

IN = pb.ENTRANT_STATUS_UNSPECIFIED
NOT_ADMITTED = (pb.ENTRANT_STATUS_PENDING, pb.ENTRANT_STATUS_REJECTED)
DIGITS = 6
"""Sums of points are compared at this precision, so that a third and a sixth tie with a half."""


@dataclass(frozen=True, slots=True)
class Entrant:
    """One participant: a player, an AI, or a name on the roster that nobody has claimed yet."""

    id: int
    side: int
    """0 until the entrant is admitted, and in duplicate until they have a team."""
    lot: int
    name: str = ""
    rating: float | None = None
    club: str = ""
    team: str = ""
    holder: MatchSeat | None = None
    claim_code: str = ""
    checked_in: bool = True
    out: pb.EntrantStatus.ValueType = IN
    admitted: bool = True
    """False while a sign-up lacks the approval that it needs. Meanwhile they have no side, and `team` is a wish."""
    reissued: bool = False
    """The claim code can be used although the place has a holder."""

    @property
    def claimable(self) -> bool:
        return self.holder is None or self.reissued

    @property
    def status(self) -> pb.EntrantStatus.ValueType:
        if self.out or self.holder is None:
            return self.out or pb.ENTRANT_STATUS_UNCLAIMED
        return pb.ENTRANT_STATUS_PRESENT if self.checked_in else pb.ENTRANT_STATUS_NOT_CHECKED_IN

    @property
    def present(self) -> bool:
        return self.checked_in and not self.out and self.holder is not None


@dataclass(frozen=True, slots=True)
class Table:
    """One table of one round."""

    number: int
    entrants: tuple[int, ...]
    deadline: int = 0
    time_called: bool = False
    replays: int = 0
    finished_sealed: bool = False
    """Its match is known to be over, though a seal may still hold the result back."""
    result: TournamentEvent.ResultRecorded | None = None
    rulings: Mapping[int, bool] = field(default_factory=dict)
    """By seat: whether it forfeits, where the tournament overrules the result."""

    @property
    def open(self) -> bool:
        return self.result is None and not self.finished_sealed

    def forfeited(self, seat: int) -> bool:
        return self.rulings.get(seat, self.result is not None and seat in self.result.leavers)

    def decisions(self, seat: int) -> list[DecisionCounts]:
        """Return who made a player's decisions, or nothing if that isn't known or the seat is an AI's."""
        counts = self.result.decisions[seat : seat + 1] if self.result is not None else []
        return [each for each in counts if each.ByteSize()]


@dataclass(slots=True)
class Round:
    """A round that has been seated."""

    number: int
    stage: int
    tables: list[Table]
    byes: tuple[int, ...] = ()
    """In a simultaneous stage, an entrant is here once for each of their byes."""
    seeds: tuple[int, ...] = ()
    """If the round began with a cut, or is a finals: the sides that are in its stage, best first."""
    later: Sequence[TournamentSeating] = ()
    start_time: int = 0
    games: int = 1
    """How many tables and byes each entrant has. It is more than one only in a simultaneous stage."""
    end_time: int | None = None
    unsealed: bool = False
    finished_count: int = 0
    result_count: int = 0
    """How many tables aren't open, and how many have a result."""
    matchpoints: "dict[int, Award] | None" = field(default=None, compare=False)
    """A duplicate deal's awards, if they have been worked out since a table last changed."""

    @property
    def open_count(self) -> int:
        return len(self.tables) - self.finished_count

    def put(self, table: Table) -> None:
        """Replace the table that has this number."""
        old, self.tables[table.number - 1] = self.tables[table.number - 1], table
        self.finished_count += old.open - table.open
        self.result_count += (old.result is None) - (table.result is None)
        self.matchpoints = None

    def open_tables(self) -> list[Table]:
        return [table for table in self.tables if table.open]

    def has_all_results(self) -> bool:
        return self.result_count == len(self.tables)


@dataclass
class Competition:
    """A tournament's format, entrants and rounds.

    The format, entrants, tables and each entrant's penalties are replaced rather than changed, so that a copy is cheap.
    """

    format: TournamentFormat
    entrants: dict[int, Entrant] = field(default_factory=dict)
    rounds: list[Round] = field(default_factory=list)
    penalties: dict[int, Mapping[int, float]] = field(default_factory=dict)
    """By entrant, and then by the round with whose points they count."""
    apart: dict[int, frozenset[int]] = field(default_factory=dict)
    """By entrant: those whom they must not meet."""

    def copy(self) -> "Competition":
        """Return a copy that another thread may read while this one changes."""
        rounds = [replace(played, tables=list(played.tables)) for played in self.rounds]
        return Competition(self.format, dict(self.entrants), rounds, dict(self.penalties), dict(self.apart))

    @property
    def size(self) -> int:
        """What the work of ranking or seating it is proportional to."""
        return len(self.entrants) * (sum(played.games for played in self.rounds) + 1)

    @property
    def team_size(self) -> int:
        """How many make a team; 0 if people play for themselves."""
        stage = self.format.stages[0]
        return stage.table_size if stage.kind == STAGE_KIND_DUPLICATE else 0

    def sides(self) -> dict[int, list[Entrant]]:
        """Return each side's members, those who have withdrawn included."""
        sides: dict[int, list[Entrant]] = {}
        for entrant in self.entrants.values():
            if entrant.side:
                sides.setdefault(entrant.side, []).append(entrant)
        return sides

    def status_of(self, members: Sequence[Entrant]) -> pb.EntrantStatus.ValueType:
        """Return a side's status. A team is present only at full strength, and is disqualified with any member."""
        if not self.team_size:
            return members[0].status
        statuses = [member.status for member in members if member.out != pb.ENTRANT_STATUS_WITHDRAWN]
        if pb.ENTRANT_STATUS_DISQUALIFIED in statuses:
            return pb.ENTRANT_STATUS_DISQUALIFIED
        if statuses.count(pb.ENTRANT_STATUS_PRESENT) == self.team_size:
            return pb.ENTRANT_STATUS_PRESENT
        return pb.ENTRANT_STATUS_NOT_CHECKED_IN if statuses else pb.ENTRANT_STATUS_WITHDRAWN

    def played_at(self, table: Table) -> set[int]:
        """Return the sides for which a table counts as a game played: it is over, and they haven't forfeited."""
        sides = [self.entrants[entrant_id].side for entrant_id in table.entrants] if table.result is not None else []
        return set(sides) - {side for seat, side in enumerate(sides) if table.forfeited(seat)}

    def games(self) -> Counter[int]:
        """Return how many games each side has played, byes included."""
        games = Counter(side for played in self.rounds for side in played.byes)
        games.update(side for played in self.rounds for table in played.tables for side in self.played_at(table))
        return games

    def min_games(self, stage: int) -> int:
        """Return how many games a side needs to make a stage's cut."""
        wanted = self.format.stages[stage]
        return min(wanted.min_games if wanted.HasField("min_games") else 1, sum(each.games for each in self.rounds))

    def survivors(self) -> frozenset[int] | None:
        """Return the sides that made the latest cut; None if there has been none."""
        return next((frozenset(played.seeds) for played in reversed(self.rounds) if played.seeds), None)

    def penalise(self, entrant_id: int, points: float) -> None:
        """Take points off in the last stage that an entrant has reached. A negative number gives back the latest."""
        held = dict(self.penalties.get(entrant_id, {}))
        if points > 0:
            number = self._last_round_in(self.entrants[entrant_id].side)
            held[number] = round(held.get(number, 0) + points, DIGITS)
        for number in sorted(held, reverse=True) if points < 0 else ():
            returned = min(held[number], -points)
            held[number], points = round(held[number] - returned, DIGITS), points + returned
        self.penalties[entrant_id] = held

    def penalty_of(self, entrant_id: int) -> float:
        """Return an entrant's penalty points, in all stages."""
        return round(sum(self.penalties.get(entrant_id, {}).values()), DIGITS)

    def keep_apart(self, one: int, other: int, *, lifted: bool = False) -> None:
        """Note that two entrants must not meet, or that they may again."""
        for mine, theirs in ((one, other), (other, one)):
            others = self.apart.pop(mine, frozenset())
            if others := others - {theirs} if lifted else others | {theirs}:
                self.apart[mine] = others

    def _last_round_in(self, side: int) -> int:
        """Return the latest round from which no cut has kept a side, or 1 if there is none yet."""
        number, made_the_cut = 1, True
        for played in self.rounds:
            made_the_cut = side in played.seeds if played.seeds else made_the_cut
            number = played.number if made_the_cut else number
        return number
