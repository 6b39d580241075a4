"""Options' labels and questions' prompts. Seats are called by their hobbits' names."""

from collections.abc import Callable
from typing import Any

from tablestream.rules import Action, Question
from tablestream.rules.phrases import counted
from tablestream.titles.lotr import actions as ac
from tablestream.titles.lotr import questions as qu
from tablestream.titles.lotr.cards import CARDS
from tablestream.titles.lotr.challenges import TERMS
from tablestream.titles.lotr.die import FACES
from tablestream.titles.lotr.pieces import Payer
from tablestream.titles.lotr.rules.gandalf import HELP, PRICE
from tablestream.titles.lotr.text import phrases
from tablestream.titles.lotr.text.phrases import card, hobbit, name
from tablestream.titles.lotr.tiles import TILES


def _for(beneficiary: int | None) -> str:
    return "" if beneficiary is None else f" for {hobbit(beneficiary)}"


def _remark(action: ac.PlayCard | ac.PledgeCard) -> str:
    description = CARDS[action.card].description
    return f": {description}" if description else ""


def _pledge_card(action: ac.PledgeCard) -> str:
    return f"Pay {phrases.card_as(action.card, action.symbols)}{_remark(action) if action.symbols else ''}"


def _play_card(action: ac.PlayCard) -> str:
    played, line = card(action.card), name(action.line)
    if action.stop_after is None:
        return f"Play {played} on the {line} line{_remark(action)}"
    return f"Play {played} on the {line} line, and stop after {counted(action.stop_after, 'space')}{_remark(action)}"


def _call_gandalf(action: ac.CallGandalf) -> str:
    if action.hope is None:
        return f"Call Gandalf for {PRICE} shields"
    return f"Call Gandalf for {PRICE} shields, hoping for {phrases.gandalf_pick(action.hope)}"


_LABELS: dict[type[Action], Callable[[Any], str]] = {
    ac.TurnUpTile: lambda action: "Turn up a tile",
    ac.PlayCard: _play_card,
    ac.DrawCards: lambda action: "Draw 2 cards",
    ac.Heal: lambda action: "Heal 1 step",
    ac.EndTurn: lambda action: "End the turn",
    ac.ChooseLine: lambda action: f"Move the {name(action.line)} line",
    ac.PledgeCard: _pledge_card,
    ac.PledgeToken: lambda action: f"Pay a {phrases.token(action.token)}",
    ac.PledgeShields: lambda action: f"Pay {counted(action.count, 'shield')}",
    ac.Volunteer: lambda action: "Take it on",
    ac.Decline: lambda action: "Pass",
    ac.GiveCard: lambda action: f"Give {card(action.card)} to {hobbit(action.receiver)}",
    ac.OrderTiles: lambda action: f"Next {phrases.tiles(action.tiles)}",
    ac.CarryOn: lambda action: "Carry on",
    ac.PlayYellowCard: lambda action: (
        f"Play {card(action.card)}{_for(action.beneficiary)}: {CARDS[action.card].description}"
    ),
    ac.CallGandalf: _call_gandalf,
    ac.UseGandalfCard: lambda action: f"{phrases.gandalf_pick(action)}: {HELP[action.card].description}",
    ac.PutOnRing: lambda action: "Put on the Ring: roll, then move a line up to 4 spaces",
    ac.DiscardCard: lambda action: f"Throw away {card(action.card)}",
}


def _what_payment(question: qu.WhatPayment) -> str:
    terms, owed = TERMS[question.challenge], phrases.cost(question.owed)
    if terms.payer is Payer.AFFECTED_PLAYER:
        return f"You must discard {owed}."
    if question.must_if_able:
        asked = f"You must pay {owed} if you can."
    elif question.second_round:
        asked = f"Still owed: {owed}. This is the second round, and the last. What do you put in?"
    elif terms.payer is Payer.GROUP:
        asked = f"Still owed: {owed}. What do you put in?"
    else:
        asked = f"Will you {'take' if question.owed.corruption or question.owed.rolls else 'pay'} {owed}?"
    return f"{terms.name} ({phrases.terms(question.challenge)}). {asked}"


def _which_line(question: qu.WhichLine) -> str:
    if question.landing_counts:
        return f"Which line does the Ring move by {counted(question.steps, 'space')}? You take what it lands on."
    if question.by_ring:
        return f"Which line does the Ring move by {counted(question.steps, 'space')}?"
    return "The tile's own line can't move. Which line moves instead?"


def _which_gift(question: qu.WhichGift) -> str:
    if question.receiver is None:
        return "Miruvor: will you give a card to another hobbit?"
    return f"Council: will you pass a card to {hobbit(question.receiver)}, face down?"


def _which_gandalf_card(question: qu.WhichGandalfCard) -> str:
    caller = hobbit(question.caller)
    if question.hope is None:
        return f"{caller} has called Gandalf. What does he do?"
    return f"{caller} has called Gandalf, hoping for {phrases.gandalf_pick(question.hope)}. What does he do?"


_PROMPTS: dict[type[Question], Callable[[Any], str]] = {
    qu.NextTile: lambda question: "Turn up the next tile.",
    qu.FirstCard: lambda question: "Play a card, or else draw or heal.",
    qu.SecondCard: lambda question: "Play a second card, or end your turn.",
    qu.WhichLine: _which_line,
    qu.WhatPayment: _what_payment,
    qu.DrawOrHeal: lambda question: "Will you draw or heal?",
    qu.WhichGift: _which_gift,
    qu.WhoseCard: lambda question: f"Preparations: who gets {card(question.card)}?",
    qu.WhichGandalfCard: _which_gandalf_card,
    qu.WhatOrder: lambda question: "Foresight: in what order do the coming tiles go back?",
    qu.AfterTile: lambda question: (
        f"The {TILES[question.tile].name} tile is up: {TILES[question.tile].description}. Step in?"
    ),
    qu.AfterMove: lambda question: "Play is about to go on. Step in?",
    qu.BeforeEvent: lambda question: (
        f"Next event: {TERMS[question.challenge].name} ({phrases.terms(question.challenge)}). Step in?"
    ),
    qu.BeforeRoll: lambda question: f"{hobbit(question.seat)} is about to roll. Step in?",
    qu.AfterRoll: lambda question: f"{hobbit(question.seat)} has rolled {FACES[question.face].name}. Step in?",
    qu.BeforeTokenCheck: lambda question: "Missing life tokens are about to be counted. Step in?",
    qu.BeforeElimination: lambda question: (
        f"{hobbit(question.seat)} can't pay {phrases.cost(question.owed)}, and is about to be out. Step in?"
    ),
    qu.AnyTime: lambda question: "You may do these at any time.",
}


def label(action: Action) -> str:
    return _LABELS[type(action)](action)


def prompt(question: Question) -> str:
    return _PROMPTS[type(question)](question)
