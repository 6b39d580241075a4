"""El Grande's tactics: which heuristic answers each question, and how a search is guided."""

from collections.abc import Callable, Sequence
from math import exp, tanh
from random import Random

from tablestream.rules import Action, Decision, Question, Seat
from tablestream.rules.tactics import Tactics
from tablestream.titles.elgrande import questions
from tablestream.titles.elgrande.game import ElGrande
from tablestream.titles.elgrande.tactics import dialling, moving, supply, turns, vetoing
from tablestream.titles.elgrande.tactics.outlook import Outlook
from tablestream.titles.elgrande.tactics.weights import Weights

_RATE: dict[type[Question], Callable[[Outlook, Decision], dict[Action, float]]] = {
    questions.WhichPowerCard: supply.rate_power_cards,
    questions.HowManyToCourt: supply.rate_intake,
    questions.WhichToRecall: supply.rate_recalls,
    questions.WhichActionCard: turns.rate_cards,
    questions.WhereToPlace: turns.rate_placement,
    questions.WhetherToUse: turns.rate_special,
    questions.WhichCaballero: moving.rate,
    questions.WhereToMove: moving.rate,
    questions.WhichToGiveUp: supply.rate_dismissals,
    questions.WhichToDismiss: supply.rate_dismissals,
    questions.WhichToTakeBack: supply.rate_taking_back,
    questions.WhereToDial: dialling.rate,
}
"""Each rates the options that are worth a thought, higher for better."""


class ElGrandeTactics(Tactics):
    """Plays for the points that the coming scorings promise, less the opponents'."""

    def __init__(self, weights: Weights | None = None) -> None:
        self._weights = weights or Weights()

    def greedy(self, game: ElGrande, decisions: Sequence[Decision], rng: Random) -> Action:
        return self._best(game, decisions[0])

    def _best(self, game: ElGrande, decision: Decision) -> Action:
        ratings = self._rate(game, decision)
        return max(ratings, key=ratings.__getitem__)

    def _rate(self, game: ElGrande, decision: Decision) -> dict[Action, float]:
        outlook = Outlook(game, decision.seat, self._weights)
        if type(decision.question) is questions.WhetherToVeto:
            return vetoing.rate(outlook, self._best)
        return _RATE[type(decision.question)](outlook, decision)

    def evaluate(self, game: ElGrande, seat: Seat) -> float:
        table = game.table
        if game.over:
            totals, doubt = [float(score) for score in table.scores], 1.0
        else:
            outlooks = [Outlook(game, each, self._weights, selfish=True) for each in table.seats]
            totals = [o.total() + sum(supply.keeping(o, v) for v in table.hands[o.seat]) for o in outlooks]
            doubt = 4 + 1.0 * outlooks[0].rounds_left
        own = totals.pop(seat)
        chance = 1 / (1 + sum(exp(min(50, (other - own) / doubt)) for other in totals))
        return 0.8 * chance + 0.1 * (1 + tanh((own - max(totals)) / 40))

    def candidates(self, game: ElGrande, decisions: Sequence[Decision], rng: Random) -> Sequence[Action]:
        decision = decisions[0]
        ratings = self._rate(game, decision)
        ranked = sorted(ratings, key=ratings.__getitem__, reverse=True)
        if type(decision.question) is questions.WhereToPlace:
            return ranked + [option for option in decision.options if option not in ratings]
        return ranked[:8]

    def budget(self, game: ElGrande, decisions: Sequence[Decision]) -> int:
        return 1

    def horizon(self, game: ElGrande, seat: Seat) -> Callable[[ElGrande], bool]:
        last = game.table.round
        return lambda later: later.table.round > last
