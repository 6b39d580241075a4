"""Builds small positions, and plays them with every move and invariant checked."""

from tablestream.rules import SeededChance
from tablestream.titles.elgrande.actions import PlayPowerCard, StopPlacing, TakeActionCard
from tablestream.titles.elgrande.board import CABALLEROS, Area
from tablestream.titles.elgrande.cards import FACES, Card
from tablestream.titles.elgrande.events import AreaScored
from tablestream.titles.elgrande.game import TRAITS, ElGrande
from tablestream.titles.elgrande.rules.table import Veto

GALICIA, BASQUE, ARAGON, CATALONIA, OLD_CASTILE, NEW_CASTILE, SEVILLE, GRANADA, VALENCIA, CASTILLO = Area


class Position:
    """A game, and the events of the moves made through it."""

    def __init__(self, seats=4, seed=b"seed", **options):
        self.game = ElGrande(TRAITS.setup(seats, options), SeededChance(seed))
        self.table = self.game.table
        self.events = self.game.start()

    @property
    def decision(self):
        return self.game.required()[0]

    @property
    def asked(self):
        return [decision.seat for decision in self.game.required()]

    @property
    def default(self):
        return self.decision.options[self.decision.default]

    @property
    def scored(self):
        return [event.area for event in self.of(AreaScored)]

    def __getitem__(self, area):
        return self.table.caballeros[area]

    def of(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    def offered(self, kind, field):
        """Return one field of each option of a kind."""
        return [getattr(option, field) for option in self.decision.options if isinstance(option, kind)]

    def play(self, *actions, seat=None):
        """Make each move for `seat`, or else for the first who is asked."""
        for action in actions:
            self.events += self.game.play(self.decision.seat if seat is None else seat, action)
            self.game.check()
        return self

    def defaults_until(self, reached):
        while not reached():
            self.play(self.default)
        return self

    def skip_to_round(self, number):
        return self.defaults_until(lambda: self.table.round == number)

    def arrange(self, board=None, king=GALICIA, courts=None, grandes=None, scoreboards=None, vetoes=(), provinces=None):
        """Lay the table out. The provinces hold the rest or, if they are given, the courts do."""
        table, seats = self.table, len(self.table.seats)
        table.king, table.grandes = king, list(grandes or [GRANADA] * seats)
        table.caballeros = {area: (board or {}).get(area, (0,) * seats) for area in Area}
        table.scoreboards = dict(scoreboards or {})
        table.vetoes = tuple(Veto(seat, table.round + 1) for seat in vetoes)
        off_board = [CABALLEROS - sum(counts) for counts in zip(*table.caballeros.values(), strict=True)]
        if provinces:
            courts = [left - province for left, province in zip(off_board, provinces, strict=True)]
        table.courts = list(courts or [7] * seats)
        table.provinces = [left - court for left, court in zip(off_board, table.courts, strict=True)]
        self.events = []
        return self

    def take(self, card):
        """Have whoever is asked take `card`, as if it had been turned up."""
        stack = FACES[card].stack
        self.table.offer = tuple(card if FACES[other].stack == stack else other for other in self.table.offer)
        self.game.agenda[-1] = type(self.game.agenda[-1])(self.decision.seat)
        return self.play(TakeActionCard(card))

    def lead(self):
        """Play power cards so that seat 0 goes first with no intake, and the others follow clockwise."""
        while None in self.table.power_cards:
            self.play(PlayPowerCard(13 - self.decision.seat))
        return self


def position(board=None, seats=4, **layout):
    """Return round 1 with seat 0 to play a power card. The King is in Galicia and the Grandes are in Granada."""
    return Position(seats, start_player="0").arrange(board, **layout)


def turn(card, board=None, **layout):
    """Return seat 0's turn, just after it has taken `card`."""
    return position(board, **layout).lead().take(card)


def special(card, board=None, **layout):
    """Return seat 0's turn with the placement passed up, and only the special action of `card` left."""
    at = turn(card, board, **layout)
    return at.play(StopPlacing()) if StopPlacing() in at.decision.options and card != Card.VETO else at
