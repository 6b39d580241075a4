"""Scripted novices for Lord of the Rings, which lotr_teams.py seats beside the AI levels.

They are scripts, not people. Each reads its own hand and the public table, and follows a few fixed habits. None uses
the AI's code. They are a yardstick: changing one changes every figure in docs/ai-lotr.md.
"""

from collections.abc import Callable, Sequence
from random import Random

from tablestream.rules import Action, Decision, Knowledge
from tablestream.titles.lotr import actions as ac
from tablestream.titles.lotr import questions as qu
from tablestream.titles.lotr.boards import BOARDS, Space
from tablestream.titles.lotr.cards import CARDS
from tablestream.titles.lotr.die import FACES
from tablestream.titles.lotr.game import LotrGame
from tablestream.titles.lotr.hobbits import CHARACTERS
from tablestream.titles.lotr.pieces import Card, Challenge, GandalfCard, Location, SpaceKind, Symbol, Token

_TOKENS = {SpaceKind.RING: Token.RING, SpaceKind.HEART: Token.HEART, SpaceKind.SUN: Token.SUN}
_RESTS = (Challenge.SAM_SAVES_FRODO, Challenge.REST_IN_LOTHLORIEN)


class Sight:
    """What a novice looks at."""

    def __init__(self, game: LotrGame, seat: int) -> None:
        self.game, self.table, self.seat = game, game.table, seat
        self.me = game.table.players[seat]
        self.main_line = BOARDS[self.table.location].main_line if self.table.location in BOARDS else None

    def gap(self, seat: int | None = None) -> int:
        return self.table.sauron - self.table.players[self.seat if seat is None else seat].position

    def ahead(self, line: Symbol, steps: int = 13) -> tuple[Space, ...]:
        start = self.table.markers[line]
        return BOARDS[self.table.location].lines[line][start : start + steps]

    def lacking(self) -> set[Token]:
        if len(set(self.me.tokens)) >= CHARACTERS[self.seat].token_kinds_needed:
            return set()
        return set(Token) - set(self.me.tokens)

    def steps_to_a_token(self, line: Symbol) -> int | None:
        """Return how far off the line's next token is, of those that the seat lacks."""
        lacking = self.lacking()
        return next((n for n, space in enumerate(self.ahead(line), 1) if _TOKENS.get(space.kind) in lacking), None)

    def price(self, card: Card) -> int:
        symbol = CHARACTERS[self.seat].symbols[card]
        return 9 if symbol is None else CARDS[card].symbol_count * (3 if symbol is Symbol.WILD else 2)


class Novice:
    """The habits that the novices share, unless one says otherwise."""

    heals_within = 3
    """It heals instead of playing cards when Sauron is this near."""
    keeps = 2
    """It plays no card that would leave it fewer than this."""
    pays_down_to = 0
    volunteers_beyond = 5
    uses_aid = True
    heeds_hopes = True

    def choose(self, decisions: Sequence[Decision], recall: Callable[[], Knowledge], rng: Random) -> Action:
        decision = decisions[0]
        if len(decisions) == 1 and len(decision.options) == 1:
            return decision.options[0]
        sight = Sight(LotrGame.imagine(recall(), rng), decision.seat)
        for option in [option for each in decisions for option in each.options] if self.uses_aid else ():
            if self.wants_aid(sight, decision, option):
                return option
        return self.answer(sight, decision) or decision.options[decision.default]

    def appeal(self, sight: Sight, line: Symbol, steps: int) -> float:
        """Return how much it likes moving a line. It plays no card for 0 or less."""
        raise NotImplementedError

    def answer(self, sight: Sight, decision: Decision) -> Action | None:
        options = decision.options
        match decision.question:
            case qu.FirstCard() | qu.SecondCard():
                return self.take_turn(sight, options)
            case qu.DrawOrHeal():
                return ac.Heal() if sight.gap() <= self.heals_within + 2 else ac.DrawCards()
            case qu.WhichLine(steps, by_ring):
                lines = [option for option in options if isinstance(option, ac.ChooseLine)]
                return max(
                    lines, key=lambda it: it.line is sight.main_line if by_ring else self.appeal(sight, it.line, steps)
                )
            case qu.WhatPayment(challenge):
                return self.pay(sight, challenge, options)
            case qu.WhichGandalfCard(_, hope):
                return hope if self.heeds_hopes and hope in options else self.pick_gandalf_card(sight, options)
        return None

    def take_turn(self, sight: Sight, options: Sequence[Action]) -> Action | None:
        if ac.Heal() in options and sight.gap() <= self.heals_within:
            return ac.Heal()
        plays = {
            option: (self.appeal(sight, option.line, CARDS[option.card].symbol_count), -sight.price(option.card))
            for option in options
            if isinstance(option, ac.PlayCard) and len(sight.me.hand) > self.keeps
        }
        best = max(plays, key=plays.__getitem__, default=None)
        return best if best is not None and plays[best][0] > 0 else None

    def pay(self, sight: Sight, challenge: Challenge, options: Sequence[Action]) -> Action | None:
        if ac.Volunteer() in options:
            return ac.Volunteer() if sight.gap() > self.volunteers_beyond else None
        if challenge in _RESTS and len(sight.me.hand) > 3 and sight.gap() > self.heals_within + 2:
            return None
        cards = [option for option in options if isinstance(option, ac.PledgeCard)]
        begun = any(pledge.seat == sight.seat for pledge in sight.table.pledges)
        if cards and (begun or len(sight.me.hand) > self.pays_down_to or ac.Decline() not in options):
            return min(cards, key=lambda pledge: sight.price(pledge.card))
        items = [option for option in options if isinstance(option, (ac.PledgeToken, ac.PledgeShields))]
        return items[-1] if items else None

    def pick_gandalf_card(self, sight: Sight, options: Sequence[Action]) -> Action | None:
        uses = [option for option in options if isinstance(option, ac.UseGandalfCard)]
        healing = [use for use in uses if use.card is GandalfCard.HEALING]
        if healing and uses[0].card is not GandalfCard.MAGIC:
            return min(healing, key=lambda use: sight.gap(use.beneficiary))
        return uses[0]

    def wants_aid(self, sight: Sight, decision: Decision, option: Action) -> bool:
        table, question = sight.table, decision.question
        match option:
            case ac.PlayYellowCard(Card.MITHRIL, int(seat)) if isinstance(question, qu.AfterRoll):
                steps = min(FACES[question.face].corruption, CHARACTERS[seat].worst_roll)
                return steps >= 2 or sight.gap(seat) <= 1
            case ac.PlayYellowCard(Card.BELT | Card.ELESSAR, int(seat)):
                return sight.gap(seat) <= 3
            case ac.PlayYellowCard(Card.ATHELAS, int(seat)):
                return len(set(table.players[seat].tokens)) <= 1
            case ac.PlayYellowCard(Card.LEMBAS, int(seat)):
                return len(table.players[seat].hand) <= 2
            case ac.PlayYellowCard(Card.STAFF):
                return True
            case ac.PlayYellowCard(Card.PHIAL):
                return table.events_passed >= 4
            case ac.CallGandalf() if option == ac.CallGandalf():
                if isinstance(question, qu.BeforeEvent):
                    return GandalfCard.MAGIC in table.gandalf_cards and 3 <= table.events_passed < 5
                hurt = min(map(sight.gap, table.living)) <= 2 and GandalfCard.HEALING in table.gandalf_cards
                return hurt and isinstance(question, qu.FirstCard)
            case ac.PutOnRing() if isinstance(question, qu.FirstCard) and sight.main_line is not None:
                return sight.gap() > 3 and table.events_passed >= 2 and table.spaces_left(sight.main_line) <= 5
        return False


class Rusher(Novice):
    """Plays by rule of thumb: a token that it lacks if a card reaches one, else the main line, or towards a token."""

    def appeal(self, sight: Sight, line: Symbol, steps: int) -> float:
        distance = sight.steps_to_a_token(line)
        if distance is not None and distance <= steps:
            return 10
        return steps if line is sight.main_line else 0.5 * (distance is not None)


class Hoarder(Rusher):
    """Likes a full hand, and pays with cards only while it has one."""

    keeps = 5
    pays_down_to = 4


class Opportunist(Novice):
    """Plays by another rule of thumb: it takes whatever the next spaces show, and shies from the die."""

    heals_within = 4
    volunteers_beyond = 6

    def appeal(self, sight: Sight, line: Symbol, steps: int) -> float:
        gains = {SpaceKind.SHIELD: 1, SpaceKind.BIG_SHIELD: 2, SpaceKind.CARD: 3, SpaceKind.HEAL: 2, SpaceKind.DIE: -1}
        spaces, lacking = sight.ahead(line, steps), sight.lacking()
        gain = sum(gains.get(space.kind, 4 * (_TOKENS.get(space.kind) in lacking)) for space in spaces)
        return gain - steps + 2.5 * len(spaces) * (line is sight.main_line)


class Collector(Novice):
    """Wants all of its life tokens before it moves the main line, unless the events are running out."""

    def appeal(self, sight: Sight, line: Symbol, steps: int) -> float:
        if (distance := sight.steps_to_a_token(line)) is not None:
            return 20 - max(distance - steps, 0)
        content = all(sight.steps_to_a_token(other) is None for other in sight.table.markers)
        late = sight.table.events_passed >= (2 if sight.table.location is Location.MORDOR else 4)
        return steps * (line is sight.main_line and (content or late))


class Loner(Rusher):
    """Never volunteers, never uses the Ring, Gandalf or a yellow card, and ignores what a caller hopes for."""

    volunteers_beyond = 15
    uses_aid = heeds_hopes = False


class Spender(Novice):
    """Plays every card that it can, volunteers readily, and heals only at the last moment."""

    heals_within = 2
    keeps = 0
    volunteers_beyond = 3

    def appeal(self, sight: Sight, line: Symbol, steps: int) -> float:
        distance = sight.steps_to_a_token(line)
        return 1 + 2 * (distance is not None and distance <= steps) + 3 * (line is sight.main_line)


NOVICES = {kind.__name__.lower(): kind for kind in (Rusher, Hoarder, Opportunist, Collector, Loner, Spender)}
