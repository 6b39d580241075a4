"""Whether what is about to happen could put a hobbit out, going by public facts and the worst of luck.

A cost that a seat takes on of its own accord doesn't count. One that cards could meet may always go unpaid.
"""

from collections.abc import Sequence
from operator import add

from tablestream.rules import Seat
from tablestream.titles.lotr.boards import BOARDS
from tablestream.titles.lotr.challenges import TERMS, Terms
from tablestream.titles.lotr.die import FACES
from tablestream.titles.lotr.frames import PendingEvent, PendingRoll, PendingTile, RollResult, TokenCheck
from tablestream.titles.lotr.hobbits import CHARACTERS
from tablestream.titles.lotr.pieces import Challenge, Payer, Tile
from tablestream.titles.lotr.rules.consequences import HARMS, Harm
from tablestream.titles.lotr.rules.scenarios import tokens_missing
from tablestream.titles.lotr.rules.table import Table
from tablestream.titles.lotr.tiles import TILES

_MOST_STEPS = max(face.corruption for face in FACES.values())
_MOST_DISCARDS = max(face.discards for face in FACES.values())
_MOST_SAURON_STEPS = max(face.sauron_steps for face in FACES.values())


def of_tile(table: Table, pending: PendingTile) -> bool:
    """Judge a tile. The event that a refused sundial brings on has a window of its own, and is judged there."""
    if pending.tile is Tile.RING:
        return table.bearer is not None and _gap(table, table.bearer) <= 1
    challenge = TILES[pending.tile].challenge
    return challenge is not None and _puts_out(table, _harm(table, TERMS[challenge]), table.living)


def of_event(table: Table, pending: PendingEvent) -> bool:
    """Judge the next event, with any that its failure sets off at once."""
    challenge = table.next_event()
    terms = TERMS[challenge]
    if challenge is Challenge.RING_IS_MINE or not all(terms.may_refuse(table, seat) for seat in table.living):
        return True
    harm = _harm(table, terms)
    for chained in BOARDS[table.location].events[table.events_passed + 1 :][: harm.chained_events]:
        harm = Harm(*map(add, harm, _harm(table, TERMS[chained])))
    failing = table.living
    if terms.payer is Payer.EACH_PLAYER and terms.cost.tokens:
        failing = tuple([seat for seat in failing if terms.cost.tokens[0] not in table.players[seat].tokens])
    return _puts_out(table, harm, failing)


def of_roll(table: Table, pending: PendingRoll) -> bool:
    """Judge a roll that is still to be made."""
    return _puts_out(table, Harm(rolls=1), (pending.seat,))


def of_result(table: Table, result: RollResult) -> bool:
    """Judge the face that has been rolled."""
    face, worst = FACES[result.face], CHARACTERS[result.seat].worst_roll
    return (
        _gap(table, result.seat) <= min(face.corruption, worst)
        or len(table.players[result.seat].hand) < min(face.discards, worst)
        or _puts_out(table, Harm(sauron=face.sauron_steps), ())
    )


def of_token_check(table: Table, check: TokenCheck) -> bool:
    """Judge the count of missing life tokens."""
    return any(_gap(table, seat) <= tokens_missing(table, seat) for seat in table.living if seat != check.spared)


def _gap(table: Table, seat: Seat) -> int:
    return table.sauron - table.players[seat].position


def _harm(table: Table, terms: Terms) -> Harm:
    return HARMS[terms.met if terms.condition is not None and terms.condition.holds(table) else terms.unmet]


def _puts_out(table: Table, harm: Harm, failing: Sequence[Seat]) -> bool:
    all_rolls = harm.rolls * len(failing) + harm.bearer_rolls
    for seat in table.living:
        fails, worst = seat in failing, CHARACTERS[seat].worst_roll
        rolls = harm.rolls * fails + harm.bearer_rolls * (seat == table.bearer)
        steps = harm.sauron + rolls * min(_MOST_STEPS, worst) + (all_rolls - rolls) * _MOST_SAURON_STEPS
        discards = harm.discards * fails + rolls * min(_MOST_DISCARDS, worst)
        if _gap(table, seat) <= steps or len(table.players[seat].hand) < discards:
            return True
    return False
