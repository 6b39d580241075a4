"""When the Ring, Gandalf and the yellow cards are worth using, and for whom."""

from collections.abc import Iterable

from tablestream.rules import Action, Seat
from tablestream.rules.piles import without
from tablestream.rules.tactics import Ratings
from tablestream.titles.lotr import frames as fr
from tablestream.titles.lotr.actions import CallGandalf, PlayYellowCard, PutOnRing, UseGandalfCard
from tablestream.titles.lotr.boards import BOARDS
from tablestream.titles.lotr.challenges import TERMS
from tablestream.titles.lotr.die import FACES
from tablestream.titles.lotr.pieces import Card, Face, GandalfCard, Payer, Tile
from tablestream.titles.lotr.rules import gandalf
from tablestream.titles.lotr.rules.state import GameState
from tablestream.titles.lotr.rules.yellow import LEMBAS_HAND
from tablestream.titles.lotr.tactics.effects import unreliable
from tablestream.titles.lotr.tactics.evaluation import endangered, shift_odds, value
from tablestream.titles.lotr.tactics.observation import pause_of
from tablestream.titles.lotr.tactics.outlook import Outlook, Phase
from tablestream.titles.lotr.tactics.paying import share, value_if_met, value_if_unmet, value_with_guidance
from tablestream.titles.lotr.tactics.turns import rate_lines
from tablestream.titles.lotr.tiles import TILES

AID = (PlayYellowCard, CallGandalf, PutOnRing)
_PATIENCE = 0.02
"""In log-odds: aid is kept unless using it now is better by this much."""
_SHIELDS_IN_THE_SCORE = 0.002
"""What a call to Gandalf must add to the value, since shields that are kept count in a win."""
_FEWEST_FROM_LEMBAS = 3
_USUAL_RING_STEPS = 3
_TO_PAY = UseGandalfCard(GandalfCard.GUIDANCE)


def expect_the_worst(outlook: Outlook) -> None:
    """Take the event that is due as failed, if the bots can't pay for it and failing would put a hobbit out."""
    outlook.event_fails = _is_beyond_the_bots(outlook)
    outlook.event_fails = outlook.event_fails and endangered(outlook)


def _is_beyond_the_bots(outlook: Outlook) -> bool:
    if not outlook.event_due or outlook.finished():
        return False
    challenge = BOARDS[outlook.scenario].events[outlook.events_passed]
    terms = TERMS[challenge]
    if terms.payer is Payer.EACH_PLAYER:
        return bool(unreliable(outlook, challenge))
    if terms.payer is Payer.ACTIVE_PLAYER:
        return outlook.active in outlook.company()
    return terms.payer in (Payer.GROUP, Payer.ONE_PLAYER) and share(outlook.copy(), terms.cost, outlook.bots()) is None


def _value_with_aid(outlook: Outlook) -> float:
    outlook.event_fails = outlook.event_fails and _is_beyond_the_bots(outlook)
    return value(outlook)


def rate_aid(game: GameState, outlook: Outlook, options: Iterable[Action]) -> tuple[float, Ratings]:
    """Return the value that aid must beat, and the ratings of whichever of it makes sense in this pause."""
    pause = game.agenda[-1]
    if isinstance(pause, fr.Payment):
        return _rate_in_payment(game, outlook, pause, options)
    if isinstance(pause, fr.PendingTile) and PlayYellowCard(Card.STAFF) in options:
        return _rate_staff(outlook, pause.tile)
    for_ring = isinstance(pause, fr.PendingRoll) and pause.for_ring
    # Aid that can be used at any time is weighed only where it can change a choice or save a life.
    timely = (
        isinstance(pause, (fr.TilePhase, fr.CardPhase, fr.PendingEvent, fr.TokenCheck))
        or outlook.tile_due is Tile.RING
        or endangered(outlook)
    )
    options = [option for option in options if timely or _is_tied_to_this_pause(option)]
    if not options:
        return 0.0, {}
    to_beat = shift_odds(_after_ring_roll(outlook.copy()) if for_ring else value(outlook.copy()), _PATIENCE)
    ratings: Ratings = {}
    for option in options:
        after = outlook.copy()
        if isinstance(option, PlayYellowCard):
            if _play_yellow(game, after, option):
                ratings[option] = (
                    _best_ring_move(after, Face.BLANK)
                    if for_ring and option.card is Card.BELT
                    else _value_with_aid(after)
                )
        elif isinstance(option, CallGandalf):
            ratings |= _rate_call(game, after)
        # Before a tile the Ring can wait: a deadly tile opens a window, and the turn goes on to its cards.
        elif not isinstance(pause, fr.TilePhase):
            ratings[option] = _with_ring(after, to_beat)
    return to_beat, ratings


def _rate_call(game: GameState, outlook: Outlook) -> Ratings:
    """Rate a call to Gandalf, which names the best pick as its hope where another seat will pick."""
    outlook.shields[outlook.me] -= gandalf.PRICE
    uses = [use for card, help in gandalf.HELP.items() if card in outlook.gandalf_cards for use in help.uses(game)]
    can_hope = bool(gandalf.hopeful_calls(game, Seat(outlook.me)))
    if not can_hope and outlook.active in outlook.company():
        uses = uses[:1]  # A person who can't be told what the call is for may well take the default.
    ratings = rate_gandalf_cards(game, outlook, uses)
    best = max(uses, key=lambda use: ratings.get(use, -1))
    return {CallGandalf(best if can_hope else None): ratings.get(best, 0) - _SHIELDS_IN_THE_SCORE}


def _is_tied_to_this_pause(option: Action) -> bool:
    return isinstance(option, PlayYellowCard) and option.card in (Card.MITHRIL, Card.BELT, Card.PHIAL)


def _rate_in_payment(
    game: GameState, outlook: Outlook, payment: fr.Payment, options: Iterable[Action]
) -> tuple[float, Ratings]:
    guidance = GandalfCard.GUIDANCE
    if CallGandalf() not in options or guidance not in outlook.gandalf_cards or not gandalf.HELP[guidance].uses(game):
        return 0.0, {}
    after = outlook.copy()
    after.shields[after.me] -= gandalf.PRICE
    after.gandalf_cards = without(after.gandalf_cards, guidance)
    paid = value_with_guidance(after, payment)
    to_beat = shift_odds(value_if_unmet(outlook, payment.challenge, game.table.pledges), _PATIENCE)
    return to_beat, {} if paid is None else {CallGandalf(): paid}


def _rate_staff(outlook: Outlook, tile: Tile) -> tuple[float, Ratings]:
    challenge, paid, cancelled = TILES[tile].challenge, outlook.copy(), outlook.copy()
    assert challenge is not None
    to_beat = value_if_unmet(outlook, challenge)
    if share(paid, TERMS[challenge].cost, outlook.bots()) is not None:
        to_beat = max(to_beat, value_if_met(paid, challenge, outlook.me))
    cancelled.spend(Card.STAFF)
    return to_beat, {PlayYellowCard(Card.STAFF): value(cancelled)}


def _play_yellow(game: GameState, outlook: Outlook, play: PlayYellowCard) -> bool:
    """Play a yellow card on the outlook, and return whether that is worth rating."""
    seat, pause = play.beneficiary, game.agenda[-1]
    assert seat is not None
    outlook.spend(play.card)
    match play.card:
        case Card.ATHELAS:
            outlook.spared = seat
        case Card.MITHRIL:
            outlook.result = None
        case Card.BELT:
            outlook.rolls[seat] -= 1
        case Card.ELESSAR:
            outlook.heal(seat)
        case Card.LEMBAS if LEMBAS_HAND - outlook.hand_sizes[seat] >= _FEWEST_FROM_LEMBAS:
            outlook.hand_sizes[seat] = LEMBAS_HAND
        case Card.MIRUVOR if isinstance(pause, fr.Rescue) and seat != pause.seat:
            outlook.lose_card(seat)
            outlook.hand_sizes[pause.seat] += 1
        case Card.PHIAL if not _foresees_an_activity(game, outlook.me):
            outlook.phase = Phase.FIRST_CARD
        case _:
            return False
    return True


def _foresees_an_activity(game: GameState, seat: int) -> bool:
    return game.table.foreseer == seat and TILES[game.table.tiles[0]].line is not None


def rate_gandalf_cards(game: GameState, outlook: Outlook, uses: Iterable[Action]) -> Ratings:
    """Rate the ways to use a call that has been paid for."""
    ratings: Ratings = {}
    for use in uses:
        assert isinstance(use, UseGandalfCard)
        # A seat can count only on its own way of ordering the tiles.
        if use.card is GandalfCard.FORESIGHT and use.beneficiary != outlook.me:
            continue
        after = outlook.copy()
        after.gandalf_cards = without(after.gandalf_cards, use.card)
        if use == _TO_PAY and isinstance(pause := pause_of(game), fr.Payment):
            ratings[use] = 0.0 if value_with_guidance(after, pause) is None else 1.0
        else:
            _use_gandalf_card(after, use)
            ratings[use] = _value_with_aid(after)
    return ratings


def _use_gandalf_card(outlook: Outlook, use: UseGandalfCard) -> None:
    match use:
        case UseGandalfCard(GandalfCard.FORESIGHT):
            outlook.foreseen = 3
        case UseGandalfCard(GandalfCard.MAGIC):
            outlook.events_passed += 1
            outlook.event_due = False
        case UseGandalfCard(GandalfCard.HEALING, int(seat)):
            outlook.heal(seat, 2)
        case UseGandalfCard(GandalfCard.PERSISTENCE, int(seat)):
            outlook.hand_sizes[seat] += 4
        case _ if use.line is not None:
            outlook.advance(use.line, 2)
        case _:
            outlook.debts[outlook.active] = 0


def _with_ring(outlook: Outlook, to_beat: float) -> float:
    outlook.ring_used, outlook.ring_owed = True, False
    outlook.rolls[outlook.bearer] += 1
    # Going through the six faces is slow, so it is saved for when a usual roll looks good or a blank would finish.
    usual = max(rate_lines(outlook, _USUAL_RING_STEPS, by_ring=True).values())
    needs_a_blank = outlook.spaces_left(BOARDS[outlook.scenario].main_line) == FACES[Face.BLANK].ring_steps
    return _after_ring_roll(outlook) if usual >= to_beat or needs_a_blank else usual


def _after_ring_roll(outlook: Outlook) -> float:
    outlook.rolls[outlook.bearer] -= 1
    return sum([_best_ring_move(outlook.copy(), face) for face in FACES]) / len(FACES)


def _best_ring_move(outlook: Outlook, face: Face) -> float:
    outlook.suffer(outlook.bearer, face)
    return max(rate_lines(outlook, FACES[face].ring_steps, by_ring=True).values())
