"""The 23 event tiles."""

from tablestream.rules import Value
from tablestream.titles.lotr.pieces import Challenge, Symbol, Tile


class TileInfo(Value, frozen=True):
    """One kind of event tile."""

    tile: Tile
    name: str
    copies: int
    """How many the game has."""
    description: str
    line: Symbol | None = None
    """The line that an activity tile advances."""
    challenge: Challenge | None = None
    """The payment that it asks for, if any."""


def _activity(tile: Tile, line: Symbol) -> TileInfo:
    name = line.name.title()
    return TileInfo(tile, name, 3, f"{name} advances 1, or another line if it can't; then cards are played", line)


_ROWS = (
    _activity(Tile.FIGHT, Symbol.FIGHT),
    _activity(Tile.HIDE, Symbol.HIDE),
    _activity(Tile.TRAVEL, Symbol.TRAVEL),
    _activity(Tile.FRIEND, Symbol.FRIEND),
    TileInfo(Tile.SUNDIAL, "sundial", 6, "the next event happens"),
    TileInfo(
        Tile.SUNDIAL_CARDS,
        "three-card sundial",
        1,
        "the group pays any 3 cards, or the next event happens",
        challenge=Challenge.SUNDIAL_CARDS,
    ),
    TileInfo(
        Tile.SUNDIAL_ITEMS,
        "three-item sundial",
        1,
        "the group pays a card, a life token and a shield, or the next event happens",
        challenge=Challenge.SUNDIAL_ITEMS,
    ),
    TileInfo(Tile.RING, "ring", 2, "the Ring-bearer takes 1 step towards Sauron"),
    TileInfo(
        Tile.EYE, "eye", 1, "a volunteer takes 2 steps towards Sauron, or he moves 1", challenge=Challenge.EYE_TILE
    ),
)

TILES = {row.tile: row for row in _ROWS}
ALL_TILES = tuple(row.tile for row in _ROWS for _ in range(row.copies))
