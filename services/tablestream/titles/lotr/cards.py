"""What is printed on the 60 hobbit cards and the 35 feature cards."""

from tablestream.rules import Value
from tablestream.titles.lotr.pieces import Card, Colour, Location, Symbol


class CardInfo(Value, frozen=True):
    """One kind of card."""

    card: Card
    name: str
    colour: Colour
    symbol: Symbol | None
    """Its symbol. Unset on a yellow card."""
    symbol_count: int
    """How many times it shows that symbol."""
    home: Location | None
    """Where a feature card is won. Unset for a hobbit card."""
    copies: int = 1
    """How many the game has."""
    description: str = ""
    """What it does beyond its symbols, in English."""


_WHITE, _GREY, _YELLOW = Colour
_FIGHT, _HIDE, _TRAVEL, _FRIEND, _WILD = Symbol
_, _RIVENDELL, _MORIA, _LOTHLORIEN, _HELMS_DEEP, _SHELOBS_LAIR, _MORDOR = Location


def _yellow(card: Card, home: Location, description: str) -> CardInfo:
    return CardInfo(card, card.name.title(), _YELLOW, None, 0, home, description=description)


_ROWS = (
    CardInfo(Card.WHITE_FIGHT, "white Fight", _WHITE, _FIGHT, 1, None, copies=7),
    CardInfo(Card.WHITE_HIDE, "white Hide", _WHITE, _HIDE, 1, None, copies=7),
    CardInfo(Card.WHITE_TRAVEL, "white Travel", _WHITE, _TRAVEL, 1, None, copies=7),
    CardInfo(Card.WHITE_FRIEND, "white Friend", _WHITE, _FRIEND, 1, None, copies=7),
    CardInfo(Card.GREY_FIGHT, "grey Fight", _GREY, _FIGHT, 1, None, copies=5),
    CardInfo(Card.GREY_HIDE, "grey Hide", _GREY, _HIDE, 1, None, copies=5),
    CardInfo(Card.GREY_TRAVEL, "grey Travel", _GREY, _TRAVEL, 1, None, copies=5),
    CardInfo(Card.GREY_FRIEND, "grey Friend", _GREY, _FRIEND, 1, None, copies=5),
    CardInfo(Card.WHITE_WILD, "white Wild", _WHITE, _WILD, 1, None, copies=12),
    CardInfo(Card.ARAGORN, "Aragorn", _WHITE, _WILD, 2, _RIVENDELL),
    CardInfo(Card.BOROMIR, "Boromir", _WHITE, _FIGHT, 2, _RIVENDELL),
    CardInfo(Card.GIMLI, "Gimli", _WHITE, _FIGHT, 2, _RIVENDELL),
    CardInfo(Card.LEGOLAS, "Legolas", _WHITE, _HIDE, 2, _RIVENDELL),
    CardInfo(Card.GANDALF, "Gandalf", _WHITE, _TRAVEL, 2, _RIVENDELL),
    CardInfo(Card.ANDURIL, "Andúril", _GREY, _FIGHT, 2, _RIVENDELL),
    CardInfo(Card.GLAMDRING, "Glamdring", _GREY, _WILD, 2, _RIVENDELL),
    CardInfo(Card.STING, "Sting", _GREY, _WILD, 1, _RIVENDELL),
    CardInfo(Card.BOOK, "Book", _GREY, _HIDE, 1, _MORIA),
    CardInfo(Card.PIPE, "Pipe", _GREY, _FRIEND, 2, _MORIA),
    CardInfo(Card.ARWEN, "Arwen", _GREY, _WILD, 2, _LOTHLORIEN),
    CardInfo(Card.GALADRIEL, "Galadriel", _GREY, _WILD, 2, _LOTHLORIEN),
    CardInfo(Card.BOX_OF_EARTH, "Box of Earth", _GREY, _WILD, 1, _LOTHLORIEN),
    CardInfo(Card.ELVEN_CLOAK, "Elven Cloak", _GREY, _HIDE, 2, _LOTHLORIEN),
    CardInfo(Card.ELVEN_ROPE, "Elven Rope", _GREY, _TRAVEL, 2, _LOTHLORIEN),
    CardInfo(Card.BOAT, "Boat", _GREY, _TRAVEL, 1, _LOTHLORIEN),
    CardInfo(Card.BOW, "Bow", _GREY, _FIGHT, 1, _LOTHLORIEN),
    CardInfo(Card.BROOCH, "Brooch", _GREY, _FRIEND, 1, _LOTHLORIEN),
    CardInfo(Card.THEODEN, "Théoden", _WHITE, _TRAVEL, 2, _HELMS_DEEP),
    CardInfo(Card.EOMER, "Éomer", _WHITE, _FIGHT, 2, _HELMS_DEEP),
    CardInfo(Card.SHADOWFAX, "Shadowfax", _GREY, _TRAVEL, 2, _HELMS_DEEP),
    CardInfo(Card.RIDERS_OF_ROHAN, "Riders of Rohan", _GREY, _FIGHT, 2, _HELMS_DEEP),
    CardInfo(Card.FARAMIR, "Faramir", _WHITE, _TRAVEL, 2, _SHELOBS_LAIR),
    CardInfo(Card.GOLLUM, "Gollum", _WHITE, _WILD, 3, _SHELOBS_LAIR, description="roll after using his symbols"),
    CardInfo(Card.GHAN, "Ghân", _WHITE, _TRAVEL, 2, _MORDOR),
    CardInfo(Card.EOWYN, "Éowyn", _WHITE, _WILD, 2, _MORDOR),
    CardInfo(Card.ARMY_OF_THE_DEAD, "Army of the Dead", _GREY, _FIGHT, 2, _MORDOR),
    _yellow(Card.ATHELAS, _RIVENDELL, "missing life tokens cost a player nothing"),
    _yellow(Card.MIRUVOR, _RIVENDELL, "a player may give a card to another"),
    _yellow(Card.MITHRIL, _RIVENDELL, "a player ignores the roll just made"),
    _yellow(Card.STAFF, _RIVENDELL, "cancel a sundial tile that asks for a payment"),
    _yellow(Card.BELT, _LOTHLORIEN, "a player skips a roll, which counts as blank"),
    _yellow(Card.ELESSAR, _LOTHLORIEN, "a player heals 1"),
    _yellow(Card.LEMBAS, _LOTHLORIEN, "a player draws up to 6 cards in hand"),
    _yellow(Card.PHIAL, _LOTHLORIEN, "the active player turns up no more tiles this turn"),
)

CARDS = {row.card: row for row in _ROWS}
HOBBIT_DECK = tuple(row.card for row in _ROWS if row.home is None for _copy in range(row.copies))
FEATURE_CARDS = tuple(row.card for row in _ROWS if row.home is not None)
HOBBIT_CARDS = frozenset(HOBBIT_DECK)
YELLOW_CARDS = frozenset(row.card for row in _ROWS if row.colour is _YELLOW)
ROLL_AFTER_USE = frozenset({Card.GOLLUM})
"""The cards whose symbols cost their user a roll."""
GANDALF_PRICE = 5
"""In shields, for each of his cards."""
