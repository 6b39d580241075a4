"""The title's `Tactics`: which function rates the options of each question, and how a search is guided."""

from collections.abc import Callable, Sequence
from random import Random

from tablestream.rules import Action, Decision, Seat
from tablestream.rules.tactics import Ratings, Tactics
from tablestream.titles.lotr import questions as qu
from tablestream.titles.lotr.frames import CardPhase, Payment, TilePhase
from tablestream.titles.lotr.pieces import Ending
from tablestream.titles.lotr.rules.state import GameState
from tablestream.titles.lotr.tactics import aid, evaluation, giving, paying, reasons, turns
from tablestream.titles.lotr.tactics.observation import observe
from tablestream.titles.lotr.tactics.outlook import Outlook

_CLOSE = 0.1
"""In log-odds: options that are rated this near the best are worth a search."""
_SAFE = 0.9
"""Above this value, too little is at stake for one."""
_MOST_CANDIDATES = 3
_MOVES_TO_TRY = 150
_WORTH_PLANNING = (qu.FirstCard, qu.WhichLine)
"""These lead on to more choices in the same turn. After the others, a trial would add little but its own luck."""


class LotrTactics(Tactics):
    """Plays for the team. It never discards unasked, and all its other optional actions use something up."""

    def greedy(self, game: GameState, decisions: Sequence[Decision], rng: Random) -> Action:
        ratings = _rate(game, decisions)
        return max(ratings, key=ratings.__getitem__)

    def evaluate(self, game: GameState, seat: Seat) -> float:
        outlook = observe(game, seat)
        if game.table.ending is None:
            return evaluation.value(outlook)
        return evaluation.won(outlook) if game.table.ending is Ending.RING_DESTROYED else evaluation.lost(outlook)

    def reason(self, game: GameState, decisions: Sequence[Decision], action: Action) -> str:
        return reasons.reason(game, decisions, action)

    def candidates(self, game: GameState, decisions: Sequence[Decision], rng: Random) -> Sequence[Action]:
        ratings = _rate(game, decisions)
        ranked = sorted(ratings, key=ratings.__getitem__, reverse=True)[:_MOST_CANDIDATES]
        if not isinstance(decisions[0].question, _WORTH_PLANNING) or ratings[ranked[0]] > _SAFE:
            return ranked[:1]
        least = evaluation.shift_odds(ratings[ranked[0]], -_CLOSE)
        return [option for option in ranked if ratings[option] >= least]

    def budget(self, game: GameState, decisions: Sequence[Decision]) -> int:
        return _MOVES_TO_TRY

    def horizon(self, game: GameState, seat: Seat) -> Callable[[GameState], bool]:
        return lambda later: isinstance(later.agenda[-1], TilePhase)


def _rate(game: GameState, decisions: Sequence[Decision]) -> Ratings:
    """Rate the answers to the required decision, and whatever aid could be used first."""
    required = decisions[0]
    aids = [option for decision in decisions for option in decision.options if isinstance(option, aid.AID)]
    aids = [option for option in aids if getattr(option, "hope", None) is None]
    if not aids and len(required.options) == 1:
        return {required.options[0]: 1.0}
    outlook = observe(game, required.seat)
    answers = _rate_answers(game, outlook, required)
    to_beat, ratings = aid.rate_aid(game, outlook, aids) if aids else (0.0, {})
    if not ratings:
        return answers
    top = max(answers.values())
    if isinstance(game.agenda[-1], CardPhase):
        to_beat = max(to_beat, top)
    return {answer: rating - top + to_beat for answer, rating in answers.items()} | ratings


def _rate_answers(game: GameState, outlook: Outlook, decision: Decision) -> Ratings:
    """Rate a required decision's own options, or those of them that are worth considering."""
    options = decision.options
    match decision.question:
        case _ if decision.window or len(options) == 1:
            answer = options[decision.default]
        case qu.FirstCard() | qu.SecondCard():
            return turns.rate_moves(outlook, options, ends_turn=True)
        case qu.DrawOrHeal():
            return turns.rate_moves(outlook, options, ends_turn=False)
        case qu.WhichLine(steps, by_ring):
            return turns.rate_lines(outlook, steps, by_ring=by_ring)
        case qu.WhatPayment():
            payment = game.agenda[-1]
            assert isinstance(payment, Payment)
            return paying.rate_payment(outlook, payment, game.table.pledges, decision)
        case qu.WhichGandalfCard(_, hope) if hope is not None and hope in options:
            answer = hope
        case qu.WhichGandalfCard():
            return aid.rate_gandalf_cards(game, outlook, options)
        case qu.WhatOrder():
            answer = turns.mildest_first(game.table.tiles[: game.table.foreseen])
        case qu.WhichGift(receiver):
            answer = (
                giving.through_miruvor(game, outlook) if receiver is None else giving.at_the_council(outlook, receiver)
            )
        case qu.WhoseCard(card):
            answer = giving.in_the_preparations(outlook, card)
        case _:
            answer = options[decision.default]
    return {answer: 1.0}
