"""A scenario's start and end: the token check, the Ring's next bearer, and Mount Doom."""

from tablestream.rules import Seat
from tablestream.titles.lotr import events as ev
from tablestream.titles.lotr.boards import BOARDS
from tablestream.titles.lotr.frames import Arrival, HavenStep, Lull, MountDoom, NextTurn, PendingRoll, TokenCheck
from tablestream.titles.lotr.hobbits import CHARACTERS
from tablestream.titles.lotr.pieces import Ending, Location, Token
from tablestream.titles.lotr.rules.corruption import corrupt
from tablestream.titles.lotr.rules.state import GameState, end_game
from tablestream.titles.lotr.rules.supply import draw, draw_big_shield
from tablestream.titles.lotr.rules.table import Table

CARDS_FOR_THE_BEARER = 2


def tile_stream(location: Location) -> str:
    """Return the random stream that shuffles a board's tiles."""
    return f"tiles/{location.name.lower()}"


def arrive(game: GameState, arrival: Arrival) -> None:
    """Start a safe haven or a scenario."""
    table = game.table
    game.emit(ev.LocationReached(arrival.location))
    if table.in_scenario:
        game.emit(ev.TilesShuffled(tuple(game.chance.shuffled(tile_stream(table.location), table.tiles))))
        game.agenda.append(NextTurn(table.active))
    else:
        game.agenda.append(HavenStep(1))


def finished(table: Table) -> bool:
    """Return whether the main line or the events have run out."""
    board = BOARDS[table.location]
    return table.events_passed == len(board.events) or not table.spaces_left(board.main_line)


def end_if_finished(game: GameState, lull: Lull) -> None:
    """End a finished scenario. That replaces the whole agenda, so it can't happen twice."""
    if finished(game.table):
        game.emit(ev.ScenarioEnded(game.table.location))
        game.agenda[:] = [MountDoom() if game.table.location is Location.MORDOR else TokenCheck()]


def tokens_missing(table: Table, seat: Seat) -> int:
    """Return how many steps the token check would cost a seat."""
    return max(0, CHARACTERS[seat].token_kinds_needed - len(set(table.players[seat].tokens)))


def check_tokens(game: GameState, check: TokenCheck) -> None:
    """Charge for missing life tokens, hand on the Ring, and leave for the next location."""
    table = game.table
    for seat in table.clockwise(table.active):
        if seat != check.spared and (steps := tokens_missing(table, seat)):
            corrupt(game, seat, steps)
    assert table.bearer is not None
    bearer = max(table.clockwise(table.bearer + 1), key=lambda seat: table.players[seat].tokens.count(Token.RING))
    game.emit(ev.RingPassed(bearer))
    draw(game, bearer, CARDS_FOR_THE_BEARER)
    for seat in table.living:
        draw(game, seat, CHARACTERS[seat].draws_after_scenario)
    game.emit(ev.TokensReturned())
    game.agenda.append(Arrival(Location(table.location + 1)))


def attempt(game: GameState, doom: MountDoom) -> None:
    """Win if the last attempt was survived. Otherwise the active player, who is always a living one, tries."""
    table = game.table
    if doom.seat is not None and table.players[doom.seat].alive:
        draw_big_shield(game, doom.seat)
        end_game(game, Ending.RING_DESTROYED)
    if not table.living:
        end_game(game, Ending.FAILED_AT_MOUNT_DOOM)
    game.emit(ev.AttemptStarted(table.active))
    game.agenda += (MountDoom(table.active), PendingRoll(table.active))
