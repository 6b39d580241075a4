"""A turn in a scenario: tiles first, then cards."""

from tablestream.rules import Action, Decision, Seat
from tablestream.titles.lotr.actions import DrawCards, EndTurn, Heal, PlayCard, TurnUpTile
from tablestream.titles.lotr.cards import CARDS, ROLL_AFTER_USE
from tablestream.titles.lotr.events import CardPlayed, EventStarted, TileTurnedUp, TurnStarted
from tablestream.titles.lotr.frames import (
    Advance,
    CardPhase,
    LineChoice,
    Lull,
    NextTurn,
    PendingEvent,
    PendingRoll,
    PendingTile,
    Rest,
    TilePhase,
)
from tablestream.titles.lotr.hobbits import CHARACTERS
from tablestream.titles.lotr.pieces import Symbol, Tile
from tablestream.titles.lotr.questions import DrawOrHeal, FirstCard, NextTile, SecondCard
from tablestream.titles.lotr.rules import lines, payments
from tablestream.titles.lotr.rules.corruption import corrupt, heal
from tablestream.titles.lotr.rules.state import GameState
from tablestream.titles.lotr.rules.supply import draw
from tablestream.titles.lotr.tiles import TILES

CARDS_FOR_A_REST = 2

_WILD = Symbol.WILD
_DRAW, _HEAL = DrawCards(), Heal()


def start_turn(game: GameState, turn: NextTurn) -> None:
    """Make the next living seat active."""
    seat = game.table.clockwise(turn.seat)[0]
    game.emit(TurnStarted(seat))
    game.agenda += (NextTurn(Seat((seat + 1) % game.setup.seats)), TilePhase(seat))


def ask_tile(game: GameState, phase: TilePhase) -> Decision:
    """Return the decision to turn up a tile. It has one option, and is there so that others can step in first."""
    return Decision(phase.seat, NextTile(), (TurnUpTile(),))


def turn_up_tile(game: GameState, seat: Seat, action: TurnUpTile) -> None:
    """Turn up the top tile. The six plain sundials end a scenario before the tiles can run out."""
    tile = game.table.tiles[0]
    game.emit(TileTurnedUp(seat, tile))
    if TILES[tile].line is not None:
        game.agenda[-1] = CardPhase(seat)
    # A plain sundial needs no window of its own: all that could be played in it can be played in the event's.
    game.agenda += (Lull(), PendingEvent() if tile is Tile.SUNDIAL else PendingTile(seat, tile))


def resolve_tile(game: GameState, pending: PendingTile) -> None:
    """Carry out a tile other than the plain sundial."""
    table, info = game.table, TILES[pending.tile]
    if info.line is not None and table.spaces_left(info.line):
        game.agenda.append(Advance(pending.seat, info.line, 1))
    elif info.line is not None:
        game.agenda.append(LineChoice(pending.seat, 1, by_ring=False))
    elif info.challenge is not None:
        payments.begin(game, info.challenge)
    else:
        assert table.bearer is not None
        corrupt(game, table.bearer, 1)


def start_event(game: GameState, pending: PendingEvent) -> None:
    """Make the board's next event happen, unless the Ring has to come first. Its move may end the scenario."""
    if lines.ring_precedes_event(game):
        lines.force_ring(game, PendingEvent(), Lull())
        return
    challenge = game.table.next_event()
    game.emit(EventStarted(challenge))
    payments.begin(game, challenge)


def ask_card(game: GameState, phase: CardPhase) -> Decision:
    """Return the decision on the turn's first or second card."""
    player, character = game.table.players[phase.seat], CHARACTERS[phase.seat]
    first = phase.first_colour is None
    options: list[Action] = [EndTurn()] if not first else [_DRAW, _HEAL] if player.position else [_DRAW]
    barred = phase.first_colour if character.needs_both_colours else None
    open_lines = game.table.open_lines()
    for card in dict.fromkeys(player.hand):
        if CARDS[card].colour is not barred:
            symbol = character.symbols[card]
            if symbol is _WILD:
                options += [PlayCard(card, line) for line in open_lines]
            elif symbol in open_lines:
                options.append(PlayCard(card, symbol))
    if game.strict:
        options = [way for option in options for way in (option, *_stopping_short(game, option))]
    return Decision(phase.seat, FirstCard() if first else SecondCard(), tuple(options))


def _stopping_short(game: GameState, option: Action) -> list[PlayCard]:
    if not isinstance(option, PlayCard):
        return []
    reach = min(CARDS[option.card].symbol_count, game.table.spaces_left(option.line))
    return [PlayCard(option.card, option.line, spaces) for spaces in range(reach - 1, 0, -1)]


def play_card(game: GameState, seat: Seat, action: PlayCard) -> None:
    """Move a line by a card's symbols."""
    phase, info = game.agenda.pop(), CARDS[action.card]
    assert isinstance(phase, CardPhase)
    game.emit(CardPlayed(seat, action.card, action.line, action.stop_after))
    if phase.first_colour is None:
        game.agenda.append(CardPhase(seat, info.colour))
    game.agenda.append(Lull())
    if action.card in ROLL_AFTER_USE:
        game.agenda.append(PendingRoll(seat))
    game.agenda.append(Advance(seat, action.line, action.stop_after or info.symbol_count))


def end_turn(game: GameState, seat: Seat, action: EndTurn) -> None:
    """Play no second card."""
    game.agenda.pop()


def can_heal(game: GameState, rest: Rest) -> bool:
    """Return whether a rest offers a choice."""
    return game.table.players[rest.seat].position > 0


def ask_rest(game: GameState, rest: Rest) -> Decision:
    """Return the choice between drawing and healing."""
    return Decision(rest.seat, DrawOrHeal(), (_DRAW, _HEAL))


def rest_unhurt(game: GameState, rest: Rest) -> None:
    """Draw for a hobbit who has nothing to heal."""
    draw(game, rest.seat, CARDS_FOR_A_REST)


def draw_cards(game: GameState, seat: Seat, action: DrawCards) -> None:
    """Draw, in place of playing cards or as a paid rest."""
    game.agenda.pop()
    draw(game, seat, CARDS_FOR_A_REST)


def heal_self(game: GameState, seat: Seat, action: Heal) -> None:
    """Heal, in place of playing cards or as a paid rest."""
    game.agenda.pop()
    heal(game, seat)
