"""The position as one seat knows it, on which options are rated. It reads nothing that is secret from that seat."""

from copy import copy
from functools import lru_cache
from typing import Self

from tablestream.rules import Seat
from tablestream.titles.elgrande.board import (
    CASTILLO,
    LAST_ROUND,
    ROUNDS,
    SCOREBOARD_VALUES,
    SCORING_ROUNDS,
    VALUES,
    Area,
    Scoreboard,
)
from tablestream.titles.elgrande.cards import Card
from tablestream.titles.elgrande.game import ElGrande
from tablestream.titles.elgrande.rules.variants import is_strict
from tablestream.titles.elgrande.tactics.evaluation import (
    AreaModel,
    King,
    Valuation,
    area_model,
    cached_valuation,
    gain,
    worth,
)
from tablestream.titles.elgrande.tactics.odds import Counts
from tablestream.titles.elgrande.tactics.weights import Weights

AreaModels = dict[Area, AreaModel]
Board = dict[Area, Counts]

_KING_CARD = Card.KING


class Outlook:
    """The table, with a model of each area. `selfish` ignores opponents' points. `models` and `board` are read-only."""

    __slots__ = ("board", "court", "game", "models", "rounds_left", "seat", "table", "valuation", "waiting", "weights")

    def __init__(self, game: ElGrande, seat: Seat, weights: Weights, selfish: bool = False) -> None:
        table = game.table
        self.game, self.table, self.seat, self.weights = game, table, seat, weights
        self.board, self.court = table.caballeros, table.courts[seat]
        self.rounds_left = _rounds_after(game.setup.options["length"], table.round)
        self.waiting = [
            other for other in table.seats if table.offer and table.action_cards[other] is None and other != table.actor
        ]
        """Whose turns in this round haven't begun."""
        rival = None
        if table.round > SCORING_ROUNDS[0] and not selfish:
            rival = max(table.opponents(seat), key=table.scores.__getitem__)
        seat_weights = _seat_weights(weights, len(table.seats), seat, rival, selfish)
        rounds = -table.round % 3
        # Between the last turn and the scoring, the others' disks are still to show.
        uncertainty = 2 + rounds if rounds else min(2, len(self.waiting)) if table.offer else 1
        self.valuation = cached_valuation(weights, seat_weights, uncertainty, rounds, (LAST_ROUND - table.round) // 3)
        king = King.LOOSE if self.waiting and _KING_CARD in table.offer else King.SETTLED
        self.models = _models(self.valuation, table.king, king, tuple(table.grandes), tuple(table.scoreboards.items()))

    def after(self, board: Board, court: int) -> Self:
        """Return the outlook once the seat has placed."""
        later = copy(self)
        later.board, later.court = board, court
        return later

    @property
    def must_place(self) -> bool:
        """Whether a turn's placement has to be made in full."""
        return is_strict(self.game.setup)

    def gain(self, area: Area, owner: Seat, by: int) -> float:
        """Return what adding or removing some of one player's caballeros is worth."""
        return gain(self.models[area], self.board[area], owner, by)

    def scoring(self, area: Area) -> float:
        """Return what having an area scored now is worth."""
        return worth(self.models[area].scored(), self.board[area]) - worth(self.models[area], self.board[area])

    def courts(self, owner: Seat) -> tuple[float, ...]:
        """Return what a court of each size is worth to its owner, leaving out a turn that has begun."""
        return self.valuation.court(self.rounds_left + (owner in self.waiting))

    def total(self) -> float:
        """Return the worth of the points won, the board and the courts."""
        table, board = self.table, self.board
        total = sum([worth(area, board[name]) for name, area in self.models.items()])
        for seat, weight in zip(table.seats, self.valuation.seat_weights, strict=True):
            if weight:
                court = self.valuation.court(self.rounds_left + (seat in self.waiting or seat == table.actor))
                total += weight * (table.scores[seat] + court[table.courts[seat]])
        return total


@lru_cache(maxsize=32)
def _rounds_after(length: str, current: int) -> int:
    return sum(number > current for number in ROUNDS[length])


@lru_cache(maxsize=256)
def _seat_weights(weights: Weights, seats: int, seat: Seat, rival: Seat | None, selfish: bool) -> tuple[float, ...]:
    spite = 0 if selfish else 1 if seats == 2 else weights.spite
    rivalry = 0 if rival is None else weights.rivalry
    return tuple(
        1.0 if other == seat else -spite * ((1 - rivalry) / (seats - 1) + rivalry * (other == rival))
        for other in range(seats)
    )


@lru_cache(maxsize=2048)
def _models(
    valuation: Valuation,
    kings: Area,
    king: King,
    grandes: tuple[Area, ...],
    scoreboards: tuple[tuple[Area, Scoreboard], ...],
) -> AreaModels:
    values = VALUES | {region: SCOREBOARD_VALUES[scoreboard] for region, scoreboard in scoreboards}
    homes: dict[Area, tuple[Seat, ...]] = dict.fromkeys(VALUES, ())
    for seat, home in enumerate(grandes):
        homes[home] += (Seat(seat),)
    absent = King.ABSENT
    return {
        area: area_model(valuation, values[area], king if area is kings else absent, homes[area], area is CASTILLO, 0)
        for area in VALUES
    }
