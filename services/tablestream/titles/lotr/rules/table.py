"""Where every piece is."""

import msgspec

from tablestream.rules import Seat
from tablestream.titles.lotr.boards import BIG_SHIELDS, BOARDS, HAVEN_VALUES, LAST_CORRUPTION_SPACE
from tablestream.titles.lotr.cards import FEATURE_CARDS, HOBBIT_DECK
from tablestream.titles.lotr.costs import Pledge
from tablestream.titles.lotr.pieces import Card, Challenge, Ending, GandalfCard, Location, Symbol, Tile, Token
from tablestream.titles.lotr.tiles import ALL_TILES


class Player(msgspec.Struct, gc=False):
    """One seat's hobbit and belongings, without what it has pledged."""

    alive: bool = True
    position: int = 0
    shields: int = 0
    tokens: tuple[Token, ...] = ()
    hand: tuple[Card, ...] = ()
    """Sorted, so that its order tells nothing."""
    known_cards: tuple[Card, ...] = ()
    """The part of the hand that everybody can be sure of."""
    min_hidden_features: int = 0
    """As everybody can work out, at least so many of the other cards are feature cards."""
    gifts: tuple[tuple[Seat, Card], ...] = ()
    """Cards passed face down that their givers can be sure are still here, each with its giver."""


class Table(msgspec.Struct):
    """All of a game but its agenda. Piles have their top first; only `players` and `markers` change in place."""

    players: list[Player]
    living: tuple[Seat, ...]
    sauron: int = LAST_CORRUPTION_SPACE
    location: Location = Location.BAG_END
    in_scenario: bool = False
    turn: int = 0
    active: Seat = Seat(0)
    bearer: Seat | None = Seat(0)
    ring_used: bool = False
    markers: dict[Symbol, int] = msgspec.field(default_factory=dict)
    events_passed: int = 0
    tiles: tuple[Tile, ...] = ALL_TILES
    turned_tiles: tuple[Tile, ...] = ()
    foreseer: Seat | None = None
    foreseen: int = 0
    """How many of the top tiles `foreseer` knows."""
    deck: tuple[Card, ...] = HOBBIT_DECK
    discards: tuple[Card, ...] = ()
    to_share: tuple[Card, ...] = ()
    unclaimed: tuple[Card, ...] = FEATURE_CARDS
    set_aside: tuple[Card, ...] = ()
    spent: tuple[Card, ...] = ()
    big_shields: tuple[int, ...] = BIG_SHIELDS
    gandalf_cards: tuple[GandalfCard, ...] = tuple(GandalfCard)
    pledges: tuple[Pledge, ...] = ()
    ending: Ending | None = None
    score: int = 0

    @classmethod
    def empty(cls, seats: int) -> "Table":
        """Return the table before any event."""
        return cls([Player() for _ in range(seats)], tuple(map(Seat, range(seats))))

    def copy(self) -> "Table":
        """Return an independent copy."""
        replace = msgspec.structs.replace
        return replace(self, players=[replace(player) for player in self.players], markers=self.markers.copy())

    def clockwise(self, first: int) -> tuple[Seat, ...]:
        """Return the living seats, starting with `first` or the next living one after it."""
        for index, seat in enumerate(self.living):
            if seat >= first:
                return self.living[index:] + self.living[:index]
        return self.living

    def open_lines(self) -> list[Symbol]:
        """Return the board's unfinished lines."""
        lines = BOARDS[self.location].lines
        return [line for line, space in self.markers.items() if space < len(lines[line])]

    def spaces_left(self, line: Symbol) -> int:
        """Return how far a line can still move: 0 if it is complete, or not on this board."""
        spaces = BOARDS[self.location].lines.get(line)
        return 0 if spaces is None else len(spaces) - self.markers[line]

    def next_event(self) -> Challenge:
        """Return the event box that comes next."""
        return BOARDS[self.location].events[self.events_passed]

    def marker_value(self) -> int:
        """Return the score of a game that is lost now."""
        board = BOARDS.get(self.location)
        return HAVEN_VALUES[self.location] if board is None else board.values[self.markers[board.main_line]]
