"""Which questions of one option can be answered for a seat, without showing its hand or costing it a card's moment.

Everybody can tell an answer that came at once. So a question is answered only where that tells them nothing new: they
could see that it had one option, or the answer itself shows it. The one secret that counts is whether the seat holds
Phial, which a window may betray too.
"""

from collections.abc import Callable
from typing import Any

from tablestream.rules import Decision, Frame
from tablestream.titles.lotr import frames as fr
from tablestream.titles.lotr.actions import Decline
from tablestream.titles.lotr.pieces import Card, GandalfCard
from tablestream.titles.lotr.rules import payments
from tablestream.titles.lotr.rules.asking import windows
from tablestream.titles.lotr.rules.pledges import could_cover
from tablestream.titles.lotr.rules.state import GameState


def _hand_is_known(game: GameState, decision: Decision) -> bool:
    player = game.table.players[decision.seat]
    return len(player.known_cards) == len(player.hand)


def _in_payment(game: GameState, decision: Decision) -> bool:
    table, seat, payment = game.table, decision.seat, game.agenda[-1]
    assert isinstance(payment, fr.Payment)
    if windows.offers_card(game, windows.interventions(game, seat), GandalfCard.GUIDANCE):
        return False
    if _hand_is_known(game, decision):
        return True
    if payments.must_pay(game, payment):
        # Declining shows that the seat couldn't pay, and paying with a last card shows the whole hand.
        return decision.options == (Decline(),) or len(table.players[seat].hand) == 1
    return not could_cover(table, seat, payments.helpers(game, payment), payment.owed)


_SAFE: dict[type[Frame], Callable[[GameState, Any], bool]] = {
    fr.TilePhase: lambda game, decision: Card.PHIAL not in game.table.players[decision.seat].hand,
    fr.CardPhase: _hand_is_known,
    fr.Payment: _in_payment,
    fr.Sharing: lambda game, decision: True,
    fr.GandalfPick: lambda game, decision: True,
    # Several tiles have one order only if they are all alike, which is the seer's secret.
    fr.TileOrdering: lambda game, decision: game.table.foreseen == 1,
}


def can_answer(game: GameState, decision: Decision) -> bool:
    """Return whether a required decision of one option may be answered for its seat."""
    safe = _SAFE.get(type(game.agenda[-1]))
    return safe is not None and safe(game, decision)
