"""The facts about a position that the evaluation weighs. scripts/lotr_trainer/network.h must number them alike."""

from functools import lru_cache

from tablestream.titles.lotr.boards import BOARDS
from tablestream.titles.lotr.cards import CARDS, YELLOW_CARDS
from tablestream.titles.lotr.hobbits import CHARACTERS
from tablestream.titles.lotr.pieces import Card, Colour, GandalfCard, Hobbit, Location, Symbol, Tile, Token
from tablestream.titles.lotr.tactics.network import tables
from tablestream.titles.lotr.tactics.outlook import Outlook, Phase
from tablestream.titles.lotr.tiles import TILES

_REMEMBERED = 4096
_LAST_IN_ORDER = 4
_SINGLED_OUT = YELLOW_CARDS | {Card.GOLLUM, Card.EOWYN}
_HELMS_DEEP_CARDS = frozenset(card for card, info in CARDS.items() if info.home is Location.HELMS_DEEP)
_WILDS = [frozenset(card for card in Card if hobbit.symbols[card] is Symbol.WILD) for hobbit in CHARACTERS]
_MORDOR, _HELMS_DEEP = Location.MORDOR, Location.HELMS_DEEP


def weigh(outlook: Outlook) -> int:
    """Return the sum of the rows for an outlook whose scenario is unfinished, and whose turn isn't over."""
    scenario, me, bearer, sauron = outlook.scenario, outlook.me, outlook.bearer, outlook.sauron
    rows, passed = tables(scenario), outlook.events_passed
    along = outlook.markers[BOARDS[scenario].main_line]
    heir = None if scenario is _MORDOR else outlook.heir()
    total, my_order, ready = 0, _LAST_IN_ORDER, rows["READY"]
    for order, seat in enumerate(outlook.clockwise(outlook.active)):
        gap, size, bears = sauron - outlook.positions[seat], outlook.hand_sizes[seat], seat == bearer
        total += _hobbit(scenario, seat, order, bears, seat == heir, gap, outlook.tokens[seat])
        total += _resources(scenario, seat, order, bears, size, outlook.shields[seat])
        total += ready[_readiness(passed, bears, size, outlook.shields[seat])]
        if outlook.rolls[seat]:
            total += _rolling(scenario, seat, bears, gap, size, outlook.rolls[seat])
        if seat == me:
            my_order = order
            total += rows["UNSEEN"][min(size - len(outlook.hand), 6)]
            if _WILDS[me].isdisjoint(outlook.hand):
                total += rows["NO_WILD"][(passed * 2 + bears) * 2 + (outlook.shields[me] >= 3)]
    for line, space in outlook.markers.items():
        total += rows["MARKER"][(line - 1) * 14 + space]
    if outlook.ring_used:
        total += rows["RING_USED"][along]
    if outlook.foreseen:
        total += rows["FORESEEN"][outlook.foreseen]
    if scenario is _HELMS_DEEP and _HELMS_DEEP_CARDS.isdisjoint(outlook.unclaimed):
        total += rows["FORFEITED"][0]
    return (
        total
        + rows["PHASE"][outlook.phase * 5 + my_order]
        + rows["PLAYERS"][len(outlook.living)]
        + rows["EVENT"][passed * 2 + outlook.event_due]
        + rows["RACE"][passed * 14 + along]
        + rows["SAURON"][sauron]
        + _tiles(scenario, outlook.tiles)
        + _team(scenario, outlook.in_hands, outlook.gandalf_cards)
        + _hand(scenario, me, outlook.hand, Phase.BEFORE_GIFTS if my_order else outlook.phase)
    )


@lru_cache(_REMEMBERED)
def _hobbit(
    scenario: Location, seat: int, order: int, bears: bool, inherits: bool, gap: int, tokens: tuple[Token, ...]
) -> int:
    """Weigh a hobbit's distance from Sauron, life tokens and place in the order of play."""
    rows, hobbit, role = tables(scenario), CHARACTERS[seat].hobbit, bears + 2 * inherits
    rings, hearts, suns = (tokens.count(token) for token in Token)
    total = rows["GAP"][(bears * 2 + (hobbit is Hobbit.SAM)) * 16 + gap]
    if scenario is _MORDOR:
        lacks, missing = 2 * (not hearts) + 4 * (not suns), (not hearts) + (not suns)
    else:
        lacks = (not rings) + 2 * (not hearts) + 4 * (not suns)
        missing = max(0, CHARACTERS[seat].token_kinds_needed - len(set(tokens)))
        total += rows["GAP_AFTER"][role * 13 + min(max(gap - missing, 0), 12)]
    total += rows["NEEDS"][order * 8 + (lacks if missing else 0)]
    total += rows["MISSING"][(bears * 2 + (hobbit is Hobbit.MERRY)) * 4 + missing]
    total += rows["ROLE"][seat * 4 + role] + rows["ORDER"][seat * 5 + order]
    if rings:
        total += rows["RINGS"][min(rings, 3)]
    if hearts > 1 or suns > 1:
        total += rows["SPARE"][0]
    if not order:
        total += rows["ACTIVE_GAP"][bears * 8 + min(gap, 7)]
    if bears:
        total += rows["BEARER_ORDER"][order]
    return total


@lru_cache(_REMEMBERED)
def _resources(scenario: Location, seat: int, order: int, bears: bool, hand_size: int, shields: int) -> int:
    rows, is_frodo = tables(scenario), CHARACTERS[seat].hobbit is Hobbit.FRODO
    return (
        rows["SHIELDS"][min(shields, 12)]
        + rows["SIZE_IN_TURN"][order * 10 + min(hand_size, 9)]
        + rows["SIZE"][(bears * 2 + is_frodo) * 13 + min(hand_size, 12)]
    )


def _readiness(events_passed: int, bears: bool, hand_size: int, shields: int) -> int:
    """Return the row for what a hobbit could pay the coming events with."""
    return ((events_passed * 2 + bears) * 3 + (shields >= 3) + (shields >= 5)) * 3 + (hand_size >= 2) + (hand_size >= 4)


def _rolling(scenario: Location, seat: int, bears: bool, gap: int, hand_size: int, rolls: int) -> int:
    rows, is_sam = tables(scenario), CHARACTERS[seat].hobbit is Hobbit.SAM
    total = rows["ROLLS"][((bears * 2 + is_sam) * 2 + (rolls > 1)) * 8 + min(gap, 7)]
    return total + rows["ROLLS_SHORT"][bears] if hand_size < 2 - is_sam else total


@lru_cache(_REMEMBERED)
def _tiles(scenario: Location, tiles: tuple[Tile, ...]) -> int:
    rows = tables(scenario)
    total = rows["ACTIVITIES"][sum([TILES[tile].line is not None for tile in tiles])]
    return total + sum([rows["TILES_LEFT"][(tile - 1) * 7 + tiles.count(tile)] for tile in TILES])


@lru_cache(_REMEMBERED)
def _team(scenario: Location, in_hands: frozenset[Card], gandalf_cards: tuple[GandalfCard, ...]) -> int:
    rows, symbols = tables(scenario), [0] * 6
    total = sum([rows["GANDALF"][card - 1] for card in GandalfCard if card not in gandalf_cards])
    total += sum([rows["HELD"][card - Card.GOLLUM] for card in in_hands & _SINGLED_OUT])
    for card in in_hands:
        symbols[CARDS[card].symbol or 0] += CARDS[card].symbol_count
    return total + sum([rows["HELD_SYMBOLS"][index * 10 + min(count, 9)] for index, count in enumerate(symbols[1:])])


@lru_cache(_REMEMBERED)
def _hand(scenario: Location, seat: int, hand: tuple[Card, ...], phase: Phase) -> int:
    """Weigh the seat's own cards, and how far they could move the main line in what is left of its turn."""
    rows, forward = tables(scenario), (Symbol.WILD, BOARDS[scenario].main_line)
    total = rows["OWN_PHIAL"][0] if Card.PHIAL in hand else 0
    symbols, colours, best = [0] * 6, [0] * 3, [0] * 3
    for card in hand:
        if symbol := CHARACTERS[seat].symbols[card]:
            count, colour = CARDS[card].symbol_count, CARDS[card].colour
            total += rows["CARD"][((symbol - 1) * 3 + count - 1) * 2 + colour - 1]
            symbols[symbol] += count
            colours[colour] += 1
            if symbol in forward and count > best[colour]:
                best[colour] = count
    reach = best[Colour.WHITE] * (phase is not Phase.AFTER_WHITE) + best[Colour.GREY] * (phase is not Phase.AFTER_GREY)
    total += rows["REACH"][phase * 6 + reach]
    total += rows["COLOURS"][min(colours[Colour.WHITE], 3) * 4 + min(colours[Colour.GREY], 3)]
    return total + sum([rows["SYMBOLS"][index * 7 + min(count, 6)] for index, count in enumerate(symbols[1:])])
