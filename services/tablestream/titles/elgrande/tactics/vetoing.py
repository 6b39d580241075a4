"""Whether to spend a Veto: the special action is simulated, and its harm compared with keeping the Veto."""

from collections.abc import Callable
from math import sqrt

from tablestream.rules import Action, Decision, Seat
from tablestream.rules.tactics import Ratings
from tablestream.titles.elgrande import frames
from tablestream.titles.elgrande.actions import AllowStep, UseVeto
from tablestream.titles.elgrande.game import ElGrande
from tablestream.titles.elgrande.tactics.outlook import Outlook

_ALLOW, _VETO = AllowStep(), UseVeto()
_WITHIN_AN_ACTION = (frames.Intriguing, frames.AskingVeto, frames.GivingUp, frames.Dismissing, frames.Dialling)
_SLIGHT = 0.01


def held(outlook: Outlook) -> float:
    """Return what the seat's Vetoes are worth."""
    return outlook.weights.veto * sum(veto.seat == outlook.seat for veto in outlook.table.vetoes)


def rate(outlook: Outlook, choose: Callable[[ElGrande, Decision], Action]) -> Ratings:
    """Rate stopping a step against letting it pass. `choose` answers for anybody within the action."""
    seat, table = outlook.seat, outlook.table

    def total(game: ElGrande) -> float:
        return Outlook(game, seat, outlook.weights).total()

    stopped, allowed = outlook.game.copy(), outlook.game.copy()
    stopped.act(seat, _VETO)
    allowed.act(seat, _ALLOW)
    if_stopped, if_stopped_later = total(stopped), []
    while _goes_on(allowed, table.actor):
        decision = allowed.required()[0]
        vetoing = type(allowed.agenda[-1]) is frames.AskingVeto
        if vetoing and decision.seat == seat:
            later = allowed.copy()
            later.act(seat, _VETO)
            if_stopped_later.append(total(later))
        allowed.act(decision.seat, _ALLOW if vetoing else choose(allowed, decision))
    expiry = min(veto.last_round for veto in table.vetoes if veto.seat == seat)
    turns = sum(other != seat for other in outlook.waiting) + (expiry > table.round) * (len(table.seats) - 1)
    if_kept = total(allowed) + outlook.weights.veto_patience * sqrt(turns)
    return {_ALLOW: max([if_kept, *if_stopped_later]) + _SLIGHT, _VETO: if_stopped}


def _goes_on(game: ElGrande, actor: Seat | None) -> bool:
    return not game.over and game.table.actor == actor and isinstance(game.agenda[-1], _WITHIN_AN_ACTION)
