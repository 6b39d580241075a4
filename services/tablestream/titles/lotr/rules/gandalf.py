"""Calling Gandalf, and his five cards. What can be picked depends on public facts alone."""

from collections.abc import Callable
from itertools import permutations
from typing import Any, NamedTuple

from tablestream.rules import Decision, Frame, Seat
from tablestream.titles.lotr import events as ev
from tablestream.titles.lotr.actions import CallGandalf, OrderTiles, UseGandalfCard
from tablestream.titles.lotr.cards import GANDALF_PRICE
from tablestream.titles.lotr.frames import Advance, GandalfPick, Lull, Payment, PendingEvent, Rescue, TileOrdering
from tablestream.titles.lotr.pieces import Challenge, GandalfCard, Symbol
from tablestream.titles.lotr.questions import WhatOrder, WhichGandalfCard
from tablestream.titles.lotr.rules.corruption import heal
from tablestream.titles.lotr.rules.lines import free_to_move
from tablestream.titles.lotr.rules.payments import pay_symbols
from tablestream.titles.lotr.rules.pledges import coverings
from tablestream.titles.lotr.rules.state import GameState
from tablestream.titles.lotr.rules.supply import draw

PRICE = GANDALF_PRICE
_GUIDANCE_WILDS = 2
_TILES_FORESEEN = 3


class Help(NamedTuple):
    """One Gandalf card."""

    description: str
    uses: Callable[[GameState], list[UseGandalfCard]]
    happen: Callable[[GameState, Any], None]


def _interrupted(game: GameState) -> Frame:
    """Return the pause that Gandalf was called in, or would be. A rescue belongs to the payment below it."""
    return next(frame for frame in reversed(game.agenda) if not isinstance(frame, (GandalfPick, Rescue)))


def _magic_uses(game: GameState) -> list[UseGandalfCard]:
    due = isinstance(_interrupted(game), PendingEvent) and game.table.next_event() is not Challenge.RING_IS_MINE
    return [UseGandalfCard(GandalfCard.MAGIC)] if due else []


def _magic(game: GameState, use: UseGandalfCard) -> None:
    game.agenda.pop()
    game.emit(ev.EventSkipped(game.table.next_event()))


def _healing_uses(game: GameState) -> list[UseGandalfCard]:
    table = game.table
    hurt = [seat for seat in table.clockwise(table.active) if table.players[seat].position]
    return [UseGandalfCard(GandalfCard.HEALING, seat) for seat in hurt]


def _persistence_uses(game: GameState) -> list[UseGandalfCard]:
    return [UseGandalfCard(GandalfCard.PERSISTENCE, seat) for seat in game.table.clockwise(game.table.active)]


def _foresight_uses(game: GameState) -> list[UseGandalfCard]:
    table = game.table
    seats = table.clockwise(table.active) if table.in_scenario and table.tiles else ()
    return [UseGandalfCard(GandalfCard.FORESIGHT, seat) for seat in seats]


def _foresight(game: GameState, use: UseGandalfCard) -> None:
    assert use.beneficiary is not None
    tiles = game.table.tiles[:_TILES_FORESEEN]
    game.emit(ev.TilesForeseen(use.beneficiary, len(tiles), tiles))
    game.agenda.append(TileOrdering(use.beneficiary))


def _guidance_uses(game: GameState) -> list[UseGandalfCard]:
    table, pause = game.table, _interrupted(game)
    if free_to_move(game, pause):
        return [UseGandalfCard(GandalfCard.GUIDANCE, line=line) for line in table.open_lines()]
    if table.in_scenario and isinstance(pause, Payment) and pause.owed.symbols and pause.seats[0] == table.active:
        return [UseGandalfCard(GandalfCard.GUIDANCE)]
    return []


def _guidance(game: GameState, use: UseGandalfCard) -> None:
    if use.line is not None:
        game.agenda += (Lull(), Advance(game.table.active, use.line, _GUIDANCE_WILDS))
        return
    if isinstance(game.agenda[-1], Rescue):
        game.agenda.pop()
    payment = game.agenda[-1]
    assert isinstance(payment, Payment)
    # A cost of more than two symbols is all of one kind, so there is only ever one way.
    pay_symbols(game, coverings(Symbol.WILD, _GUIDANCE_WILDS, payment.owed.symbols)[0])


HELP = {
    GandalfCard.MAGIC: Help("the event that is about to happen is skipped", _magic_uses, _magic),
    GandalfCard.HEALING: Help("a player heals 2", _healing_uses, lambda game, use: heal(game, use.beneficiary, 2)),
    GandalfCard.PERSISTENCE: Help(
        "a player draws 4", _persistence_uses, lambda game, use: draw(game, use.beneficiary, 4)
    ),
    GandalfCard.FORESIGHT: Help("a player sees the top 3 tiles and reorders them", _foresight_uses, _foresight),
    GandalfCard.GUIDANCE: Help("the active player moves or pays with 2 Wilds", _guidance_uses, _guidance),
}
"""In the order in which they are offered. Where the caller has no hope, a timeout takes the first."""


def _uses(game: GameState) -> list[UseGandalfCard]:
    return [use for card, help in HELP.items() if card in game.table.gandalf_cards for use in help.uses(game)]


def any_playable(game: GameState, pick: GandalfPick | None = None) -> bool:
    """Return whether an unused card would do something now."""
    return any(HELP[card].uses(game) for card in reversed(game.table.gandalf_cards))


def can_be_called(game: GameState) -> bool:
    """Return whether a seat with enough shields may call him. Two who call at once don't both pay."""
    return not any(isinstance(frame, GandalfPick) for frame in game.agenda) and any_playable(game)


def hopeful_calls(game: GameState, seat: Seat) -> list[CallGandalf]:
    """Return a call for each pick that a seat which may call could hope for. The active player picks for itself."""
    return [] if seat == game.table.active or game.setup.predates(2) else list(map(CallGandalf, _uses(game)))


def call(game: GameState, seat: Seat, action: CallGandalf) -> None:
    """Pay for a card, which the active player then picks."""
    game.emit(ev.GandalfCalled(seat, PRICE, action.hope))
    game.agenda.append(GandalfPick(seat, action.hope))


def refund(game: GameState, pick: GandalfPick) -> None:
    """Give the shields back, if a yellow card played since the call has left no Gandalf card anything to do."""
    game.emit(ev.ShieldsGained(pick.caller, PRICE))


def ask_card(game: GameState, pick: GandalfPick) -> Decision:
    """Return the active player's choice of a card. A timeout takes what the caller hopes for, if it still can."""
    uses = _uses(game)
    default = uses.index(pick.hope) if pick.hope in uses else 0
    return Decision(game.table.active, WhichGandalfCard(pick.caller, pick.hope), tuple(uses), default)


def use_card(game: GameState, seat: Seat, action: UseGandalfCard) -> None:
    game.agenda.pop()
    game.emit(ev.GandalfCardUsed(seat, action.card, action.beneficiary))
    HELP[action.card].happen(game, action)


def ask_order(game: GameState, ordering: TileOrdering) -> Decision:
    """Return the orders that the foreseen tiles could go back in. A timeout leaves them as they are."""
    orders = dict.fromkeys(permutations(game.table.tiles[: game.table.foreseen]))
    return Decision(ordering.seat, WhatOrder(), tuple(map(OrderTiles, orders)))


def order_tiles(game: GameState, seat: Seat, action: OrderTiles) -> None:
    game.agenda.pop()
    game.emit(ev.TilesOrdered(seat, action.tiles))
