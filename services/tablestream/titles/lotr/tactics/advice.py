"""The title's tactics: which part rates each question, and how a search should spend its time."""

from collections.abc import Callable, Sequence
from random import Random

from tablestream.rules import Action, Decision, Seat
from tablestream.rules.tactics import Tactics
from tablestream.titles.lotr import questions as qu
from tablestream.titles.lotr.frames import Payment, TilePhase
from tablestream.titles.lotr.journey import Journey
from tablestream.titles.lotr.pieces import Ending
from tablestream.titles.lotr.tactics import aid, giving, moves, paying, prospects
from tablestream.titles.lotr.tactics.moves import Ratings
from tablestream.titles.lotr.tactics.outlook import Outlook
from tablestream.titles.lotr.tactics.reading import read

_CLOSE = 0.12
"""In log-odds: options that are rated this near the best are worth a search."""
_MOST_CANDIDATES = 3
_MOVES_TO_TRY = 500


class LotrTactics(Tactics):
    """Plays for the team. It never discards unasked, and all its other optional actions use something up."""

    def greedy(self, game: Journey, decisions: Sequence[Decision], rng: Random) -> Action:
        return _choose(game, decisions, _aids(decisions))

    def evaluate(self, game: Journey, seat: Seat) -> float:
        outlook = read(game, seat)
        if game.table.ending is None:
            return prospects.value(outlook)
        return prospects.won(outlook) if game.table.ending is Ending.RING_DESTROYED else prospects.lost(outlook)

    def candidates(self, game: Journey, decisions: Sequence[Decision], rng: Random) -> Sequence[Action]:
        aids, required = _aids(decisions), decisions[0]
        # Before a tile, a trial's luck would drown the difference between the options.
        if isinstance(game.agenda[-1], TilePhase) or (not aids and len(required.options) == 1):
            return [_choose(game, decisions, aids)]
        outlook = read(game, required.seat)
        ratings = _rate_answers(game, outlook, required)
        if aids:
            to_beat, aid_ratings = aid.rate_aid(game, outlook, aids)
            top = max(ratings.values())
            ratings = {option: rating - top + to_beat for option, rating in ratings.items()} | aid_ratings
        ranked = sorted(ratings, key=ratings.__getitem__, reverse=True)[:_MOST_CANDIDATES]
        least = min(ratings[ranked[0]], prospects.raised(ratings[ranked[0]], -_CLOSE))
        return [option for option in ranked if ratings[option] >= least]

    def budget(self, game: Journey, decisions: Sequence[Decision]) -> int:
        # The nearer the game is to being decided, the less a choice can change.
        chance = self.evaluate(game, decisions[0].seat)
        return 1 + round(_MOVES_TO_TRY * 4 * chance * (1 - chance))

    def horizon(self, game: Journey, seat: Seat) -> Callable[[Journey], bool]:
        return lambda later: isinstance(later.agenda[-1], TilePhase)


def _aids(decisions: Sequence[Decision]) -> list[Action]:
    return [option for decision in decisions for option in decision.options if isinstance(option, aid.AID)]


def _choose(game: Journey, decisions: Sequence[Decision], aids: Sequence[Action]) -> Action:
    required = decisions[0]
    if not aids and len(required.options) == 1:
        return required.options[0]
    outlook = read(game, required.seat)
    if aids:
        to_beat, ratings = aid.rate_aid(game, outlook, aids)
        if ratings and ratings[best := _best(ratings)] > to_beat:
            return best
    return _best(_rate_answers(game, outlook, required))


def _best(ratings: Ratings) -> Action:
    return max(ratings, key=ratings.__getitem__)


def _rate_answers(game: Journey, outlook: Outlook, decision: Decision) -> Ratings:
    """Rate a required decision's own options, or those of them that come into question."""
    options = decision.options
    match decision.question:
        case _ if decision.window or len(options) == 1:
            answer = options[decision.default]
        case qu.FirstCard() | qu.SecondCard():
            return moves.rate_moves(outlook, options, ends_turn=True)
        case qu.DrawOrHeal():
            return moves.rate_moves(outlook, options, ends_turn=False)
        case qu.WhichLine(steps, by_ring):
            return moves.rate_lines(outlook, steps, by_ring=by_ring)
        case qu.WhatPayment():
            payment = game.agenda[-1]
            assert isinstance(payment, Payment)
            return paying.rate_payment(outlook, payment, game.table.pledges, decision)
        case qu.WhichGandalfCard():
            return aid.rate_gandalf_cards(game, outlook, options)
        case qu.WhatOrder():
            answer = moves.mildest_first(game.table.tiles[: game.table.foreseen])
        case qu.WhichGift(receiver):
            answer = (
                giving.through_miruvor(game, outlook) if receiver is None else giving.at_the_council(outlook, receiver)
            )
        case qu.WhoseCard(card):
            answer = giving.in_the_preparations(outlook, card)
        case _:
            answer = options[decision.default]
    return {answer: 1.0}
