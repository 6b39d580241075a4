"""Builds a small position with known tiles, cards and rolls, and plays legal moves in it."""

from dataclasses import replace

from tablestream.rules import Asking, Chance
from tablestream.rules.piles import minus, plus, without
from tablestream.titles.lotr import actions as ac
from tablestream.titles.lotr import events as ev
from tablestream.titles.lotr.boards import BOARDS
from tablestream.titles.lotr.cards import HOBBIT_CARDS
from tablestream.titles.lotr.frames import Arrival, CardPhase, NextTurn
from tablestream.titles.lotr.game import TRAITS, LotrGame
from tablestream.titles.lotr.pieces import Face, Location, Symbol, Tile, Token
from tablestream.titles.lotr.rules.rolls import DIE_STREAM

FRODO, SAM, PIPPIN, MERRY, FATTY = range(5)
FIGHT, HIDE, TRAVEL, FRIEND, WILD = Symbol
ALL_TOKENS = tuple(Token)


class Loaded(Chance):
    """Rolls the given faces and then blanks, and leaves whatever it shuffles in order."""

    def __init__(self, rolls):
        self.rolls = list(rolls)

    def below(self, purpose, bound):
        if purpose != DIE_STREAM:
            return bound - 1
        return (self.rolls.pop(0) if self.rolls else Face.BLANK) - 1

    def copy(self):
        return Loaded(self.rolls)


class Scene:
    """A game at the start of a turn, or on arriving at a safe haven. Nobody is asked in windows unless told."""

    def __init__(
        self,
        location=Location.MORIA,
        *,
        seats=3,
        hands=None,
        shields=None,
        tokens=None,
        positions=None,
        markers=None,
        sauron=15,
        bearer=FRODO,
        active=FRODO,
        out=(),
        events_passed=0,
        tiles=(),
        deck=(),
        deck_size=None,
        rolls=(),
        asking=Asking.NEVER,
        options=None,
        rules_version=None,
    ):
        self.game = game = LotrGame(replace(TRAITS.setup(seats, options), rules_version=rules_version), Loaded(rolls))
        self.table = table = game.table
        game.asking = asking if isinstance(asking, tuple) else (asking,) * seats
        table.sauron, table.bearer = sauron, bearer
        for seat, player in enumerate(table.players):
            player.hand = plus((), map(self._take, (hands or {}).get(seat, ())))
            player.shields = (shields or {}).get(seat, 0)
            player.tokens = plus((), (tokens or {}).get(seat, ()))
            player.position = (positions or {}).get(seat, 0)
        table.deck = (*deck, *minus(table.deck, deck))
        if deck_size is not None:
            table.deck, table.discards = table.deck[:deck_size], table.deck[deck_size:]
        for seat in out:
            game.apply(ev.HobbitEliminated(seat, (), active))
        if location in BOARDS:
            game.apply(ev.LocationReached(location))
            table.markers.update(markers or {})
            table.events_passed = events_passed
            table.tiles = (*tiles, *minus(table.tiles, tiles))
        game.agenda.append(NextTurn(active) if location in BOARDS else Arrival(location))
        self.log = game.run()
        game.check()

    def _take(self, card):
        pile = "deck" if card in HOBBIT_CARDS else "unclaimed"
        setattr(self.table, pile, without(getattr(self.table, pile), card))
        return card

    def do(self, seat, *actions):
        for action in actions:
            self.log += self.game.play(seat, action)
            self.game.check()
        return self

    def turn_up(self):
        return self.do(self.table.active, ac.TurnUpTile())

    def pay(self, seat, *cards):
        """Pledge cards that can each be pledged in one way only."""
        for card in cards:
            (pledge,) = [option for option in self.options(seat, ac.PledgeCard) if option.card is card]
            self.do(seat, pledge)
        return self

    def decline(self, *seats):
        for seat in seats:
            self.do(seat, ac.Decline())
        return self

    def carry_on(self):
        """Let every window pass until some other decision comes."""
        while (decisions := self.game.required()) and decisions[0].window:
            self.do(decisions[0].seat, ac.CarryOn())
        return self

    def time_out(self):
        decision = self.game.required()[0]
        return self.do(decision.seat, decision.options[decision.default])

    def call_gandalf(self, caller, card, beneficiary=None, line=None):
        return self.do(caller, ac.CallGandalf()).do(self.table.active, ac.UseGandalfCard(card, beneficiary, line))

    def options(self, seat, kind=object):
        """Return the seat's options of one kind, required or not."""
        found = [option for decision in self.game.decisions(seat) for option in decision.options]
        return [option for option in found if isinstance(option, kind)]

    def happened(self, kind):
        return [event for event in self.log if isinstance(event, kind)]

    def hand(self, seat):
        return list(self.table.players[seat].hand)

    def tokens(self, seat):
        return list(self.table.players[seat].tokens)

    @property
    def asked(self):
        return [(decision.seat, decision.question) for decision in self.game.required()]

    @property
    def choices(self):
        (decision,) = self.game.required()
        return list(decision.options)

    @property
    def positions(self):
        return [player.position for player in self.table.players]

    @property
    def shields(self):
        return [player.shields for player in self.table.players]

    @property
    def hand_sizes(self):
        return [len(player.hand) for player in self.table.players]

    @property
    def rollers(self):
        return [event.seat for event in self.happened(ev.DieRolled)]

    @property
    def sauron(self):
        return self.table.sauron


def facing(challenge, **position):
    """Return a scene in which a sundial has just brought on an event box."""
    location, board = next((place, board) for place, board in BOARDS.items() if challenge in board.events)
    if challenge is board.events[-1]:
        # So that the token check that follows moves nobody.
        position.setdefault("tokens", dict.fromkeys(range(5), ALL_TOKENS))
    return Scene(location, events_passed=board.events.index(challenge), tiles=[Tile.SUNDIAL], **position).turn_up()


def playing(location=Location.MORIA, **position):
    """Return a scene in which the active player is to play cards, after a tile that moved nothing."""
    scene = Scene(location, **position)
    scene.game.apply(ev.TileTurnedUp(scene.table.active, scene.table.tiles[0]))
    scene.game.agenda[-1] = CardPhase(scene.table.active)
    return scene
