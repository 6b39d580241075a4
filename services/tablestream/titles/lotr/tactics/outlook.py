"""The position as one seat knows it, on which options are rated.

It has no place for other hands or for the order of any pile, so nothing that is decided from it can depend on them.
"""

from enum import IntEnum

import msgspec

from tablestream.rules.piles import plus, without
from tablestream.titles.lotr.boards import BOARDS, Space
from tablestream.titles.lotr.cards import CARDS, HOBBIT_CARDS, ROLL_AFTER_USE
from tablestream.titles.lotr.die import FACES
from tablestream.titles.lotr.hobbits import CHARACTERS
from tablestream.titles.lotr.pieces import Card, Colour, Face, GandalfCard, Location, SpaceKind, Symbol, Tile, Token
from tablestream.titles.lotr.tactics.prices import WORTH

_MEAN_BIG_SHIELD = 2
TOKENS = {SpaceKind.RING: Token.RING, SpaceKind.HEART: Token.HEART, SpaceKind.SUN: Token.SUN}
_LENGTHS = {place: {line: len(spaces) for line, spaces in board.lines.items()} for place, board in BOARDS.items()}


class Phase(IntEnum):
    """How far the active player's turn has got."""

    BEFORE_GIFTS = 0
    """The scenario hasn't begun, and the safe haven before it has yet to deal its cards."""
    TILE = 1
    FIRST_CARD = 2
    AFTER_WHITE = 3
    AFTER_GREY = 4
    TURN_OVER = 5


AFTER_CARD = {Colour.WHITE: Phase.AFTER_WHITE, Colour.GREY: Phase.AFTER_GREY}


class Outlook(msgspec.Struct, gc=False):
    """Public facts, one seat's hand, and the rolls, discards and events that are due. Lists are indexed by seat."""

    me: int
    hand: tuple[Card, ...]
    """Without any cards that the seat only expects to draw."""
    scenario: Location
    """The current one or, in a safe haven, the next."""
    phase: Phase
    active: int
    bearer: int
    sauron: int
    living: tuple[int, ...]
    positions: list[int]
    hand_sizes: list[int]
    shields: list[int]
    tokens: list[tuple[Token, ...]]
    rolls: list[int]
    """How many rolls each has coming."""
    debts: list[int]
    """How many cards each is about to discard."""
    markers: dict[Symbol, int]
    events_passed: int
    tiles: tuple[Tile, ...]
    """Those still face down, sorted."""
    foreseen: int
    ring_used: bool
    gandalf_cards: tuple[GandalfCard, ...]
    in_hands: frozenset[Card]
    """The feature cards that are dealt or won, and not yet spent."""
    unclaimed: frozenset[Card]
    people: tuple[int, ...] = ()
    """The seats that players hold."""
    hard: bool = False
    """Sauron started on 10."""
    strict: bool = False
    ring_owed: bool = False
    """The strict rules will make the bearer put on the Ring before this scenario ends."""
    event_due: bool = False
    event_fails: bool = False
    """The event that is due asks for more than the bots can pay, or for what a person may not have."""
    tile_due: Tile | None = None
    result: tuple[int, Face] | None = None
    """Who is about to suffer which face of the die."""
    checking_tokens: bool = False
    spared: int | None = None
    attempting: int | None = None
    """Who is trying to destroy the Ring, which by then has no bearer to lose."""

    def copy(self) -> "Outlook":
        """Return an independent copy."""
        other = msgspec.structs.replace(self)
        other.positions, other.hand_sizes, other.shields = self.positions[:], self.hand_sizes[:], self.shields[:]
        other.tokens, other.rolls, other.debts = self.tokens[:], self.rolls[:], self.debts[:]
        other.markers = self.markers.copy()
        return other

    def company(self) -> tuple[int, ...]:
        """Return the other seats that players hold. Nothing may count on what those will choose."""
        return without(self.people, self.me) if self.me in self.people else self.people

    def bots(self) -> list[int]:
        """Return the living seats that can be counted on: the AI's, and the seat's own."""
        return [seat for seat in self.living if seat == self.me or seat not in self.people]

    def spaces_left(self, line: Symbol) -> int:
        """Return how far one of the board's lines can still move."""
        return _LENGTHS[self.scenario][line] - self.markers[line]

    def open_lines(self) -> list[Symbol]:
        """Return the unfinished lines."""
        return [line for line in self.markers if self.spaces_left(line)]

    def finished(self) -> bool:
        """Return whether the main line or the events have run out."""
        board = BOARDS[self.scenario]
        return self.events_passed == len(board.events) or not self.spaces_left(board.main_line)

    def clockwise(self, first: int) -> tuple[int, ...]:
        """Return the living seats, starting with `first` or the next living one after it."""
        for index, seat in enumerate(self.living):
            if seat >= first:
                return self.living[index:] + self.living[:index]
        return self.living

    def heir(self) -> int:
        """Return who would take the Ring if the scenario ended now."""
        heir, most = self.bearer, -1
        for seat in self.clockwise(self.bearer + 1):
            if (rings := self.tokens[seat].count(Token.RING)) > most:
                heir, most = seat, rings
        return heir

    def tokens_missing(self, seat: int) -> int:
        """Return how many steps the token check would cost a seat."""
        return max(0, CHARACTERS[seat].token_kinds_needed - len(set(self.tokens[seat])))

    def worth(self, card: Card) -> int:
        """Return the rough price of a card in this seat's hand."""
        return WORTH[self.scenario][self.me][card]

    def cheapest(self) -> Card:
        """Return the card that the seat would miss least."""
        return min(self.hand, key=WORTH[self.scenario][self.me].__getitem__)

    def spend(self, card: Card) -> None:
        """Give up a card of the hand."""
        self.hand = without(self.hand, card)
        self.hand_sizes[self.me] -= 1
        if card not in HOBBIT_CARDS:
            self.in_hands -= {card}

    def use_symbols(self, card: Card) -> None:
        """Give up a card for its symbols."""
        self.spend(card)
        self.rolls[self.me] += card in ROLL_AFTER_USE

    def lose_card(self, seat: int) -> None:
        """Have a seat give up a card of its choice."""
        if seat == self.me and self.hand:
            self.spend(self.cheapest())
        else:
            self.hand_sizes[seat] -= 1

    def gain(self, seat: int, card: Card) -> None:
        """Put a card that everybody sees into a hand."""
        self.hand_sizes[seat] += 1
        if seat == self.me:
            self.hand = plus(self.hand, (card,))
        if card not in HOBBIT_CARDS:
            self.in_hands |= {card}

    def win(self, seat: int, card: Card) -> None:
        """Give a seat a feature card, if it is still there."""
        if card in self.unclaimed:
            self.unclaimed -= {card}
            self.gain(seat, card)

    def heal(self, seat: int, steps: int = 1) -> None:
        """Move a hobbit towards 0."""
        self.positions[seat] = max(0, self.positions[seat] - steps)

    def suffer(self, seat: int, face: Face) -> None:
        """Make a seat pay for a roll."""
        info, worst = FACES[face], CHARACTERS[seat].worst_roll
        self.positions[seat] += min(info.corruption, worst)
        self.debts[seat] += min(info.discards, worst)
        self.sauron -= info.sauron_steps

    def advance(self, line: Symbol, steps: int) -> None:
        """Move a line, and give the active player what its spaces show."""
        start = self.markers[line]
        for space in BOARDS[self.scenario].lines[line][start : start + steps]:
            self.markers[line] += 1
            self._take(self.active, space)

    def slip(self, line: Symbol, steps: int) -> None:
        """Move a line by the Ring."""
        if steps := min(steps, self.spaces_left(line)):
            self.markers[line] += steps
            if self.strict:
                self._take(self.bearer, BOARDS[self.scenario].lines[line][self.markers[line] - 1])

    def play(self, card: Card, line: Symbol, stop_after: int | None = None) -> None:
        """Play the first or second card of the seat's turn."""
        self.use_symbols(card)
        self.phase = AFTER_CARD[CARDS[card].colour] if self.phase is Phase.FIRST_CARD else Phase.TURN_OVER
        self.advance(line, stop_after or CARDS[card].symbol_count)

    def _take(self, seat: int, space: Space) -> None:
        if space.kind in TOKENS:
            self.tokens[seat] = plus(self.tokens[seat], (TOKENS[space.kind],))
        elif space.card is not None:
            self.win(seat, space.card)
        elif space.kind is SpaceKind.DIE:
            self.rolls[seat] += 1
        elif space.kind is SpaceKind.HEAL:
            self.heal(seat)
        else:
            self.shields[seat] += 1 if space.kind is SpaceKind.SHIELD else _MEAN_BIG_SHIELD
