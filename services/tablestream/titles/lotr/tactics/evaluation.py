"""The value of an outlook: what is certain to follow is worked out, and the network judges the rest.

A value is close to the team's chance of destroying the Ring with every hobbit still in the game. A win with a hobbit
out counts for less, above all if a person played it, and a loss earns a little for getting far.
"""

from tablestream.rules.piles import without
from tablestream.titles.lotr.boards import BOARDS
from tablestream.titles.lotr.die import FACES
from tablestream.titles.lotr.hobbits import CHARACTERS
from tablestream.titles.lotr.pieces import Card, Location, Tile
from tablestream.titles.lotr.rules.scenarios import CARDS_FOR_THE_BEARER
from tablestream.titles.lotr.tactics.effects import try_condition
from tablestream.titles.lotr.tactics.features import weigh
from tablestream.titles.lotr.tactics.network import chance
from tablestream.titles.lotr.tactics.outlook import Outlook, Phase
from tablestream.titles.lotr.tiles import ALL_TILES

_SCENARIOS = tuple(BOARDS)
_FIRST_OUT = {False: 0.8, True: 0.95}
"""What is left of a win's worth once a hobbit is out, by `Outlook.hard`. The hard game is seldom won with none out."""
_NEXT_OUT, _PERSON_OUT = 0.98, 0.7
"""What that is multiplied by for each further hobbit, and again for each that a person played."""
_LAST_RESORT = 0.2
_DOUBT = 0.005


def value(outlook: Outlook) -> float:
    """Return how a choice with this outlook is rated. It changes the outlook: pass a copy of one that is still needed.

    A choice that puts a person's hobbit out is rated little above a loss, so any other with a fair chance beats it.
    """
    if not outlook.people:
        return prospects(outlook)
    living, floor = outlook.living, lost(outlook)
    worth = prospects(outlook)
    if outlook.living is not living and any(seat in living and seat not in outlook.living for seat in outlook.people):
        return min(worth, floor + _LAST_RESORT * worth)
    return worth


def prospects(outlook: Outlook) -> float:
    """Return how good an outlook is, from 0 to 1. It changes the outlook."""
    _take_harm(outlook)
    _settle_debts(outlook)
    if outlook.attempting is not None:
        succeeded = outlook.attempting in outlook.living and not outlook.rolls[outlook.attempting]
        return won(outlook) if succeeded else _at_mount_doom(outlook, outlook.attempting)
    if outlook.bearer not in outlook.living:
        return lost(outlook)
    if outlook.ring_owed:
        # The networks learnt the standard rules, under which an unused Ring costs nothing.
        outlook.rolls[outlook.bearer] += 1
        outlook.ring_owed = False
    if outlook.finished():
        return _at_the_end(outlook)
    if outlook.phase is Phase.TURN_OVER or outlook.active not in outlook.living:
        outlook.active, outlook.phase = outlook.clockwise(outlook.active + 1)[0], Phase.TILE
    return _estimate(outlook)


def _estimate(outlook: Outlook) -> float:
    """Ask the network, but keep off the extremes: a bot neither gives up a live game nor puts off a sure win."""
    return max((1 - _DOUBT) * won(outlook) * chance(weigh(outlook)), lost(outlook) + _DOUBT)


def shift_odds(worth: float, log_odds: float) -> float:
    """Return a value shifted by a small step in log-odds, which is as significant near 0 or 1 as in between."""
    return worth + log_odds * worth * (1 - worth)


def won(outlook: Outlook) -> float:
    """Return the value of destroying the Ring now."""
    out = len(outlook.positions) - len(outlook.living)
    if not out:
        return 1.0
    people_out = sum([seat not in outlook.living for seat in outlook.people])
    return _FIRST_OUT[outlook.hard] * _NEXT_OUT ** (out - 1) * _PERSON_OUT**people_out


def lost(outlook: Outlook) -> float:
    """Return the value of losing now."""
    return 0.01 * (_SCENARIOS.index(outlook.scenario) + outlook.markers[BOARDS[outlook.scenario].main_line] / 14)


def endangered(outlook: Outlook) -> bool:
    """Return whether the harm that is on its way will put a hobbit out."""
    after = outlook.copy()
    _take_harm(after)
    _settle_debts(after)
    return after.living != outlook.living


def _take_harm(outlook: Outlook) -> None:
    if outlook.result is not None:
        outlook.suffer(*outlook.result)
    if (outlook.event_due or outlook.tile_due) and not outlook.finished():
        outlook.positions[outlook.bearer] += outlook.tile_due is Tile.RING
        outlook.sauron -= outlook.tile_due is Tile.EYE
        if outlook.event_due:
            try_condition(outlook)
    outlook.result = outlook.tile_due = None


def _settle_debts(outlook: Outlook) -> None:
    """Take the cards that are owed, and put out whoever is short of them or has met Sauron."""
    for seat in outlook.living:
        debt = outlook.debts[seat]
        if outlook.positions[seat] >= outlook.sauron or debt > outlook.hand_sizes[seat]:
            outlook.living = without(outlook.living, seat)
            if seat == outlook.me:
                outlook.in_hands, outlook.hand = outlook.in_hands.difference(outlook.hand), ()
        elif debt:
            outlook.debts[seat] = 0
            for _ in range(debt):
                outlook.lose_card(seat)


def _at_the_end(outlook: Outlook) -> float:
    roller = (
        outlook.active if outlook.scenario is Location.MORDOR and not outlook.rolls[outlook.bearer] else outlook.bearer
    )
    if outlook.rolls[roller] and roller in outlook.living:
        outlook.rolls[roller] -= 1
        total = 0.0
        for face in FACES:
            after = outlook.copy()
            after.suffer(roller, face)
            total += value(after)
        return total / len(FACES)
    for seat in outlook.living:
        # The others' rolls count as the step that they cost on average.
        outlook.positions[seat] += outlook.rolls[seat]
        outlook.rolls[seat] = 0
    if outlook.scenario is Location.MORDOR:
        _settle_debts(outlook)
        return _at_mount_doom(outlook, outlook.active)
    spared = outlook.spared if outlook.checking_tokens else _expect_athelas(outlook)
    for seat in outlook.living:
        if seat != spared:
            outlook.positions[seat] += outlook.tokens_missing(seat)
    _settle_debts(outlook)
    if outlook.bearer not in outlook.living:
        return lost(outlook)
    _move_on(outlook)
    return _estimate(outlook)


def _expect_athelas(outlook: Outlook) -> int | None:
    """Spend Athelas if it saves a life or has no later use, and return for whom. A person might keep it."""
    if Card.ATHELAS not in (outlook.hand if outlook.company() else outlook.in_hands):
        return None
    room = {
        seat: outlook.sauron - outlook.positions[seat] - missing
        for seat in outlook.living
        if (missing := outlook.tokens_missing(seat))
    }
    if not room or (min(room.values()) > 0 and outlook.scenario is not Location.SHELOBS_LAIR):
        return None
    if Card.ATHELAS in outlook.hand:
        outlook.spend(Card.ATHELAS)
    outlook.in_hands -= {Card.ATHELAS}
    return outlook.bearer if room.get(outlook.bearer, 1) <= 0 else min(room, key=room.__getitem__)


def _move_on(outlook: Outlook) -> None:
    outlook.active = outlook.bearer = outlook.heir()
    outlook.hand_sizes[outlook.bearer] += CARDS_FOR_THE_BEARER
    for seat in outlook.living:
        outlook.hand_sizes[seat] += CHARACTERS[seat].draws_after_scenario
        outlook.tokens[seat] = ()
    outlook.scenario = _SCENARIOS[_SCENARIOS.index(outlook.scenario) + 1]
    outlook.phase = Phase.BEFORE_GIFTS if outlook.scenario is Location.HELMS_DEEP else Phase.TILE
    outlook.markers, outlook.tiles = dict.fromkeys(BOARDS[outlook.scenario].lines, 0), ALL_TILES
    outlook.events_passed = outlook.foreseen = 0
    outlook.event_due = outlook.ring_used = False


def _at_mount_doom(outlook: Outlook, first: int) -> float:
    after, total, failure = outlook.copy(), 0.0, 1.0
    for seat in outlook.clockwise(first):
        falls = _odds_of_falling(outlook, seat)
        total += failure * (1 - falls) * won(after)
        failure *= falls
        after.living = without(after.living, seat)
    return total + failure * lost(outlook)


def _odds_of_falling(outlook: Outlook, seat: int) -> float:
    gap, worst = outlook.sauron - outlook.positions[seat], CHARACTERS[seat].worst_roll
    return sum(
        min(face.corruption, worst) + face.sauron_steps >= gap or min(face.discards, worst) > outlook.hand_sizes[seat]
        for face in FACES.values()
    ) / len(FACES)
