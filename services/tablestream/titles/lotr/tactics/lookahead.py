"""The `search` level's valuation: it plans the rest of the seat's turn, and averages over the tile that comes next.

The odds of each tile are public, so nothing is sampled, and close options aren't told apart by luck.
"""

from collections.abc import Iterator
from statistics import fmean

from tablestream.rules import Action
from tablestream.rules.piles import without
from tablestream.rules.tactics import Ratings
from tablestream.titles.lotr.actions import DrawCards, EndTurn, Heal, PlayCard
from tablestream.titles.lotr.cards import CARDS
from tablestream.titles.lotr.challenges import TERMS
from tablestream.titles.lotr.costs import Cost
from tablestream.titles.lotr.die import FACES
from tablestream.titles.lotr.hobbits import CHARACTERS
from tablestream.titles.lotr.pieces import Card, Symbol, Tile
from tablestream.titles.lotr.tactics.evaluation import shift_odds, value
from tablestream.titles.lotr.tactics.outlook import AFTER_CARD, Outlook, Phase
from tablestream.titles.lotr.tactics.paying import share, value_if_unmet
from tablestream.titles.lotr.tactics.turns import after_move, rate_lines, rate_moves
from tablestream.titles.lotr.tiles import TILES

_CLOSE = 0.15
"""In log-odds: options that are rated this near the best are worth a closer look."""
_MOST_OPTIONS = 5
_AGAINST_THE_DIE = frozenset({Card.BELT, Card.MITHRIL})


def shortlist(ratings: Ratings) -> list[Action]:
    """Return the options that could still turn out best, the likeliest first."""
    ranked = sorted(ratings, key=ratings.__getitem__, reverse=True)[:_MOST_OPTIONS]
    least = shift_odds(ratings[ranked[0]], -_CLOSE)
    return ranked[:1] + [option for option in ranked[1:] if ratings[option] >= least]


def planned_value(outlook: Outlook) -> float:
    """Return the value of an outlook by what follows from it. It changes the outlook."""
    if not _is_quiet(outlook):
        return value(outlook)
    if any(outlook.rolls):
        before = value(outlook.copy())
        return before if _AGAINST_THE_DIE & outlook.in_hands else (before + _over_the_next_roll(outlook)) / 2
    if outlook.phase is Phase.TURN_OVER:
        # The network's two opinions err in different ways, so their mean is better than either.
        before = value(outlook.copy())
        return before if outlook.foreseen else (before + _over_the_next_tile(outlook)) / 2
    if outlook.phase < Phase.FIRST_CARD or outlook.active != outlook.me:
        return value(outlook)
    moves = shortlist(rate_moves(outlook, _moves(outlook), ends_turn=True))
    return max([planned_value(after_move(outlook, move, ends_turn=True)) for move in moves])


def _is_quiet(outlook: Outlook) -> bool:
    """Return whether play simply goes on, with no harm on its way but a roll."""
    pending = outlook.event_due or outlook.tile_due or outlook.result or sum(outlook.rolls) > 1 or any(outlook.debts)
    caught = any(outlook.positions[seat] >= outlook.sauron for seat in outlook.living)
    return not (pending or caught or outlook.finished())


def _moves(outlook: Outlook) -> Iterator[Action]:
    character, lines = CHARACTERS[outlook.me], outlook.open_lines()
    if outlook.phase is not Phase.FIRST_CARD:
        yield EndTurn()
    else:
        yield from (DrawCards(), Heal()) if outlook.positions[outlook.me] else (DrawCards(),)
    for card in dict.fromkeys(outlook.hand):
        symbol = character.symbols[card]
        if symbol and not (character.needs_both_colours and AFTER_CARD[CARDS[card].colour] is outlook.phase):
            yield from (PlayCard(card, line) for line in lines if symbol in (line, Symbol.WILD))


def _over_the_next_roll(outlook: Outlook) -> float:
    seat, total = outlook.rolls.index(1), 0.0
    outlook.rolls[seat] = 0
    for face in FACES:
        after = outlook.copy()
        after.suffer(seat, face)
        total += planned_value(after)
    return total / len(FACES)


def _over_the_next_tile(outlook: Outlook) -> float:
    """Average over the next player's first tile."""
    outlook.active, outlook.phase = outlook.clockwise(outlook.active + 1)[0], Phase.TILE
    tiles = list(dict.fromkeys(outlook.tiles))
    return fmean([_after_tile(outlook.copy(), tile) for tile in tiles], list(map(outlook.tiles.count, tiles)))


def _after_tile(outlook: Outlook, tile: Tile) -> float:
    outlook.tiles, line = without(outlook.tiles, tile), TILES[tile].line
    if (challenge := TILES[tile].challenge) is not None:
        return max([value_if_unmet(outlook, challenge), *_if_paid(outlook, TERMS[challenge].cost)])
    if line is None:
        outlook.event_due, outlook.tile_due = tile is Tile.SUNDIAL, tile
        return value(outlook)
    outlook.phase = Phase.FIRST_CARD
    if line in outlook.open_lines():
        outlook.advance(line, 1)
        return value(outlook)
    choices = rate_lines(outlook, 1, by_ring=False).values()
    return fmean(choices) if outlook.active in outlook.company() else max(choices)


def _if_paid(outlook: Outlook, cost: Cost) -> Iterator[float]:
    """Yield the value of each way in which the bots could pay for a tile."""
    if cost.corruption:
        for seat in outlook.bots():
            after = outlook.copy()
            after.positions[seat] += cost.corruption
            yield value(after)
    elif share(outlook, cost, outlook.bots()) is not None:
        yield value(outlook)
