"""The eight yellow cards: whom each can help in the current pause, and what it does."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from tablestream.rules import Action, Seat
from tablestream.titles.lotr.actions import PlayYellowCard
from tablestream.titles.lotr.events import YellowCardPlayed
from tablestream.titles.lotr.frames import (
    CardPhase,
    Gift,
    Lull,
    PendingRoll,
    PendingTile,
    RollResult,
    TilePhase,
    TokenCheck,
)
from tablestream.titles.lotr.pieces import Card, Face, Tile
from tablestream.titles.lotr.rules.corruption import heal
from tablestream.titles.lotr.rules.rolls import count_as
from tablestream.titles.lotr.rules.scenarios import tokens_missing
from tablestream.titles.lotr.rules.state import GameState
from tablestream.titles.lotr.rules.supply import draw

LEMBAS_HAND = 6


class _Yellow(NamedTuple):
    beneficiaries: Callable[[GameState, Seat], Sequence[Seat | None]]
    """Whom the holder could help now. Empty if the card would do nothing."""
    help: Callable[[GameState, Any], None]


def _short_of_tokens(game: GameState, holder: Seat) -> Sequence[Seat]:
    if not isinstance(game.agenda[-1], TokenCheck):
        return ()
    return [seat for seat in game.table.living if tokens_missing(game.table, seat)]


def _athelas(game: GameState, seat: Seat) -> None:
    check = game.agenda.pop()
    assert isinstance(check, TokenCheck)
    game.agenda.append(TokenCheck(seat, check.waiting))


def _able_to_give(game: GameState, holder: Seat) -> Sequence[Seat]:
    table = game.table
    if len(table.living) == 1:
        return ()
    return [seat for seat in table.living if len(table.players[seat].hand) > (seat == holder)]


def _miruvor(game: GameState, seat: Seat) -> None:
    game.agenda.append(Gift(seat))


def _hurt_by_roll(game: GameState, holder: Seat) -> Sequence[Seat]:
    pause = game.agenda[-1]
    return (pause.seat,) if isinstance(pause, RollResult) and pause.face is not Face.BLANK else ()


def _facing_a_priced_sundial(game: GameState, holder: Seat) -> Sequence[None]:
    pause = game.agenda[-1]
    return (None,) if isinstance(pause, PendingTile) and pause.tile in (Tile.SUNDIAL_CARDS, Tile.SUNDIAL_ITEMS) else ()


def _cancel(game: GameState, seat: Seat | None) -> None:
    game.agenda.pop()


def _about_to_roll(game: GameState, holder: Seat) -> Sequence[Seat]:
    pause = game.agenda[-1]
    return (pause.seat,) if isinstance(pause, PendingRoll) else ()


def _belt(game: GameState, seat: Seat) -> None:
    pending = game.agenda.pop()
    assert isinstance(pending, PendingRoll)
    count_as(game, pending, Face.BLANK)


def _corrupted(game: GameState, holder: Seat) -> Sequence[Seat]:
    return [seat for seat in game.table.living if game.table.players[seat].position]


def _cards_held(game: GameState, seat: Seat) -> int:
    # Pledged cards may yet come back, so they still count.
    pledged = sum(pledge.seat == seat and pledge.card is not None for pledge in game.table.pledges)
    return len(game.table.players[seat].hand) + pledged


def _short_of_cards(game: GameState, holder: Seat) -> Sequence[Seat]:
    return [seat for seat in game.table.living if _cards_held(game, seat) - (seat == holder) < LEMBAS_HAND]


def _lembas(game: GameState, seat: Seat) -> None:
    draw(game, seat, LEMBAS_HAND - _cards_held(game, seat))


def _next_phase(game: GameState) -> int:
    """Return the place on the agenda of what is due now, skipping `Lull` frames."""
    index = -1
    while isinstance(game.agenda[index], Lull):
        index -= 1
    return index


def _due_to_turn_a_tile(game: GameState, holder: Seat) -> Sequence[Seat]:
    phase = game.agenda[_next_phase(game)]
    return (phase.seat,) if isinstance(phase, TilePhase) and game.table.players[phase.seat].alive else ()


def _phial(game: GameState, seat: Seat) -> None:
    game.agenda[_next_phase(game)] = CardPhase(seat)


_YELLOW = {
    Card.ATHELAS: _Yellow(_short_of_tokens, _athelas),
    Card.MIRUVOR: _Yellow(_able_to_give, _miruvor),
    Card.MITHRIL: _Yellow(_hurt_by_roll, _cancel),
    Card.STAFF: _Yellow(_facing_a_priced_sundial, _cancel),
    Card.BELT: _Yellow(_about_to_roll, _belt),
    Card.ELESSAR: _Yellow(_corrupted, heal),
    Card.LEMBAS: _Yellow(_short_of_cards, _lembas),
    Card.PHIAL: _Yellow(_due_to_turn_a_tile, _phial),
}


def plays(game: GameState, holder: Seat) -> list[Action]:
    """Return every way in which a seat could play a yellow card now."""
    return [
        PlayYellowCard(card, beneficiary)
        for card in game.table.players[holder].hand
        if card in _YELLOW
        for beneficiary in _YELLOW[card].beneficiaries(game, holder)
    ]


def play(game: GameState, seat: Seat, action: PlayYellowCard) -> None:
    game.emit(YellowCardPlayed(seat, action.card, action.beneficiary))
    _YELLOW[action.card].help(game, action.beneficiary)
