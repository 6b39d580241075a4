"""The title's words in English."""

from collections.abc import Sequence

from lanterns import values as v
from tablestream.rules import Action, Event, Question

_PROMPTS: dict[Question, str] = {
    v.WhichGoal(): "Which bid wins this round?",
    v.WhichStake(): "How many points is the round worth?",
    v.WhichBid(): "Which card do you bid?",
    v.WhetherToSnuff(): "Do you discard a 1, so that nobody wins the round?",
    v.WhetherToSwap(): "You may swap a card for the top of the deck.",
}


class English:
    def label(self, action: Action) -> str:
        match action:
            case v.NameGoal(goal):
                return f"The {goal.name.lower()} bid wins"
            case v.SetStake(points):
                return f"Stake {points}"
            case v.Bid(card):
                return f"Bid a {card}"
            case v.Swap(card, price):
                return f"Swap a {card}, paying {price}"
        return type(action).__name__

    def prompt(self, question: Question) -> str:
        return _PROMPTS[question]

    def narrate(self, event: Event, names: Sequence[str]) -> str:
        match event:
            case v.CardDrawn(seat, card):
                return f"{names[seat]} draws a {card or 'card'}."
            case v.RoundStarted(number):
                return f"Round {number} begins."
            case v.GoalNamed(goal):
                return f"The {goal.name.lower()} bid will win."
            case v.StakeSet(points):
                return f"The stake is {points}."
            case v.BidPlaced(seat, card):
                return f"{names[seat]} bids a {card or 'card'}."
            case v.BidsRevealed(cards):
                return f"The bids are {_listed(cards)}."
            case v.RoundSnuffed(seat):
                return f"{names[seat]} snuffs the round."
            case v.RoundWon(seats, points):
                return f"The stake of {points} goes to {' and '.join(names[seat] for seat in seats)}."
            case v.CardSwapped(seat, card, price):
                return f"{names[seat]} swaps a {card}, paying {price}."
            case v.GameEnded(scores):
                return f"The game ends: {_listed(scores)}."
        return ""

    def render(self, view: v.LanternsView, names: Sequence[str]) -> list[str]:
        goal = view.goal.name.lower() if view.goal else "not named"
        lines = [f"Round {view.round}. Goal: {goal}. Stake: {view.stake}. Swaps: {_listed(view.prices)}."]
        for seat, name in enumerate(names):
            bid = ", has bid" if seat in view.bidders else ""
            lines.append(f"{name}: score {view.scores[seat]}, holds {view.hand_sizes[seat]}{bid}")
        return [*lines, f"Your hand: {_listed(view.own.hand)}"] if view.own else lines


def _listed(numbers: Sequence[int]) -> str:
    return ", ".join(map(str, numbers)) or "none"
