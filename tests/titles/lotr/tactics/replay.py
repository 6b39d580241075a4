"""Plays a step of the trainer's again by the product's rules, with the same choices and the same luck."""

from collections import defaultdict

from tablestream.rules import Chance
from tablestream.titles.lotr import actions as ac
from tablestream.titles.lotr import events as ev
from tablestream.titles.lotr import frames as fr
from tablestream.titles.lotr.hobbits import CHARACTERS
from tablestream.titles.lotr.pieces import Card, Challenge, GandalfCard, Symbol, Tile, Token
from tablestream.titles.lotr.rules.rolls import DIE_STREAM

# As in policy.h.
NOTHING, PLAY, DRAW, HEAL, YELLOW, CALL, PUT_ON_RING = range(7)
PAUSES = (fr.PendingEvent, fr.PendingRoll, fr.RollResult, fr.PendingTile, fr.TokenCheck, fr.Rescue)

TURN = (fr.TilePhase, fr.CardPhase)
_EVERYBODYS = (fr.PendingTile, fr.TokenCheck)
_PLAIN_MOVES = {NOTHING: ac.EndTurn(), DRAW: ac.DrawCards(), HEAL: ac.Heal()}


class OneFace(Chance):
    """Always rolls the same, and leaves whatever it shuffles in order."""

    def __init__(self, face):
        self.face = face

    def below(self, purpose, bound):
        return self.face - 1 if purpose == DIE_STREAM else bound - 1

    def copy(self):
        return self


class Replay:
    """Takes the choices that probe.c noted, and the order in which the trainer left the tiles."""

    def __init__(self, game, choices, tiles):
        self.game, self.tiles = game, list(map(Tile, tiles))
        self.events, self.actions = [], []
        self._aid = None
        self._notes = defaultdict(list)
        """The choices still to be made, by their kind and seat."""
        offered, pause = [], None
        for name, first, *rest in filter(None, choices):
            if name == "pays":
                offered.append((first, []))
            elif name in ("card", "token", "shields", "volunteer"):
                offered[-1][1].append((name, *rest))
            elif name in ("met", "unmet"):
                # A group's seats pay in the trainer's order, which may take both rounds.
                self._notes[Challenge(first), None] += [share for share in offered if share[1] and name == "met"]
                offered = []
            elif name == "pause":
                pause = (first, *rest)
            elif name == "aid":
                self._aid = (pause, first, _aid(*rest))
            else:
                self._notes[name, first].append(rest)

    def run(self):
        """Play until a tile or a card is due again, or the journey is at its end."""
        game, before = self.game, self.game.copy()
        while not game.over and not (self.actions and isinstance(game.agenda[-1], TURN)):
            seat, action = self._next()
            self.actions.append(action)
            self.events += game.play(seat, action)
            kinds = list(map(type, self.events))
            if ev.AttemptStarted in kinds:
                # The trainer takes the odds at Mount Doom, and doesn't roll.
                self.game, self.events = before, self.events[: kinds.index(ev.AttemptStarted)]
                for event in self.events:
                    before.apply(event)
                before.agenda = []
                break
        return self

    def unused(self):
        """Return the trainer's choices that the rules never called for."""
        # The rules don't ask for a line or a rest where there is only one to choose.
        notes = {key: left for key, left in self._notes.items() if left and key[0] not in ("line", "rest")}
        return notes | ({"aid": self._aid} if self._aid else {})

    def happened(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    def _take(self, name, seat):
        return self._notes[name, seat].pop(0) if self._notes[name, seat] else None

    def _next(self):
        frame, decision = self.game.agenda[-1], self.game.required()[0]
        if self._aid and self._is_the_pause(frame, *self._aid[0]):
            _, seat, action = self._aid
            # A step can have several pauses of a kind, and the card may not be at hand in the first.
            if any(action in each.options for each in self.game.decisions(seat)):
                self._aid = None
                return seat, action
        if isinstance(frame, fr.PendingTile):
            for seat in self.game.table.living:
                if self._take("staff", seat) is not None:
                    return seat, ac.PlayYellowCard(Card.STAFF)
        return decision.seat, self._answer(frame, decision) or decision.options[decision.default]

    def _is_the_pause(self, frame, kind, seat, event):
        if PAUSES[kind] is fr.PendingEvent:
            due = isinstance(frame, fr.PendingEvent) and self.game.table.events_passed == event
            return due or (event < 0 and isinstance(frame, TURN))
        return isinstance(frame, PAUSES[kind]) and (PAUSES[kind] in _EVERYBODYS or frame.seat == seat)

    def _answer(self, frame, decision):
        seat = decision.seat
        match frame:
            case fr.CardPhase() | fr.Rest() if note := self._take("rest" if type(frame) is fr.Rest else "move", seat):
                kind, card, line = note
                return ac.PlayCard(Card(card), Symbol(line)) if kind == PLAY else _PLAIN_MOVES[kind]
            case fr.LineChoice() if note := self._take("line", seat):
                return ac.ChooseLine(Symbol(note[2]))
            case fr.GandalfPick(caller) if notes := self._notes.pop(("gandalf", caller), None):
                note = notes[-1]  # What the caller hopes for comes first, and then what a novice picks instead.
                card, whom = GandalfCard(note[1]), note[2]
                if card is GandalfCard.GUIDANCE:
                    return ac.UseGandalfCard(card, line=Symbol(whom))
                return ac.UseGandalfCard(card, {GandalfCard.MAGIC: None, GandalfCard.FORESIGHT: seat}.get(card, whom))
            case fr.TileOrdering():
                return ac.OrderTiles(tuple(self.tiles[: self.game.table.foreseen]))
            case fr.Gift(receiver=None) if note := self._take("miruvor", seat):
                return ac.GiveCard(Card(note[0]), self.game.agenda[-2].seat)
            case fr.Gift() if note := self._take("council", seat):
                return ac.GiveCard(Card(note[0]), note[1])
            case fr.Payment(Challenge.FORCED_DISCARD) if note := self._take("discard", seat):
                return ac.PledgeCard(Card(note[0]))
            case fr.Payment(challenge) if (shares := self._notes[challenge, None]) and shares[0][0] == seat:
                items = shares[0][1] if shares[0][1][1:] else shares.pop(0)[1]
                # Wilds go last, so that they pay for whatever is left.
                symbols = CHARACTERS[seat].symbols
                items.sort(key=lambda item: item[0] == "card" and symbols[item[1]] is Symbol.WILD)
                return _pledge(decision, *items.pop(0))
        return None


def _aid(kind, card, whom):
    if kind == YELLOW:
        return ac.PlayYellowCard(Card(card), whom)
    return ac.CallGandalf() if kind == CALL else ac.PutOnRing()


def _pledge(decision, name, what=None):
    if name == "card":
        ways = [option for option in decision.options if isinstance(option, ac.PledgeCard) and option.card == what]
        return ways[0] if ways else ac.PledgeCard(Card(what))
    if name == "token":
        return ac.PledgeToken(Token(what))
    return ac.PledgeShields(what) if name == "shields" else ac.Volunteer()
