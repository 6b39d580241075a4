"""The four scenario boards, space by space."""

from typing import NamedTuple

from tablestream.rules import Value
from tablestream.titles.lotr.pieces import Card, Challenge, Location, SpaceKind, Symbol

LAST_CORRUPTION_SPACE = 15
BIG_SHIELDS = (1, 1, 2, 2, 3, 3)
HAVEN_VALUES = {Location.BAG_END: 0, Location.RIVENDELL: 0, Location.LOTHLORIEN: 20}
"""The score of a game that is lost in a safe haven."""

LOCATION_NAMES = {
    Location.BAG_END: "Bag End",
    Location.RIVENDELL: "Rivendell",
    Location.MORIA: "Moria",
    Location.LOTHLORIEN: "Lothlórien",
    Location.HELMS_DEEP: "Helm's Deep",
    Location.SHELOBS_LAIR: "Shelob's Lair",
    Location.MORDOR: "Mordor",
}


class Space(Value, frozen=True):
    """One space of a line. The active player takes what it shows when the marker arrives."""

    kind: SpaceKind
    card: Card | None = None
    """The feature card, if it shows one."""


class Board(NamedTuple):
    """One scenario."""

    main_line: Symbol
    values: tuple[int, ...]
    """The score under each space of the main line, from space 0."""
    lines: dict[Symbol, tuple[Space, ...]]
    """Each line's spaces, from space 1."""
    events: tuple[Challenge, ...]


def _card(card: Card) -> Space:
    return Space(SpaceKind.CARD, card)


_SHIELD, _BIG, _RING, _HEART, _SUN, _DIE, _HEAL, _ = map(Space, SpaceKind)

# fmt: off
BOARDS = {
    Location.MORIA: Board(
        Symbol.FIGHT,
        tuple(range(10, 21)),
        {
            Symbol.FIGHT: (_SHIELD, _SHIELD, _RING, _SHIELD, _SHIELD, _RING, _DIE, _SHIELD, _DIE, _BIG),
            Symbol.HIDE: (_card(Card.BOOK), _RING, _HEART, _RING, _HEART, _RING, _HEART),
            Symbol.TRAVEL: (_SHIELD, _SHIELD, _SUN, _SHIELD, _SUN, _SHIELD, _SUN),
        },
        (
            Challenge.SPEAK_FRIEND, Challenge.WATCHER_IN_THE_WATER, Challenge.STONE_IN_THE_WELL,
            Challenge.TRAPPED, Challenge.ORCS_ATTACK, Challenge.FLY_YOU_FOOLS,
        ),
    ),
    Location.HELMS_DEEP: Board(
        Symbol.FIGHT,
        tuple(range(30, 41)),
        {
            Symbol.FIGHT: (_SHIELD, _SHIELD, _RING, _SHIELD, _SHIELD, _RING, _SHIELD, _SHIELD, _SHIELD, _BIG),
            Symbol.FRIEND: (_DIE, _card(Card.THEODEN), _RING, _card(Card.SHADOWFAX), _RING, _card(Card.EOMER), _RING),
            Symbol.TRAVEL: (_SHIELD, _HEART, _HEART, _HEART, _SHIELD, _SUN, _SHIELD, _SUN, _SHIELD, _SUN),
        },
        (
            Challenge.WORMTONGUE, Challenge.RIDERS_OF_ROHAN, Challenge.ORCS_ATTACK_THE_GATE,
            Challenge.FIRE_OF_ORTHANC, Challenge.ORCS_STORM_FORWARD, Challenge.ORCS_CONQUER,
        ),
    ),
    Location.SHELOBS_LAIR: Board(
        Symbol.FIGHT,
        tuple(range(40, 51)),
        {
            Symbol.FIGHT: (_SHIELD, _SHIELD, _SHIELD, _SHIELD, _SHIELD, _DIE, _DIE, _BIG, _RING, _RING),
            Symbol.HIDE: (_card(Card.FARAMIR), _RING, _HEART, _RING, _HEART, _RING, _HEART),
            Symbol.TRAVEL: (_SHIELD, _SHIELD, _SUN, _SHIELD, _SHIELD, _SUN, _SHIELD, _HEAL, _SHIELD, _SUN),
        },
        (
            Challenge.GOLLUM, Challenge.FACES_OF_THE_DEAD, Challenge.FORBIDDEN_POOL,
            Challenge.NAZGUL_SEARCHES, Challenge.SHELOB_APPEARS, Challenge.SHELOB_ATTACKS,
        ),
    ),
    Location.MORDOR: Board(
        Symbol.TRAVEL,
        (50, 50, 51, 51, 52, 52, 53, 54, 55, 56, 57, 58, 59, 60),
        {
            Symbol.TRAVEL: (
                _SHIELD, _SHIELD, _SHIELD, _SHIELD, _SHIELD, _DIE, _SHIELD, _SHIELD, _SHIELD, _SHIELD, _DIE, _SHIELD,
                _DIE,
            ),
            Symbol.FRIEND: (
                _SHIELD, _card(Card.ARMY_OF_THE_DEAD), _SHIELD, _card(Card.GHAN), _SHIELD, _card(Card.EOWYN), _HEAL,
            ),
            Symbol.FIGHT: (_SHIELD, _HEART, _SHIELD, _HEART, _SHIELD, _HEART, _HEAL),
            Symbol.HIDE: (_SHIELD, _SUN, _SHIELD, _SUN, _SHIELD, _SUN, _HEAL),
        },
        (
            Challenge.SAM_SAVES_FRODO, Challenge.NAZGUL_ATTACKS, Challenge.PELENNOR_FIELDS,
            Challenge.MOUTH_OF_SAURON, Challenge.SURROUNDED, Challenge.RING_IS_MINE,
        ),
    ),
}
# fmt: on
