"""Reviews a finished game: each seat's prospects over time, and its costliest choices.

The real game is used only to list a seat's options and to say what it had been shown. Every judgement is made on games
imagined from that, with luck that depends on the version and the seat alone.
"""

from collections.abc import Callable, Iterator, Sequence
from math import inf
from random import Random
from time import thread_time
from typing import NamedTuple

from tablestream.ai.review_choices import Choice, Mistake, costliest
from tablestream.ai.review_tactics import FallibleTactics
from tablestream.errors import PlainError
from tablestream.rules import Action, Event, FastChance, Frame, Game, Knowledge, Seat, Setup, redact
from tablestream.rules.title import Title

MOST_POINTS = 200
_LONGEST_GAP = 30
"""In steps. Prospects are judged when a turn begins, and within a turn that is longer than this."""
_GUESSES = 2
_LONGEST_LOOK = 200
_CHART_SHARE = 0.3
"""About so much of the work goes into the prospects."""


class NoTactics(PlainError):
    """A title can't be reviewed."""

    def __init__(self, title: Title) -> None:
        super().__init__(f"{title.name} can't be reviewed: it has no tactics with which to judge a position.")


class Step(NamedTuple):
    """One version of a match that wasn't taken back."""

    version: int
    events: Sequence[Event]
    agenda: Sequence[Frame]
    chosen: tuple[Seat, Action] | None = None
    """The move that led to it, if that was its seat's own choice."""


class SeatReview(NamedTuple):
    """One seat's part of a review. `prospects` go by the review's `versions`."""

    prospects: list[float]
    mistakes: list[Mistake]
    choices: int


class Review(NamedTuple):
    """What was made of a game. It is `cut_short` if its time ran out."""

    versions: list[int]
    seats: list[SeatReview]
    cut_short: bool


class _Timer:
    """Gives each part of the work an equal share of the CPU time that is left."""

    def __init__(self, seconds: float, parts: int) -> None:
        self._ends, self._parts, self._part_ends = thread_time() + seconds, parts, inf
        self.ran_out = False

    def next_part(self) -> None:
        now = thread_time()
        self._part_ends = now + (self._ends - now) / self._parts
        self._parts -= 1

    def has_time(self) -> bool:
        late = thread_time() > self._part_ends
        self.ran_out |= late
        return not late


def review_game(
    title: Title,
    setup: Setup,
    steps: Sequence[Step],
    people: tuple[Seat, ...] = (),
    cpu_seconds: float = inf,
    on_progress: Callable[[float], None] = lambda share: None,
) -> Review:
    """Review a game. Unless it is cut short, the same steps always give the same review."""
    if title.tactics is None:
        raise NoTactics(title)
    seats = [Seat(seat) for seat in range(setup.seats)]
    timer = _Timer(cpu_seconds, 1 + len(seats))
    timer.next_part()
    points: dict[int, list[float]] = {}
    choices: list[list[Choice]] = [[] for _ in seats]
    charted = _charted(title, setup, steps)
    seen: list[list[Event]] = [[] for _ in seats]
    for index, game in enumerate(_positions(title, setup, steps)):
        step, last = steps[index], index + 1 == len(steps)
        for seat in seats:
            seen[seat] += [redact(event, seat) for event in step.events]
        if game.over:
            points[step.version] = [float(seat in game.outcome().winners) for seat in seats]
            break
        if index in charted and (index == 0 or last or timer.has_time()):
            known = [game.knowledge(seat, tuple(seen[seat]), people) for seat in seats]
            points[step.version] = [_prospects(title, knowledge, step.version) for knowledge in known]
            on_progress(_CHART_SHARE * index / len(steps))
        if not last and (chosen := steps[index + 1].chosen):
            seat, action = chosen
            decisions = game.decisions(seat)
            options = [option for decision in decisions for option in decision.options]
            # With nothing asked of the seat, the alternative would be to wait, which is no option that can be tried.
            if len(options) > 1 and action in options and any(asked.seat == seat for asked in game.required()):
                knowledge = game.knowledge(seat, tuple(seen[seat]), people)
                choices[seat].append(Choice(steps[index + 1].version - 1, game.turn, knowledge, decisions, action))

    def judge(seat: Seat) -> SeatReview:
        def goes_on(share: float) -> bool:
            on_progress(_CHART_SHARE + (1 - _CHART_SHARE) * (seat + share) / len(seats))
            return timer.has_time()

        timer.next_part()
        mistakes = costliest(title, choices[seat], goes_on)
        return SeatReview([point[seat] for point in points.values()], mistakes, len(choices[seat]))

    return Review(list(points), [judge(seat) for seat in seats], timer.ran_out)


def _positions(title: Title, setup: Setup, steps: Sequence[Step]) -> Iterator[Game]:
    """Yield the game after each step. It is one object, and is loaded as a stored match is: no rule is run."""
    game = title.game(setup, FastChance(Random(0)))
    for step in steps:
        for event in step.events:
            game.apply(event)
        game.agenda = list(step.agenda)
        yield game


def _charted(title: Title, setup: Setup, steps: Sequence[Step]) -> set[int]:
    """Return the steps after which prospects are judged."""
    found, turn = [0], None
    for index, game in enumerate(_positions(title, setup, steps)):
        if index and (game.turn != turn or index - found[-1] >= _LONGEST_GAP):
            found.append(index)
        turn = game.turn
    return {*found[:: 1 + len(found) // (MOST_POINTS - 1)], len(steps) - 1}


def _prospects(title: Title, knowledge: Knowledge, version: int) -> float:
    tactics, seat, rng = FallibleTactics(title.tactics), knowledge.seat, Random(f"{version}/{knowledge.seat}")
    total = 0.0
    for _ in range(_GUESSES):
        game = title.game.imagine(knowledge, rng)
        # Within a round, those who have had their turn look better off than they are. Play it out, unless luck rules.
        if tactics.is_predictable(game, game.decisions(game.required()[0].seat)):
            far_enough = tactics.horizon(game, seat)
            for _ in range(_LONGEST_LOOK):
                mover = game.required()[0].seat
                game.act(mover, tactics.rollout(game, game.decisions(mover), rng))
                if game.over or far_enough(game):
                    break
        total += tactics.evaluate(game, seat)
    return min(1.0, max(0.0, total / _GUESSES))
