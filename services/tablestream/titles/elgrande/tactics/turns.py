"""Choosing an action card, and fitting its placement and special action together."""

from collections.abc import Iterator

from tablestream.rules import Action, Decision
from tablestream.rules.tactics import Ratings
from tablestream.titles.elgrande.actions import PlaceCaballero, StopPlacing, TakeActionCard, UseSpecialActionFirst
from tablestream.titles.elgrande.cards import FACES, Card
from tablestream.titles.elgrande.frames import Intriguing, OfferingSpecialAction, Placing
from tablestream.titles.elgrande.questions import WhereToPlace, WhetherToUse
from tablestream.titles.elgrande.rules.intrigue import LIMITS
from tablestream.titles.elgrande.tactics.effects import USES, Effect, Order
from tablestream.titles.elgrande.tactics.evaluation import King, worth
from tablestream.titles.elgrande.tactics.outlook import Outlook
from tablestream.titles.elgrande.tactics.placing import AROUND, Placement, plan

_SPECIAL_FIRST, _STOP = UseSpecialActionFirst(), StopPlacing()
_ACTION_FIRST, _PREPARED, _PLACEMENT_FIRST = Order
_WORTH_USING = 1e-6
_A_MOVE = 1.5
"""Roughly what a stack 1 action gains with each caballero."""
_SAFE_FROM_A_VETO = 2.0
"""A special action that gains more than this is likely to be stopped by an opponent who can."""


def rate_cards(outlook: Outlook, decision: Decision) -> Ratings:
    """Rate each action card by the best turn that it allows."""
    table, ratings = outlook.table, Ratings()
    watched = any(veto.seat != outlook.seat for veto in table.vetoes)
    for option in decision.options:
        assert isinstance(option, TakeActionCard)
        card, limit = option.card, FACES[option.card].stack
        plain = _plain(outlook, limit)
        extra = max([gain for gain, _ in _turns(outlook, card, limit, plain, True)], default=0) - plain.gain
        if watched and extra > _SAFE_FROM_A_VETO:
            extra = (extra + _SAFE_FROM_A_VETO) / 2
        if card is Card.KING and outlook.waiting:
            # Even unused, the card keeps the King where he is.
            settled = outlook.models[table.king].with_king(King.SETTLED)
            ratings[option] = plain.gain + max(extra, _change(outlook, Effect(models={table.king: settled})))
            ratings[option] += outlook.weights.king_card
        else:
            ratings[option] = plain.gain + max(extra, 0)
    return ratings


def at_a_glance(outlook: Outlook, card: Card) -> float:
    """Return what a card's special action would gain on the board as it is. It is far quicker than `rate_cards`."""
    if limits := LIMITS.get(card):
        return _A_MOVE * min(4, max(limits.moves, limits.places))
    return max([0, *[_change(outlook, effect) for effect in USES[card].effects(outlook, card)]])


def rate_placement_alone(outlook: Outlook, decision: Decision) -> Ratings:
    """Rate the first step of the best placement, with no thought of the special action."""
    assert isinstance(decision.question, WhereToPlace)
    plain = _plain(outlook, decision.question.left)
    return {_first_step(plain): plain.gain}


def rate_placement(outlook: Outlook, decision: Decision) -> Ratings:
    """Rate the first step of each good way to finish the turn."""
    question, pending = decision.question, outlook.game.agenda[-2]
    assert isinstance(question, WhereToPlace)
    plain = _plain(outlook, question.left)
    ratings = {_first_step(plain): plain.gain + _WORTH_USING}
    if isinstance(pending, OfferingSpecialAction | Intriguing):
        orders = USES[pending.card].orders
        if _PREPARED in orders or (question.may_defer and _ACTION_FIRST in orders):
            for gain, step in _turns(outlook, pending.card, question.left, plain, question.may_defer):
                if step not in ratings or gain > ratings[step]:
                    ratings[step] = gain
    return ratings


def rate_special(outlook: Outlook, decision: Decision) -> Ratings:
    """Rate each use of a special action, with the placement if that is still to come."""
    question, pending = decision.question, outlook.game.agenda[-2]
    assert isinstance(question, WhetherToUse)
    limit = pending.left if isinstance(pending, Placing) else 0
    plain = _plain(outlook, limit)
    ratings = {decision.options[-1]: plain.gain + _WORTH_USING}
    for effect in USES[question.card].effects(outlook, question.card):
        ratings[effect.action] = _change(outlook, effect) + _placement_after(outlook, effect, limit, plain).gain
    return ratings


def _turns(
    outlook: Outlook, card: Card, limit: int, plain: Placement, may_defer: bool
) -> Iterator[tuple[float, Action]]:
    """Yield the gain and the first step of each way to place and to use the special action."""
    effects, orders = USES[card]
    if _PLACEMENT_FIRST in orders:
        placed = outlook.after(plain.board, plain.court)
        for effect in effects(placed, card):
            yield plain.gain + _change(placed, effect), _first_step(plain)
    prepared, first = _PREPARED in orders, may_defer and _ACTION_FIRST in orders
    if prepared or first:
        areas = AROUND[outlook.table.king]
        for effect in effects(outlook, card):
            change = _change(outlook, effect)
            if prepared:
                placement = plain
                if not effect.models.keys().isdisjoint(areas):
                    placement = plan(
                        outlook, areas, limit, outlook.models | effect.models, outlook.board, outlook.court
                    )
                yield change + placement.gain, _first_step(placement)
            if first:
                yield change + _placement_after(outlook, effect, limit, plain).gain, _SPECIAL_FIRST


def _plain(outlook: Outlook, limit: int) -> Placement:
    return plan(outlook, AROUND[outlook.table.king], limit, outlook.models, outlook.board, outlook.court)


def _placement_after(outlook: Outlook, effect: Effect, limit: int, plain: Placement) -> Placement:
    if not limit or effect.scores or not (effect.models or effect.board or effect.to_court):
        return plain
    areas, court = AROUND[effect.king or outlook.table.king], outlook.court + effect.to_court
    return plan(outlook, areas, limit, outlook.models | effect.models, outlook.board | effect.board, court)


def _change(outlook: Outlook, effect: Effect) -> float:
    models, board, total = outlook.models, outlook.board, effect.gain
    for area, model in effect.models.items():
        total += worth(model, board[area]) - worth(models[area], board[area])
    for area, counts in effect.board.items():
        total += worth(models[area], counts) - worth(models[area], board[area])
    return total


def _first_step(placement: Placement) -> Action:
    return _STOP if placement.first is None else PlaceCaballero(placement.first)
