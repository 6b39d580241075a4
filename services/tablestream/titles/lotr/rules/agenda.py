"""Runs the agenda: which rule handles each kind of frame, and each kind of action."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, get_args

from msgspec.structs import replace

from tablestream.rules import Action, Decision, Frame, Seat
from tablestream.rules.piles import without
from tablestream.titles.lotr import actions as ac
from tablestream.titles.lotr import frames as fr
from tablestream.titles.lotr.events import Declined
from tablestream.titles.lotr.rules import gandalf, gifts, havens, lines, payments, rolls, scenarios, turns, yellow
from tablestream.titles.lotr.rules.asking import windows
from tablestream.titles.lotr.rules.state import GameOver, GameState


def _nothing(game: GameState, frame: Frame) -> None:
    pass


def _always(game: GameState, frame: Frame) -> bool:
    return True


def _event_waits(game: GameState, pending: fr.PendingEvent) -> bool:
    # A Ring that is owed comes before the window, or Magic could end the scenario without it.
    return not lines.ring_precedes_event(game) and windows.waits(game, pending)


class _Handling(NamedTuple):
    run: Callable[[GameState, Any], None] = _nothing
    """What happens when the frame doesn't wait, or everybody asked has passed. It is off the agenda by then."""
    waits: Callable[[GameState, Any], bool] | None = None
    """Whether the game stops here for a decision. It is asked again after every interruption."""
    ask: Callable[[GameState, Any], Decision] | None = None
    """The decision, for all but windows."""


_FRAMES: dict[type[Frame], _Handling] = {
    fr.Arrival: _Handling(scenarios.arrive),
    fr.HavenStep: _Handling(havens.take_step),
    fr.NextTurn: _Handling(turns.start_turn),
    fr.Advance: _Handling(lines.advance),
    fr.MountDoom: _Handling(scenarios.attempt),
    fr.TilePhase: _Handling(waits=_always, ask=turns.ask_tile),
    fr.CardPhase: _Handling(waits=_always, ask=turns.ask_card),
    fr.TileOrdering: _Handling(waits=_always, ask=gandalf.ask_order),
    fr.Gift: _Handling(waits=gifts.can_give, ask=gifts.ask_gift),
    fr.LineChoice: _Handling(lines.move_only_line, lines.has_choice, lines.ask_line),
    fr.Payment: _Handling(payments.move_on, payments.waits, payments.ask),
    fr.Rest: _Handling(turns.rest_unhurt, turns.can_heal, turns.ask_rest),
    fr.Sharing: _Handling(gifts.lay_out_cards, gifts.has_cards_to_share, gifts.ask_share),
    fr.GandalfPick: _Handling(gandalf.refund, gandalf.any_playable, gandalf.ask_card),
    fr.PendingTile: _Handling(turns.resolve_tile, windows.waits),
    fr.Lull: _Handling(scenarios.end_if_finished, windows.waits),
    fr.PendingEvent: _Handling(turns.start_event, _event_waits),
    fr.PendingRoll: _Handling(rolls.roll, windows.waits),
    fr.RollResult: _Handling(rolls.suffer, windows.waits),
    fr.TokenCheck: _Handling(scenarios.check_tokens, windows.waits),
    fr.Rescue: _Handling(payments.after_rescue, windows.waits),
}
_PERSONAL = frozenset(get_args(fr.Personal))


def _decline(game: GameState, seat: Seat, action: ac.Decline) -> None:
    game.emit(Declined(seat))
    frame = game.agenda.pop()
    _FRAMES[type(frame)].run(game, frame)


def _carry_on(game: GameState, seat: Seat, action: ac.CarryOn) -> None:
    window: Any = game.agenda.pop()
    if waiting := without(window.waiting, seat):
        game.agenda.append(replace(window, waiting=waiting))
    else:
        _FRAMES[type(window)].run(game, window)


_ACTIONS: dict[type[Action], Callable[[GameState, Seat, Any], None]] = {
    ac.TurnUpTile: turns.turn_up_tile,
    ac.PlayCard: turns.play_card,
    ac.DrawCards: turns.draw_cards,
    ac.Heal: turns.heal_self,
    ac.EndTurn: turns.end_turn,
    ac.ChooseLine: lines.choose_line,
    ac.PledgeCard: payments.pledge_card,
    ac.PledgeToken: payments.pledge_token,
    ac.PledgeShields: payments.pledge_shields,
    ac.Volunteer: payments.volunteer,
    ac.Decline: _decline,
    ac.GiveCard: gifts.give_card,
    ac.OrderTiles: gandalf.order_tiles,
    ac.CarryOn: _carry_on,
    ac.PlayYellowCard: yellow.play,
    ac.CallGandalf: gandalf.call,
    ac.UseGandalfCard: gandalf.use_card,
    ac.PutOnRing: lines.put_on_ring,
    ac.DiscardCard: windows.discard,
}


def run(game: GameState) -> None:
    """Work through the agenda until somebody has to decide, or the game ends."""
    agenda, players = game.agenda, game.table.players
    try:
        while True:
            frame: Any = agenda[-1]
            kind = type(frame)
            if kind in _PERSONAL and not players[frame.seat].alive:
                agenda.pop()
                continue
            happen, waits, _ = _FRAMES[kind]
            if waits is not None and waits(game, frame):
                return
            agenda.pop()
            happen(game, frame)
    except GameOver:
        return


def answer(game: GameState, seat: Seat, action: Action) -> None:
    """Carry out a legal action, and run on."""
    try:
        _ACTIONS[type(action)](game, seat, action)
    except GameOver:
        return
    run(game)


def awaited(game: GameState) -> Sequence[Decision]:
    """Return the decisions that the top frame waits for."""
    frame: Any = game.agenda[-1]
    ask = _FRAMES[type(frame)].ask
    return windows.ask(game, frame) if ask is None else (ask(game, frame),)
