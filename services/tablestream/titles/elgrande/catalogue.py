"""The fixed data that a client would otherwise hard-code."""

from tablestream.rules import Value
from tablestream.titles.elgrande import board
from tablestream.titles.elgrande.board import Area, Scoreboard
from tablestream.titles.elgrande.cards import FACES, Card


class AreaInfo(Value, frozen=True):
    """A region, or the Castillo."""

    area: Area
    name: str
    values: tuple[int, ...]
    neighbours: tuple[Area, ...]


class ScoreboardInfo(Value, frozen=True):
    """A mobile scoreboard."""

    scoreboard: Scoreboard
    values: tuple[int, ...]


class PowerCardInfo(Value, frozen=True):
    """A power card. Every player has one of each."""

    value: int
    caballeros: int


class ActionCardInfo(Value, frozen=True):
    """One kind of action card."""

    card: Card
    stack: int
    copies: int
    name: str
    description: str


class LengthInfo(Value, frozen=True):
    """One value of the table option `length`."""

    length: str
    rounds: tuple[int, ...]


class PaidPlaces(Value, frozen=True):
    """How many places a scoring pays at one size of table."""

    players: int
    places: int


class Catalogue(Value, frozen=True):
    """El Grande's board and cards."""

    areas: tuple[AreaInfo, ...]
    scoreboards: tuple[ScoreboardInfo, ...]
    power_cards: tuple[PowerCardInfo, ...]
    action_cards: tuple[ActionCardInfo, ...]
    lengths: tuple[LengthInfo, ...]
    scoring_rounds: tuple[int, ...]
    paid_places: tuple[PaidPlaces, ...]
    kings_bonus: int
    home_bonus: int
    caballeros: int


CATALOGUE = Catalogue(
    areas=tuple(AreaInfo(area, board.AREA_NAMES[area], board.VALUES[area], board.NEIGHBOURS[area]) for area in Area),
    scoreboards=tuple(ScoreboardInfo(*entry) for entry in board.SCOREBOARD_VALUES.items()),
    power_cards=tuple(PowerCardInfo(*entry) for entry in board.POWER_CARDS.items()),
    action_cards=tuple(ActionCardInfo(card, *face) for card, face in FACES.items()),
    lengths=tuple(LengthInfo(*entry) for entry in board.ROUNDS.items()),
    scoring_rounds=board.SCORING_ROUNDS,
    paid_places=tuple(PaidPlaces(*entry) for entry in board.PAID_PLACES.items()),
    kings_bonus=board.KINGS_BONUS,
    home_bonus=board.HOME_BONUS,
    caballeros=board.CABALLEROS,
)
