"""Options' labels and questions' prompts."""

from collections.abc import Callable
from typing import Any

from tablestream.rules import Action, Question
from tablestream.titles.elgrande import actions, questions
from tablestream.titles.elgrande.board import POWER_CARDS
from tablestream.titles.elgrande.cards import FACES, Card
from tablestream.titles.elgrande.text.phrases import SEATS, area, caballeros, card, intent, scoreboard, source


def label(action: Action) -> str:
    return _LABELS[type(action)](action)


def prompt(question: Question) -> str:
    return _PROMPTS[type(question)](question)


def _power_card(value: int) -> str:
    return f"power card {value} ({caballeros(POWER_CARDS[value])} to court)"


def _explained(which: Card, done: int = 0) -> str:
    return f"{card(which)}, {done} done so far." if done else f"{card(which)}: {FACES[which].description}"


def _where_to_place(question: questions.WhereToPlace) -> str:
    if not question.left:
        return "Your court is empty. Do you end the placement now, or use the special action and place what it brings?"
    if question.may_defer and question.compulsory:
        return f"You must place {caballeros(question.left)}, before or after the special action. What comes first?"
    if question.may_defer:
        return f"You may place {caballeros(question.left)}, before or after the special action. What comes first?"
    return f"You have {caballeros(question.left)} left to place. Where does the next go?"


def _whether_to_veto(question: questions.WhetherToVeto) -> str:
    return f"Seat {question.step.seat} wants to {intent(question.step, SEATS)}. Do you use your Veto?"


def _where_to_dial(question: questions.WhereToDial) -> str:
    if question.region is not None:
        named = area(question.region)
        return f"In secret: where do your caballeros in {named} go? Dial {named} or the King's region for your court."
    return _DISK_PROMPTS[question.card]


_DISK_PROMPTS = {
    None: "In secret: where do your caballeros go once the Castillo is scored?",
    Card.DIAL_AND_LOSE_TWO: "In secret: which region do you lose up to 2 caballeros from?",
    Card.DIAL_AND_LOSE_ALL: "In secret: which region do you lose all your caballeros from?",
    Card.DIAL_AND_SCORE: "In secret: which region do you want scored? It is, unless somebody else dials it too.",
}

_LABELS: dict[type[Action], Callable[[Any], str]] = {
    actions.PlayPowerCard: lambda a: f"Play {_power_card(a.value)}",
    actions.TakeCaballeros: lambda a: f"Take {caballeros(a.count)} to court",
    actions.RecallCaballero: lambda a: f"Take a caballero from {area(a.region)} to court",
    actions.StopRecalling: lambda a: "Leave the rest on the board",
    actions.TakeActionCard: lambda a: f"Take the card {card(a.card)} (place up to {FACES[a.card].stack})",
    actions.PlaceCaballero: lambda a: f"Place a caballero in {area(a.area)}",
    actions.StopPlacing: lambda a: "End the placement",
    actions.UseSpecialActionFirst: lambda a: "Use the special action first, and place afterwards",
    actions.UseSpecialAction: lambda a: "Use the special action",
    actions.DeclineSpecialAction: lambda a: "Decline the special action",
    actions.EndSpecialAction: lambda a: "End the special action",
    actions.PickCaballero: lambda a: f"Move a caballero of {SEATS[a.owner]} out of {area(a.region)}",
    actions.MoveCaballero: lambda a: f"Move it from {area(a.source)} to {area(a.destination)}",
    actions.DismissCaballero: lambda a: f"Send one from {source(a.region)} to the province",
    actions.ScoreRegion: lambda a: f"Score {area(a.region)}",
    actions.MoveScoreboard: lambda a: f"Lay {scoreboard(a.scoreboard)} on {area(a.region)}",
    actions.MoveGrande: lambda a: f"Move your Grande to {area(a.region)}",
    actions.MoveKing: lambda a: f"Move the King to {area(a.region)}",
    actions.EvictOpponents: lambda a: f"Evict your opponents from {area(a.region)}",
    actions.TakeBackPowerCard: lambda a: f"Take back {_power_card(a.value)}",
    actions.SetDisk: lambda a: f"Dial {area(a.region)}",
    actions.UseVeto: lambda a: "Veto it",
    actions.AllowStep: lambda a: "Allow it",
    actions.AllowRest: lambda a: "Allow it, and the rest of this special action",
}

_PROMPTS: dict[type[Question], Callable[[Any], str]] = {
    questions.WhichPowerCard: lambda q: f"Round {q.round}: which power card do you play? The highest moves first.",
    questions.HowManyToCourt: lambda q: f"You may bring up to {q.limit} to court. How many come from the province?",
    questions.WhichToRecall: lambda q: f"Your province is empty. Do you take up to {q.left} more from the board?",
    questions.WhichActionCard: lambda q: "Which action card do you take?",
    questions.WhereToPlace: _where_to_place,
    questions.WhetherToUse: lambda q: f"{_explained(q.card)} Do you use it?",
    questions.WhichCaballero: lambda q: f"{_explained(q.card, q.done)} What do you do?",
    questions.WhereToMove: lambda q: (
        f"{_explained(q.card, q.done)} Where does a caballero of {SEATS[q.owner]} in {area(q.source)} go?"
    ),
    questions.WhichToGiveUp: lambda q: f"You must still give up {caballeros(q.left)}. Where does the next come from?",
    questions.WhichToDismiss: lambda q: f"Where does {SEATS[q.owner]} lose a caballero?",
    questions.WhichToTakeBack: lambda q: "In secret: which power card do you take back?",
    questions.WhereToDial: _where_to_dial,
    questions.WhetherToVeto: _whether_to_veto,
}
