"""The names of the game's things. Their numbers are stored and sent, so they never change."""

from enum import IntEnum


class Symbol(IntEnum):
    """A symbol on a card. Each but Wild also names a line on the boards."""

    FIGHT = 1
    HIDE = 2
    TRAVEL = 3
    FRIEND = 4
    WILD = 5


class Colour(IntEnum):
    """A card's colour. White and grey cards carry symbols, and yellow ones an effect."""

    WHITE = 1
    GREY = 2
    YELLOW = 3


class Card(IntEnum):
    """A kind of card: nine kinds of hobbit card, then the 35 feature cards."""

    WHITE_FIGHT = 1
    WHITE_HIDE = 2
    WHITE_TRAVEL = 3
    WHITE_FRIEND = 4
    GREY_FIGHT = 5
    GREY_HIDE = 6
    GREY_TRAVEL = 7
    GREY_FRIEND = 8
    WHITE_WILD = 9
    ARAGORN = 10
    BOROMIR = 11
    GIMLI = 12
    LEGOLAS = 13
    GANDALF = 14
    ANDURIL = 15
    GLAMDRING = 16
    STING = 17
    BOOK = 18
    PIPE = 19
    ARWEN = 20
    GALADRIEL = 21
    BOX_OF_EARTH = 22
    ELVEN_CLOAK = 23
    ELVEN_ROPE = 24
    BOAT = 25
    BOW = 26
    BROOCH = 27
    THEODEN = 28
    EOMER = 29
    SHADOWFAX = 30
    RIDERS_OF_ROHAN = 31
    FARAMIR = 32
    GOLLUM = 33
    GHAN = 34
    EOWYN = 35
    ARMY_OF_THE_DEAD = 36
    ATHELAS = 37
    MIRUVOR = 38
    MITHRIL = 39
    STAFF = 40
    BELT = 41
    ELESSAR = 42
    LEMBAS = 43
    PHIAL = 44


class GandalfCard(IntEnum):
    """One of the five kinds of help that shields can buy."""

    FORESIGHT = 1
    GUIDANCE = 2
    HEALING = 3
    MAGIC = 4
    PERSISTENCE = 5


class Hobbit(IntEnum):
    """A character. Seat 0 plays Frodo, seat 1 Sam, and so on."""

    FRODO = 1
    SAM = 2
    PIPPIN = 3
    MERRY = 4
    FATTY = 5


class Token(IntEnum):
    """A life token. A ring token is not the Ring."""

    RING = 1
    HEART = 2
    SUN = 3


class Tile(IntEnum):
    """A kind of event tile."""

    FIGHT = 1
    HIDE = 2
    TRAVEL = 3
    FRIEND = 4
    SUNDIAL = 5
    SUNDIAL_CARDS = 6
    SUNDIAL_ITEMS = 7
    RING = 8
    EYE = 9


class Face(IntEnum):
    """A face of the die."""

    BLANK = 1
    ONE_DOT = 2
    TWO_DOTS = 3
    THREE_DOTS = 4
    TWO_CARDS = 5
    EYE = 6


class Location(IntEnum):
    """A safe haven or a scenario, in the order of the journey."""

    BAG_END = 1
    RIVENDELL = 2
    MORIA = 3
    LOTHLORIEN = 4
    HELMS_DEEP = 5
    SHELOBS_LAIR = 6
    MORDOR = 7


class SpaceKind(IntEnum):
    """What a space on a line shows."""

    SHIELD = 1
    BIG_SHIELD = 2
    RING = 3
    HEART = 4
    SUN = 5
    DIE = 6
    HEAL = 7
    CARD = 8


class Challenge(IntEnum):
    """Something that asks for a payment or tests a condition: the 24 event boxes, then tiles and havens' steps."""

    SPEAK_FRIEND = 1
    WATCHER_IN_THE_WATER = 2
    STONE_IN_THE_WELL = 3
    TRAPPED = 4
    ORCS_ATTACK = 5
    FLY_YOU_FOOLS = 6
    WORMTONGUE = 7
    RIDERS_OF_ROHAN = 8
    ORCS_ATTACK_THE_GATE = 9
    FIRE_OF_ORTHANC = 10
    ORCS_STORM_FORWARD = 11
    ORCS_CONQUER = 12
    GOLLUM = 13
    FACES_OF_THE_DEAD = 14
    FORBIDDEN_POOL = 15
    NAZGUL_SEARCHES = 16
    SHELOB_APPEARS = 17
    SHELOB_ATTACKS = 18
    SAM_SAVES_FRODO = 19
    NAZGUL_ATTACKS = 20
    PELENNOR_FIELDS = 21
    MOUTH_OF_SAURON = 22
    SURROUNDED = 23
    RING_IS_MINE = 24
    SUNDIAL_CARDS = 25
    SUNDIAL_ITEMS = 26
    EYE_TILE = 27
    PREPARATIONS = 28
    LEAVING_BAG_END = 29
    LEAVING_RIVENDELL = 30
    REST_IN_LOTHLORIEN = 31
    LEAVING_LOTHLORIEN = 32
    FORCED_DISCARD = 33


class Payer(IntEnum):
    """Who is asked to pay. A group pools its items, and one player is the first who pays it all."""

    GROUP = 1
    ONE_PLAYER = 2
    EACH_PLAYER = 3
    ACTIVE_PLAYER = 4
    RING_BEARER = 5
    AFFECTED_PLAYER = 6
    NOBODY = 7


class Ending(IntEnum):
    """How a game ended. Only destroying the Ring is a win."""

    RING_DESTROYED = 1
    FAILED_AT_MOUNT_DOOM = 2
    RING_BEARER_ELIMINATED = 3
    RING_IS_MINE = 4
