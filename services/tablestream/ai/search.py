"""The `search` level: tries a few options out in many guesses at the secrets, and drops the worse half in stages."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from math import ceil, inf, log2
from random import Random
from time import monotonic

from tablestream.ai.greedy import is_forced
from tablestream.rules import Action, Decision, Game, Knowledge, Seat
from tablestream.rules.tactics import Tactics
from tablestream.rules.title import Title

_LONGEST_TRIAL = 5000


class SearchBot:
    """Plays a title that has tactics. Its budget is counted in moves, so a seed decides its choice.

    `effort` scales the budget. After `seconds`, it stops and answers with its best so far.
    """

    def __init__(self, title: Title, effort: float = 1.0, seconds: float | None = None) -> None:
        assert title.tactics is not None
        self._imagine, self._tactics = title.game.imagine, title.tactics
        self._effort, self._seconds = effort, inf if seconds is None else seconds

    def choose(self, decisions: Sequence[Decision], recall: Callable[[], Knowledge], rng: Random) -> Action:
        if is_forced(decisions):
            return decisions[0].options[0]
        deadline = monotonic() + self._seconds
        game = self._imagine(recall(), rng)
        candidates = self._tactics.candidates(game, decisions, rng)
        if len(candidates) == 1:
            return candidates[0]
        trials = Trials(self._tactics, game, decisions[0].seat, deadline)
        budget = self._effort * self._tactics.budget(game, decisions)
        totals = _first_world(trials, candidates, budget, rng)
        if len(totals) > 1 and not self._tactics.is_predictable(game, decisions):
            totals = _successive_halving(trials, totals, budget, rng)
        # A tie goes to the title's likelier candidate.
        return max(totals, key=totals.__getitem__, default=candidates[0])


class _OutOfTime(Exception):
    pass


class Trials:
    """Plays on from one position, and counts the moves."""

    def __init__(self, tactics: Tactics, game: Game, seat: Seat, deadline: float) -> None:
        self._tactics, self._game, self._seat, self._deadline = tactics, game, seat, deadline
        self.moves = 0

    def value(self, action: Action, world: int) -> float:
        """Return how an action turns out. In one `world`, every action meets the same secrets and the same luck."""
        tactics, seat = self._tactics, self._seat
        game, rng = self._game.redeal(seat, Random(world)), Random(world + 1)
        far_enough = tactics.horizon(game, seat)
        mover = seat
        for _ in range(_LONGEST_TRIAL):
            if monotonic() >= self._deadline:
                raise _OutOfTime
            game.act(mover, action)
            self.moves += 1
            required = game.required()
            if not required or far_enough(game):
                break
            mover = required[0].seat
            action = tactics.rollout(game, game.decisions(mover), rng)
        return tactics.evaluate(game, seat)


def _first_world(trials: Trials, candidates: Sequence[Action], budget: float, rng: Random) -> dict[Action, float]:
    """Try each candidate once. If the budget or the time is too short even for that, the less likely are dropped."""
    values: dict[Action, float] = {}
    world = rng.getrandbits(48)
    with suppress(_OutOfTime):
        for action in candidates:
            if len(values) >= 2 and trials.moves >= budget:
                break
            values[action] = trials.value(action, world)
    return values


def _successive_halving(trials: Trials, totals: dict[Action, float], budget: float, rng: Random) -> dict[Action, float]:
    stages = ceil(log2(len(totals)))
    with suppress(_OutOfTime):
        for stage in range(1, stages + 1):
            while trials.moves < budget * stage / stages:
                # A world counts only once all have been tried in it, so that the totals stay comparable.
                world = rng.getrandbits(48)
                totals = {action: total + trials.value(action, world) for action, total in totals.items()}
            kept = sorted(totals, key=totals.__getitem__, reverse=True)[: ceil(len(totals) / 2)]
            totals = {action: total for action, total in totals.items() if action in kept}
    return totals
