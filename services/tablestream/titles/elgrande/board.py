"""The map of Spain, the pieces and the round track."""

from enum import IntEnum
from typing import TypeAlias

Values: TypeAlias = tuple[int, ...]
"""What first, second and third place pay."""


class Area(IntEnum):
    """The nine regions in scoring order, and the Castillo. A field named `region` never holds the Castillo."""

    GALICIA = 1
    BASQUE_COUNTRY = 2
    ARAGON = 3
    CATALONIA = 4
    OLD_CASTILE = 5
    NEW_CASTILE = 6
    SEVILLE = 7
    GRANADA = 8
    VALENCIA = 9
    CASTILLO = 10


class Scoreboard(IntEnum):
    """A mobile scoreboard, which replaces all three values of the region that it lies on."""

    EIGHT_FOUR_ZERO = 1
    FOUR_ZERO_ZERO = 2


CASTILLO = Area.CASTILLO
REGIONS = tuple(area for area in Area if area is not CASTILLO)

OPEN_REGIONS = {king: tuple(region for region in REGIONS if region is not king) for king in REGIONS}
"""By where the King stands: nothing enters or leaves his region."""

VALUES: dict[Area, Values] = {
    Area.GALICIA: (4, 2, 0),
    Area.BASQUE_COUNTRY: (5, 3, 1),
    Area.ARAGON: (5, 4, 1),
    Area.CATALONIA: (4, 2, 1),
    Area.OLD_CASTILE: (6, 4, 2),
    Area.NEW_CASTILE: (7, 4, 2),
    Area.SEVILLE: (4, 3, 1),
    Area.GRANADA: (6, 3, 1),
    Area.VALENCIA: (5, 3, 2),
    Area.CASTILLO: (5, 3, 1),
}

NEIGHBOURS: dict[Area, tuple[Area, ...]] = {
    Area.GALICIA: (Area.BASQUE_COUNTRY, Area.OLD_CASTILE),
    Area.BASQUE_COUNTRY: (Area.GALICIA, Area.ARAGON, Area.OLD_CASTILE),
    Area.ARAGON: (Area.BASQUE_COUNTRY, Area.CATALONIA, Area.OLD_CASTILE, Area.NEW_CASTILE, Area.VALENCIA),
    Area.CATALONIA: (Area.ARAGON, Area.VALENCIA),
    Area.OLD_CASTILE: (Area.GALICIA, Area.BASQUE_COUNTRY, Area.ARAGON, Area.NEW_CASTILE),
    Area.NEW_CASTILE: (Area.ARAGON, Area.OLD_CASTILE, Area.SEVILLE, Area.GRANADA, Area.VALENCIA),
    Area.SEVILLE: (Area.NEW_CASTILE, Area.GRANADA),
    Area.GRANADA: (Area.NEW_CASTILE, Area.SEVILLE, Area.VALENCIA),
    Area.VALENCIA: (Area.ARAGON, Area.CATALONIA, Area.NEW_CASTILE, Area.GRANADA),
    Area.CASTILLO: (),
}

AREA_NAMES = {area: area.name.replace("_", " ").title() for area in Area}

SCOREBOARD_VALUES: dict[Scoreboard, Values] = {
    Scoreboard.EIGHT_FOUR_ZERO: (8, 4, 0),
    Scoreboard.FOUR_ZERO_ZERO: (4, 0, 0),
}

PAID_PLACES = {2: 1, 3: 2, 4: 3, 5: 3}
"""By the number of players."""

KINGS_BONUS = 2
HOME_BONUS = 2

POWER_CARDS = {1: 6, 2: 5, 3: 5, 4: 4, 5: 4, 6: 3, 7: 3, 8: 2, 9: 2, 10: 1, 11: 1, 12: 0, 13: 0}
"""How many caballeros each value brings to court."""

CABALLEROS = 30
STARTING_AT_HOME = 2
STARTING_IN_COURT = 7

ROUNDS = {"full": (1, 2, 3, 4, 5, 6, 7, 8, 9), "short": (2, 3, 5, 6, 8, 9)}
"""By the table's `length` option."""

LAST_ROUND = 9
SCORING_ROUNDS = (3, 6, 9)
