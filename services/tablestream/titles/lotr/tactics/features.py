"""The facts about a position that the evaluation weighs. scripts/lotr_trainer/network.h must number them alike."""

from functools import lru_cache

from tablestream.titles.lotr.boards import BOARDS
from tablestream.titles.lotr.cards import CARDS, YELLOW_CARDS
from tablestream.titles.lotr.hobbits import CHARACTERS
from tablestream.titles.lotr.pieces import Card, Colour, GandalfCard, Hobbit, Location, Symbol, Tile, Token
from tablestream.titles.lotr.tactics.network import Network, tables
from tablestream.titles.lotr.tactics.outlook import AFTER_CARD, TOKENS, Outlook, Phase
from tablestream.titles.lotr.tiles import TILES

_REMEMBERED = 4096
_LAST_IN_ORDER = 4
_SINGLED_OUT = YELLOW_CARDS | {Card.GOLLUM, Card.EOWYN}
_HELMS_DEEP_CARDS = frozenset(card for card, info in CARDS.items() if info.home is Location.HELMS_DEEP)
_WILDS = [frozenset(card for card in Card if hobbit.symbols[card] is Symbol.WILD) for hobbit in CHARACTERS]
_MORDOR, _HELMS_DEEP, _BEFORE_GIFTS = Location.MORDOR, Location.HELMS_DEEP, Phase.BEFORE_GIFTS
_ONE_LACKS = {token: 8 ** (token - 1) for token in Token}
"""How many hobbits need each kind of token is counted in one number, with an octal digit for each kind."""
_SOURCES = {
    scenario: {
        line: {TOKENS[space.kind] for space in spaces if space.kind in TOKENS}
        for line, spaces in board.lines.items()
        if line is not board.main_line
    }
    for scenario, board in BOARDS.items()
}
"""The kinds of token on each side line."""
_LACKS_ON = {
    scenario: {line: sum(7 * _ONE_LACKS[token] for token in _SOURCES[scenario].get(line, ())) for line in board.lines}
    for scenario, board in BOARDS.items()
}


def weigh(outlook: Outlook) -> int:
    """Return the sum of the rows for an outlook whose scenario is unfinished, and whose turn isn't over."""
    scenario, me, bearer, sauron = outlook.scenario, outlook.me, outlook.bearer, outlook.sauron
    company = outlook.people and outlook.company()
    network, board, passed = (scenario, bool(company)), BOARDS[scenario], outlook.events_passed
    rows, along = tables(network), outlook.markers[board.main_line]
    progress = max(along * 4 // len(board.lines[board.main_line]), passed * 2 // 3)
    heir = None if scenario is _MORDOR else outlook.heir()
    total, my_order, closest, lacking = 0, _LAST_IN_ORDER, 7, 0
    for order, seat in enumerate(outlook.clockwise(outlook.active)):
        gap, size, bears = sauron - outlook.positions[seat], outlook.hand_sizes[seat], seat == bearer
        is_person, role = seat in company, bears + 2 * (seat == heir)
        weight, room, lacks = _hobbit(network, seat, is_person, order, role, progress, gap, outlook.tokens[seat])
        total += weight + _resources(network, seat == 0, is_person, order, bears, passed, size, outlook.shields[seat])
        lacking += lacks
        if room < closest:
            closest = room
        if outlook.rolls[seat]:
            total += _rolling(network, seat, bears, gap, size, outlook.rolls[seat])
        if seat == me:
            my_order = order
            total += rows["UNSEEN"][min(size - len(outlook.hand), 6)]
            if _WILDS[me].isdisjoint(outlook.hand):
                total += rows["NO_WILD"][(passed * 2 + bears) * 2 + (outlook.shields[me] >= 3)]
    any_out = len(outlook.living) < len(outlook.positions)
    held, strides = _hand(network, me, outlook.hand, _BEFORE_GIFTS if my_order else outlook.phase)
    for line, space in outlook.markers.items():
        total += _line(network, line, space, passed, strides[line], lacking & _LACKS_ON[scenario][line])
    if outlook.hard:
        total += rows["HARD"][any_out]
    if outlook.ring_used:
        total += rows["RING_USED"][along]
    if outlook.foreseen:
        total += rows["FORESEEN"][outlook.foreseen]
    if scenario is _HELMS_DEEP and _HELMS_DEEP_CARDS.isdisjoint(outlook.unclaimed):
        total += rows["FORFEITED"][0]
    return (
        total
        + held
        + rows["PHASE"][outlook.phase * 5 + my_order]
        + rows["PLAYERS"][len(outlook.living)]
        + rows["CLOSEST"][any_out * 8 + closest]
        + rows["EVENT"][passed * 2 + outlook.event_due]
        + rows["SAURON"][sauron]
        + _tiles(network, outlook.tiles)
        + _team(network, outlook.in_hands, outlook.gandalf_cards)
    )


@lru_cache(_REMEMBERED)
def _hobbit(
    network: Network,
    seat: int,
    is_person: bool,
    order: int,
    role: int,
    progress: int,
    gap: int,
    tokens: tuple[Token, ...],
) -> tuple[int, int, int]:
    """Weigh a hobbit's distance from Sauron, life tokens and place in the order of play.

    Return that, the distance that a token check would leave, and a count for each kind of token that it needs.
    """
    rows, hobbit, bears = tables(network), CHARACTERS[seat].hobbit, role & 1
    rings, hearts, suns = (tokens.count(token) for token in Token)
    total = rows["GAP"][(bears * 2 + (hobbit is Hobbit.SAM)) * 16 + gap]
    if network[0] is _MORDOR:
        lacks, missing = 2 * (not hearts) + 4 * (not suns), (not hearts) + (not suns)
    else:
        missing = max(0, CHARACTERS[seat].token_kinds_needed - len(set(tokens)))
        lacks = (not rings) + 2 * (not hearts) + 4 * (not suns) if missing else 0
        total += rows["GAP_AFTER"][role * 13 + min(max(gap - missing, 0), 12)]
    urgency = (bears * 4 + progress) * 4 + missing
    total += rows["NEEDS"][order * 8 + lacks] + rows["RISK"][urgency * 8 + min(gap, 7)]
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
    if is_person:
        total += rows["PERSON_ROLE"][order * 4 + role] + rows["PERSON_SEAT"][seat * 2 + bears]
        total += rows["PERSON_GAP"][bears * 10 + min(gap, 9)] + rows["PERSON_MISSING"][urgency]
    return total, max(gap - missing, 0), sum([_ONE_LACKS[token] for token in Token if lacks >> token - 1 & 1])


@lru_cache(_REMEMBERED)
def _resources(
    network: Network, is_frodo: bool, is_person: bool, order: int, bears: bool, passed: int, size: int, shields: int
) -> int:
    """Weigh a hobbit's cards and shields, also as what it could pay the coming events with."""
    rows = tables(network)
    return (
        rows["SHIELDS"][min(shields, 12)]
        + rows["SIZE_IN_TURN"][order * 10 + min(size, 9)]
        + rows["SIZE"][(bears * 2 + is_frodo) * 13 + min(size, 12)]
        + rows["READY"][((passed * 2 + bears) * 3 + (shields >= 3) + (shields >= 5)) * 3 + min(size // 2, 2)]
        + (rows["PERSON_SIZE"][min(size, 9)] + rows["PERSON_SHIELDS"][min(shields, 7)] if is_person else 0)
    )


@lru_cache(_REMEMBERED)
def _line(network: Network, line: Symbol, space: int, events_passed: int, stride: int, lacking: int) -> int:
    """Weigh a marker against the events, the seat's longest card for it, and the need for the tokens ahead."""
    rows, place = tables(network), (line - 1) * 14 + space
    total = rows["MARKER"][place] + rows["RACE"][events_passed * 56 + place] + rows["STRIDE"][place * 3 + stride]
    ahead = [TOKENS.get(each.kind) for each in BOARDS[network[0]].lines[line][space:]]
    for token in _SOURCES[network[0]].get(line, ()):
        distance = min(ahead.index(token) + 1, 3) if token in ahead else 0
        total += rows["SUPPLY"][((token - 1) * 4 + distance) * 6 + lacking // _ONE_LACKS[token] % 8]
    return total


def _rolling(network: Network, seat: int, bears: bool, gap: int, hand_size: int, rolls: int) -> int:
    rows, is_sam = tables(network), CHARACTERS[seat].hobbit is Hobbit.SAM
    total = rows["ROLLS"][((bears * 2 + is_sam) * 2 + (rolls > 1)) * 8 + min(gap, 7)]
    return total + rows["ROLLS_SHORT"][bears] if hand_size < 2 - is_sam else total


@lru_cache(_REMEMBERED)
def _tiles(network: Network, tiles: tuple[Tile, ...]) -> int:
    rows = tables(network)
    total = rows["ACTIVITIES"][sum([TILES[tile].line is not None for tile in tiles])]
    return total + sum([rows["TILES_LEFT"][(tile - 1) * 7 + tiles.count(tile)] for tile in TILES])


@lru_cache(_REMEMBERED)
def _team(network: Network, in_hands: frozenset[Card], gandalf_cards: tuple[GandalfCard, ...]) -> int:
    rows, symbols = tables(network), [0] * 6
    total = sum([rows["GANDALF"][card - 1] for card in GandalfCard if card not in gandalf_cards])
    total += sum([rows["HELD"][card - Card.GOLLUM] for card in in_hands & _SINGLED_OUT])
    for card in in_hands:
        symbols[CARDS[card].symbol or 0] += CARDS[card].symbol_count
    return total + sum([rows["HELD_SYMBOLS"][index * 10 + min(count, 9)] for index, count in enumerate(symbols[1:])])


@lru_cache(_REMEMBERED)
def _hand(network: Network, seat: int, hand: tuple[Card, ...], phase: Phase) -> tuple[int, list[int]]:
    """Weigh the seat's own cards, and how far they could move the main line in what is left of its turn.

    Return that, and for each line how far one card could move it, up to 2.
    """
    rows, forward = tables(network), (Symbol.WILD, BOARDS[network[0]].main_line)
    total = rows["OWN_PHIAL"][0] if Card.PHIAL in hand else 0
    symbols, longest, colours, best = [0] * 6, [0] * 6, [0] * 3, [0] * 3
    for card in hand:
        if symbol := CHARACTERS[seat].symbols[card]:
            count, colour = CARDS[card].symbol_count, CARDS[card].colour
            total += rows["CARD"][((symbol - 1) * 3 + count - 1) * 2 + colour - 1]
            symbols[symbol] += count
            colours[colour] += 1
            if AFTER_CARD[colour] is not phase or not CHARACTERS[seat].needs_both_colours:
                longest[symbol] = max(longest[symbol], min(count, 2))
            if symbol in forward and count > best[colour]:
                best[colour] = count
    reach = best[Colour.WHITE] * (phase is not Phase.AFTER_WHITE) + best[Colour.GREY] * (phase is not Phase.AFTER_GREY)
    total += rows["REACH"][phase * 6 + reach]
    total += rows["COLOURS"][min(colours[Colour.WHITE], 3) * 4 + min(colours[Colour.GREY], 3)]
    total += sum([rows["SYMBOLS"][index * 7 + min(count, 6)] for index, count in enumerate(symbols[1:])])
    return total, [max(length, longest[Symbol.WILD]) for length in longest]
