"""Builds a seat's outlook from a game, leaving out all that the seat can't know."""

from tablestream.rules import Frame
from tablestream.titles.lotr import frames as fr
from tablestream.titles.lotr.boards import BOARDS
from tablestream.titles.lotr.cards import FEATURE_CARDS
from tablestream.titles.lotr.pieces import Challenge, Location
from tablestream.titles.lotr.rules.state import GameState
from tablestream.titles.lotr.tactics.outlook import AFTER_CARD, Outlook, Phase

_FEATURE_CARDS = frozenset(FEATURE_CARDS)
_SCENARIOS = {place: min(scenario for scenario in BOARDS if scenario >= place) for place in Location}
_DRAWS_FOR_A_WILD = 2


def observe(game: GameState, seat: int) -> Outlook:
    """Return a seat's outlook on a game that is still running."""
    table, players = game.table, game.table.players
    scenario, unclaimed = _SCENARIOS[table.location], frozenset(table.unclaimed)
    outlook = Outlook(
        me=seat,
        hand=players[seat].hand,
        scenario=scenario,
        phase=Phase.BEFORE_GIFTS if table.location is Location.BAG_END else Phase.TILE,
        active=table.active,
        bearer=table.active if table.bearer is None else table.bearer,
        sauron=table.sauron,
        living=table.living,
        positions=[player.position for player in players],
        hand_sizes=[len(player.hand) for player in players],
        shields=[player.shields for player in players],
        tokens=[player.tokens for player in players],
        rolls=[0] * len(players),
        debts=[0] * len(players),
        markers=table.markers.copy() or dict.fromkeys(BOARDS[scenario].lines, 0),
        events_passed=table.events_passed,
        tiles=tuple(sorted(table.tiles)),
        foreseen=table.foreseen,
        ring_used=table.ring_used,
        gandalf_cards=table.gandalf_cards,
        # Cards set aside count too, as nobody knows which they are.
        in_hands=_FEATURE_CARDS.difference(unclaimed, table.spent, [pledge.card for pledge in table.pledges]),
        unclaimed=unclaimed,
        people=game.people,
        hard=game.setup.options["sauron"] == "10",
        strict=game.strict,
        ring_owed=game.strict and table.in_scenario and not table.ring_used,
    )
    for frame in game.agenda:
        _note(outlook, frame)
    return outlook


def _note(outlook: Outlook, frame: Frame) -> None:
    match frame:
        case fr.NextTurn(seat) if outlook.clockwise(seat)[0] != outlook.active:
            outlook.phase = Phase.TURN_OVER
        case fr.TilePhase(seat) if seat in outlook.living:
            outlook.phase = Phase.TILE
        case fr.CardPhase(seat, colour) if seat in outlook.living:
            outlook.phase = Phase.FIRST_CARD if colour is None else AFTER_CARD[colour]
        case fr.Advance(seat, line, steps) if seat in outlook.living:
            outlook.advance(line, steps)
        case fr.PendingRoll(seat):
            outlook.rolls[seat] += 1
        case fr.RollResult(seat, face):
            outlook.result = (seat, face)
        case fr.PendingEvent():
            outlook.event_due = True
        case fr.PendingTile(_, tile):
            outlook.tile_due = tile
        case fr.Payment(Challenge.FORCED_DISCARD, seats, owed):
            outlook.debts[seats[0]] += owed.cards
        case fr.Rescue(seat) if not outlook.debts[seat]:
            # What it lacks is a Wild, which a few more cards would probably bring.
            outlook.debts[seat] = outlook.hand_sizes[seat] + _DRAWS_FOR_A_WILD
        case fr.TokenCheck(spared):
            outlook.checking_tokens, outlook.spared = True, spared
        case fr.MountDoom(seat):
            outlook.attempting = seat


def pause_of(game: GameState) -> Frame:
    """Return the frame that the game stands at, looking past the choices that aid brings."""
    return next(frame for frame in reversed(game.agenda) if not isinstance(frame, (fr.GandalfPick, fr.Gift)))
