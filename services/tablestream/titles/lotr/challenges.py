"""The terms of the 24 event boxes, and of the payments that tiles and safe havens ask for."""

from collections.abc import Callable
from typing import NamedTuple

from tablestream.rules import Seat
from tablestream.titles.lotr.costs import NOTHING, Cost
from tablestream.titles.lotr.pieces import Card, Challenge, Payer, Symbol, Token
from tablestream.titles.lotr.rules import consequences as then
from tablestream.titles.lotr.rules.consequences import NONE, Consequence, both, sauron, wins
from tablestream.titles.lotr.rules.table import Table


class Condition(NamedTuple):
    """A test of the board."""

    description: str
    holds: Callable[[Table], bool]


class Terms(NamedTuple):
    """Who is asked for what, and what follows."""

    name: str
    payer: Payer
    cost: Cost = NOTHING
    turned_symbols: int = 0
    """The cost is so many of the symbol on a hobbit card that is turned up first."""
    condition: Condition | None = None
    met: Consequence = NONE
    unmet: Consequence = NONE
    may_refuse: Callable[[Table, Seat], bool] = lambda table, seat: True
    """Where this is false, a seat that doesn't pay is eliminated."""
    strict_toll: bool = False
    """Under `rules=strict`, whoever can pay must."""


def _complete(*lines: Symbol) -> Condition:
    names = " and ".join(line.name.title() for line in lines)
    return Condition(f"{names} complete", lambda table: not any(map(table.spaces_left, lines)))


def _reached(line: Symbol, space: int) -> Condition:
    return Condition(f"{line.name.title()} on {space} or beyond", lambda table: table.markers[line] >= space)


def _has_shields_for_the_dead(table: Table, seat: Seat) -> bool:
    return table.players[seat].shields >= then.SHIELDS_FOR_THE_DEAD


_FIGHT, _HIDE, _TRAVEL, _FRIEND, _WILD = Symbol
_GROUP, _ONE, _EACH, _ACTIVE, _BEARER, _AFFECTED, _NOBODY = Payer

# fmt: off
TERMS = {
    # Moria
    Challenge.SPEAK_FRIEND: Terms("Speak Friend and Enter", _GROUP, Cost((_FRIEND, _WILD)), unmet=sauron(1)),
    Challenge.WATCHER_IN_THE_WATER: Terms("Watcher in the Water", _EACH, Cost((_HIDE,)), unmet=then.rolls),
    Challenge.STONE_IN_THE_WELL: Terms(
        "Stone in the Well", _ACTIVE, turned_symbols=2,
        met=wins(Card.PIPE), unmet=both(sauron(1), then.chained_event),
    ),
    Challenge.TRAPPED: Terms(
        "Trapped", _NOBODY, condition=_complete(_TRAVEL, _HIDE), unmet=both(sauron(2), then.bearer_rolls),
    ),
    Challenge.ORCS_ATTACK: Terms("Orcs Attack", _GROUP, Cost((_FIGHT,) * 5), unmet=sauron(2)),
    Challenge.FLY_YOU_FOOLS: Terms("Fly, You Fools!", _ONE, Cost(corruption=3), unmet=then.all_roll),

    # Helm's Deep
    Challenge.WORMTONGUE: Terms("Wormtongue Unmasked", _ONE, Cost((_FIGHT, _FRIEND)), unmet=then.board_cards_lost),
    Challenge.RIDERS_OF_ROHAN: Terms(
        "Riders of Rohan", _NOBODY, condition=_complete(_FRIEND),
        met=wins(Card.RIDERS_OF_ROHAN), unmet=both(sauron(1), then.bearer_rolls),
    ),
    Challenge.ORCS_ATTACK_THE_GATE: Terms(
        "Orcs Attack the Gate", _NOBODY, condition=_reached(_TRAVEL, 5), met=then.all_draw, unmet=sauron(2),
    ),
    Challenge.FIRE_OF_ORTHANC: Terms("Fire of Orthanc", _ACTIVE, turned_symbols=2, unmet=then.all_roll),
    Challenge.ORCS_STORM_FORWARD: Terms("Orcs Storm Forward", _GROUP, Cost(tokens=tuple(Token)), unmet=sauron(2)),
    Challenge.ORCS_CONQUER: Terms(
        "Orcs Conquer Helm's Deep", _NOBODY, condition=_complete(_TRAVEL),
        met=sauron(2), unmet=both(sauron(2), then.bearer_rolls_twice),
    ),

    # Shelob's Lair
    Challenge.GOLLUM: Terms("Gollum", _GROUP, Cost(shields=7), met=both(wins(Card.GOLLUM), then.others_draw)),
    Challenge.FACES_OF_THE_DEAD: Terms(
        "Faces of the Dead", _EACH, Cost((_WILD,)), unmet=then.pays_the_dead, may_refuse=_has_shields_for_the_dead,
    ),
    Challenge.FORBIDDEN_POOL: Terms("The Forbidden Pool", _ONE, Cost(shields=5), met=then.all_draw, unmet=sauron(2)),
    Challenge.NAZGUL_SEARCHES: Terms(
        "The Nazgûl Searches for the Ring", _BEARER, turned_symbols=3, met=then.heals, unmet=then.all_roll,
    ),
    Challenge.SHELOB_APPEARS: Terms("Shelob Appears", _ACTIVE, Cost(rolls=2), unmet=sauron(2)),
    Challenge.SHELOB_ATTACKS: Terms("Shelob Attacks", _GROUP, Cost((_FIGHT,) * 7), unmet=sauron(3)),

    # Mordor
    Challenge.SAM_SAVES_FRODO: Terms("Sam Saves Frodo", _EACH, Cost(shields=3), met=then.rests),
    Challenge.NAZGUL_ATTACKS: Terms(
        "The Nazgûl Attacks", _ONE, Cost(card=Card.EOWYN), met=then.all_draw, unmet=then.all_roll,
    ),
    Challenge.PELENNOR_FIELDS: Terms(
        "Pelennor Fields", _EACH, Cost(tokens=(Token.HEART,)), unmet=then.rolls_then_discards,
    ),
    Challenge.MOUTH_OF_SAURON: Terms(
        "Mouth of Sauron", _EACH, Cost(tokens=(Token.SUN,)), unmet=then.rolls_then_discards,
    ),
    Challenge.SURROUNDED: Terms("Surrounded by Dark Forces", _GROUP, Cost(cards=7), unmet=sauron(3)),
    Challenge.RING_IS_MINE: Terms("The Ring Is Mine!", _NOBODY, unmet=then.game_lost),

    # Tiles
    Challenge.SUNDIAL_CARDS: Terms("Three-card sundial", _GROUP, Cost(cards=3), unmet=then.next_event),
    Challenge.SUNDIAL_ITEMS: Terms(
        "Three-item sundial", _GROUP, Cost(cards=1, any_tokens=1, shields=1), unmet=then.next_event,
    ),
    Challenge.EYE_TILE: Terms("The eye", _ONE, Cost(corruption=2), unmet=sauron(1)),

    # Safe havens
    Challenge.PREPARATIONS: Terms("Preparations", _BEARER, Cost(rolls=1), met=then.shares_cards),
    Challenge.LEAVING_BAG_END: Terms("Leaving Bag End", _ONE, Cost((_HIDE, _HIDE)), unmet=sauron(1)),
    Challenge.LEAVING_RIVENDELL: Terms(
        "Leaving Rivendell", _EACH, Cost((_FRIEND,)), unmet=then.rolls, strict_toll=True,
    ),
    Challenge.REST_IN_LOTHLORIEN: Terms("Rest in Lothlórien", _EACH, Cost(shields=2), met=then.rests),
    Challenge.LEAVING_LOTHLORIEN: Terms(
        "Leaving Lothlórien", _EACH, Cost((_WILD,)), unmet=then.rolls, strict_toll=True,
    ),

    # The die's card face, and Mordor's third and fourth events
    Challenge.FORCED_DISCARD: Terms("Forced discard", _AFFECTED, Cost(cards=2), may_refuse=lambda table, seat: False),
}
# fmt: on
