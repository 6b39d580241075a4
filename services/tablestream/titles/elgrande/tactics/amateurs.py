"""The levels `beginner` and `casual`: the heuristic's own reasoning, with the blind spots that new players have."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random

from tablestream.rules import Decision, Question
from tablestream.rules.tactics import Ratings, Skill
from tablestream.titles.elgrande import questions
from tablestream.titles.elgrande.actions import PlayPowerCard, TakeActionCard
from tablestream.titles.elgrande.board import CASTILLO, POWER_CARDS
from tablestream.titles.elgrande.cards import FACES
from tablestream.titles.elgrande.game import ElGrande
from tablestream.titles.elgrande.tactics import turns
from tablestream.titles.elgrande.tactics.outlook import Outlook
from tablestream.titles.elgrande.tactics.weights import Weights


@dataclass(frozen=True)
class Habits:
    """How a player of one skill sees the game."""

    weights: Weights
    """They look no further than the next general scoring, and hardly at the others' points."""
    castillo_memory: int
    """They lose count of an opponent's caballeros in the Castillo beyond this many."""
    minds_turn_order: bool
    """They see that a power card need only just beat the others, and that one which can't is wasted."""
    reads_cards: float
    """The chance that they work out what an action card would do for them, and don't just go by its number."""
    plans_turn: bool
    """They place with the special action in mind, and think of using it first."""


_COURT_WANTED = 4
_THIS_SCORING_ONLY = replace(Weights(), next_but_one=0, next_but_two=0, rivalry=0, veto_patience=0)

HABITS = {
    Skill.BEGINNER: Habits(
        replace(_THIS_SCORING_ONLY, spite=0.1, loose_king=0, castillo=0.6),
        castillo_memory=0,
        minds_turn_order=False,
        reads_cards=0.5,
        plans_turn=False,
    ),
    Skill.CASUAL: Habits(
        replace(_THIS_SCORING_ONLY, spite=0.2),
        castillo_memory=2,
        minds_turn_order=True,
        reads_cards=0.7,
        plans_turn=True,
    ),
}


def outlook(game: ElGrande, decision: Decision, habits: Habits) -> Outlook:
    """Return the position as a player with these habits sees it."""
    seen = Outlook(game, decision.seat, habits.weights)
    remembered = tuple(
        count if owner == decision.seat else min(count, habits.castillo_memory)
        for owner, count in enumerate(seen.board[CASTILLO])
    )
    return seen.after({**seen.board, CASTILLO: remembered}, seen.court)


def _rate_power_cards(seen: Outlook, decision: Decision, habits: Habits, rng: Random) -> Ratings:
    """Play high until the court runs low, with no look at the cards on offer and no thought for later rounds."""
    table, ratings = seen.table, Ratings()
    to_beat = max(value or 0 for value in table.power_cards)
    last_to_play = table.power_cards.count(None) == 1
    for option in decision.options:
        assert isinstance(option, PlayPowerCard)
        appeal = float(option.value)
        if habits.minds_turn_order and option.value < to_beat:
            appeal = POWER_CARDS[option.value]
        elif habits.minds_turn_order and last_to_play:
            appeal = max(POWER_CARDS) + to_beat - option.value
        lacking = max(0, _COURT_WANTED - seen.court - POWER_CARDS[option.value])
        ratings[option] = appeal - 5 * lacking + 4 * rng.random()
    return ratings


def _rate_cards(seen: Outlook, decision: Decision, habits: Habits, rng: Random) -> Ratings:
    """Like a big number, and add what the action plainly gives if the card is read at all."""
    ratings = Ratings()
    for option in decision.options:
        assert isinstance(option, TakeActionCard)
        number = FACES[option.card].stack
        ratings[option] = 1.5 * min(number, seen.court) + 0.5 * number
        if rng.random() < habits.reads_cards:
            ratings[option] += turns.at_a_glance(seen, option.card)
    return ratings


def _rate_placement(seen: Outlook, decision: Decision, habits: Habits, rng: Random) -> Ratings:
    return (turns.rate_placement if habits.plans_turn else turns.rate_placement_alone)(seen, decision)


RATE: dict[type[Question], Callable[[Outlook, Decision, Habits, Random], Ratings]] = {
    questions.WhichPowerCard: _rate_power_cards,
    questions.WhichActionCard: _rate_cards,
    questions.WhereToPlace: _rate_placement,
}
"""The questions that amateurs answer in their own way. They reason about the others as `greedy` does."""
