"""Says in a sentence why an option is good. Of the secrets, it reads only the seat's own hand and foreseen tiles."""

from collections.abc import Sequence

from tablestream.rules import Action, Decision, Question, Seat
from tablestream.rules.phrases import counted, listed
from tablestream.titles.lotr import actions as ac
from tablestream.titles.lotr import questions as qu
from tablestream.titles.lotr.boards import BOARDS, LOCATION_NAMES
from tablestream.titles.lotr.cards import CARDS
from tablestream.titles.lotr.challenges import TERMS
from tablestream.titles.lotr.die import FACES
from tablestream.titles.lotr.frames import Payment, RollResult
from tablestream.titles.lotr.hobbits import CHARACTERS
from tablestream.titles.lotr.pieces import Card, Challenge, GandalfCard, Location, Payer, SpaceKind, Symbol, Tile, Token
from tablestream.titles.lotr.rules.consequences import Consequence
from tablestream.titles.lotr.rules.gandalf import PRICE
from tablestream.titles.lotr.rules.scenarios import tokens_missing
from tablestream.titles.lotr.rules.state import GameState
from tablestream.titles.lotr.rules.table import Table
from tablestream.titles.lotr.text import phrases
from tablestream.titles.lotr.text.phrases import hobbit, name
from tablestream.titles.lotr.tiles import TILES

_TOKENS = {SpaceKind.RING: Token.RING, SpaceKind.HEART: Token.HEART, SpaceKind.SUN: Token.SUN}
_GUIDANCE_STEPS = 2


def reason(game: GameState, decisions: Sequence[Decision], action: Action) -> str:
    """Return the reason for an option of one seat's decisions, from what that seat knows."""
    table, seat, question = game.table, decisions[0].seat, decisions[0].question
    held = len(table.players[seat].hand)
    match action:
        case ac.TurnUpTile():
            if table.foreseen and table.foreseer == seat:
                return f"You have foreseen that the next tile is the {TILES[table.tiles[0]].name} tile."
            good = sum(TILES[tile].line is not None for tile in table.tiles)
            return (
                f"You may play cards once a tile moves a line, and the chance of that is {good} in {len(table.tiles)}."
            )
        case ac.PlayCard(card, line):
            return _move(table, seat, line, action.stop_after or CARDS[card].symbol_count)
        case ac.ChooseLine(line):
            assert isinstance(question, qu.WhichLine)
            return _move(table, seat, line, question.steps, by_ring=question.by_ring, lands=question.landing_counts)
        case ac.DrawCards():
            return f"You hold {counted(held, 'card')}, and it draws 2 more."
        case ac.Heal():
            return f"It takes you back from Sauron, who is {_gap(table, seat)} away."
        case ac.EndTurn() | ac.DiscardCard():
            kept = counted(held - isinstance(action, ac.DiscardCard), "card")
            return f"It leaves you {kept} for later turns, and for what events ask."
        case ac.GiveCard(card, receiver):
            return _gift(table, card, receiver)
        case ac.OrderTiles(tiles):
            return f"It brings the {TILES[tiles[0]].name} tile next: {TILES[tiles[0]].description}."
        case ac.PlayYellowCard(card, beneficiary):
            return _yellow(game, card, seat if beneficiary is None else beneficiary)
        case ac.CallGandalf(hope):
            if hope is not None:
                return _gandalf(game, hope)
            if isinstance(question, qu.BeforeEvent) and _can_be_skipped(table):
                return f"It lets the active player skip {TERMS[question.challenge].name} with Gandalf's Magic."
            unused, shields = listed(map(name, table.gandalf_cards)), table.players[seat].shields
            return f"It spends {PRICE} of your {shields} shields on Gandalf, who still has {unused}."
        case ac.UseGandalfCard():
            return _gandalf(game, action)
        case ac.PutOnRing():
            place = LOCATION_NAMES[table.location]
            return f"The Ring moves a line for no card, once in {place}, and Sauron is {_gap(table, seat)} from you."
    if isinstance(question, qu.WhatPayment):
        return _payment(game, decisions[0], question, action)
    if isinstance(question, qu.WhichGift):
        if question.receiver is None:
            return f"It keeps your hand at {counted(held, 'card')}."
        other = question.receiver
        return f"It keeps your hand at {counted(held, 'card')}, and {hobbit(other)} has {_cards(table, other)} already."
    return _waiting(table, decisions, question)


def _can_be_skipped(table: Table) -> bool:
    return GandalfCard.MAGIC in table.gandalf_cards and table.next_event() is not Challenge.RING_IS_MINE


def _gap(table: Table, seat: Seat, less: int = 0) -> str:
    return counted(table.sauron - table.players[seat].position - less, "step")


def _cards(table: Table, seat: Seat) -> str:
    return counted(len(table.players[seat].hand), "card")


def _move(table: Table, seat: Seat, line: Symbol, steps: int, *, by_ring: bool = False, lands: bool = False) -> str:
    """Return the best that moving a line does. The Ring takes nothing, unless it `lands` on its last space."""
    board, player, start = BOARDS[table.location], table.players[seat], table.markers[line]
    passed, place = board.lines[line][start : start + steps], LOCATION_NAMES[table.location]
    after = table.copy()
    after.markers[line] += len(passed)
    left = after.spaces_left(line)
    if line is board.main_line and not left:
        if table.location is Location.MORDOR:
            return f"It completes the {name(line)} line, which leads to Mount Doom."
        return f"It completes the {name(line)} line, which ends {place} before its next event."
    for event in board.events[table.events_passed :]:
        if (condition := TERMS[event].condition) and condition.holds(after) and not condition.holds(table):
            return f"It meets the condition of {TERMS[event].name}: {condition.description}."
    if by_ring and any(space.kind is SpaceKind.DIE for space in passed[:-1]):
        return f"It slips past a roll of the die on the {name(line)} line."
    won = passed[-1:] if lands else () if by_ring else passed
    for space in won:
        token = _TOKENS.get(space.kind)
        if token is not None and token not in player.tokens and (need := _need_for(table, seat, token)):
            return f"It wins you a {phrases.token(token)}, which {need}."
        if space.card is not None and space.card in table.unclaimed:
            return f"It wins you {phrases.card(space.card)}."
        if space.kind is SpaceKind.HEAL and player.position:
            return f"It heals you 1 step, with Sauron {_gap(table, seat)} away."
    if line is board.main_line:
        return f"It brings the main line to within {counted(left, 'space')} of the end of {place}."
    if shields := sum(space.kind is SpaceKind.SHIELD for space in won):
        use = f"Gandalf comes for {PRICE}" if table.gandalf_cards else "each adds 1 to the score of a win"
        return f"It brings you to {counted(player.shields + shields, 'shield')}, and {use}."
    return f"It moves the {name(line)} line to space {after.markers[line]} of {len(board.lines[line])}."


def _need_for(table: Table, seat: Seat, token: Token) -> str:
    """Return what a seat needs a life token for that it lacks, or "". No tokens are counted at the end of Mordor."""
    if table.location is not Location.MORDOR:
        return f"you lack for the end of {LOCATION_NAMES[table.location]}" if tokens_missing(table, seat) else ""
    coming = (TERMS[event] for event in BOARDS[table.location].events[table.events_passed :])
    return next((f"{terms.name} asks for" for terms in coming if token in terms.cost.tokens), "")


def _gift(table: Table, card: Card, receiver: Seat) -> str:
    if CHARACTERS[receiver].symbols[card] is not CARDS[card].symbol:
        return f"In {hobbit(receiver)}'s hand, {phrases.card(card)} counts as Wild."
    return f"It adds {phrases.card(card)} to the {_cards(table, receiver)} that {hobbit(receiver)} holds."


def _payment(game: GameState, decision: Decision, question: qu.WhatPayment, action: Action) -> str:
    table, seat, terms = game.table, decision.seat, TERMS[question.challenge]
    owed, met, unmet = phrases.cost(question.owed), _to_you(terms.met), _to_you(terms.unmet)
    if isinstance(action, ac.Decline):
        return _refusal(game, decision, question)
    if isinstance(action, ac.Volunteer):
        gap = _gap(table, seat, question.owed.corruption)
        if not unmet:
            return f"For {owed}, with Sauron {gap} away, {met}."
        if question.owed.rolls:
            return f"Sauron is {gap} from you, and if you don't roll, {unmet}."
        if table.sauron - table.players[seat].position <= question.owed.corruption:
            return f"It puts you out, but if nobody takes it on, {unmet}."
        return f"It leaves you {gap} from Sauron, and if nobody takes it on, {unmet}."
    if not terms.may_refuse(table, seat):
        return f"You must pay {owed} to stay in the game."
    if question.must_if_able:
        return f"Under the strict rules, you must pay {owed} for {terms.name} if you can."
    if unmet:
        return f"It helps to pay {owed} for {terms.name}; unless that is paid, {unmet}."
    return f"It helps to pay {owed} for {terms.name}; once that is paid, {met}."


def _refusal(game: GameState, decision: Decision, question: qu.WhatPayment) -> str:
    terms, payment = TERMS[question.challenge], game.agenda[-1]
    owed, unmet = phrases.cost(question.owed), _to_you(terms.unmet)
    shared = terms.payer in (Payer.GROUP, Payer.ONE_PLAYER)
    if len(decision.options) == 1:
        still = "still " if game.table.pledges else ""
        return f"{terms.name} {still}asks for {owed}, and you hold too little to pay."
    if shared and isinstance(payment, Payment) and payment.seats[1:]:
        return f"It spares you, and {listed(map(hobbit, payment.seats[1:]))} may yet be asked for {owed}."
    if not unmet:
        return f"It spares you {owed}, and {terms.name} does no harm if unpaid."
    return f"It spares you {owed}, and if nobody pays, {unmet}." if shared else f"It spares you {owed}, but {unmet}."


def _to_you(consequence: Consequence) -> str:
    """Return a consequence as told to the seat that is asked, which is whom its "they" means."""
    return consequence.description.replace("they ", "you ")


def _yellow(game: GameState, card: Card, helped: Seat) -> str:
    table, who, pause = game.table, hobbit(helped), game.agenda[-1]
    match card:
        case Card.ATHELAS:
            steps = counted(tokens_missing(table, helped), "step")
            return f"It spares {who} {steps} for missing life tokens, with Sauron {_gap(table, helped)} away."
        case Card.MITHRIL if isinstance(pause, RollResult):
            return f"It cancels the roll of {FACES[pause.face].name} for {who}, with Sauron {_gap(table, helped)} away."
        case Card.BELT:
            return f"It spares {who} a roll, with Sauron {_gap(table, helped)} away."
        case Card.ELESSAR:
            return f"It takes {who} back from Sauron, who is {_gap(table, helped)} away."
        case Card.LEMBAS:
            return f"It fills {who}'s hand, now of {_cards(table, helped)}, up to 6."
        case Card.MIRUVOR:
            return f"It lets {who} pass a card to another hobbit, from a hand now of {_cards(table, helped)}."
        case Card.STAFF:
            return f"It cancels the tile, so nobody pays to put off {TERMS[table.next_event()].name}."
    sundials = counted(table.tiles.count(Tile.SUNDIAL), "plain sundial")
    return f"It spares {who} this turn's tiles, with {sundials} among the {len(table.tiles)} left."


def _gandalf(game: GameState, use: ac.UseGandalfCard) -> str:
    table = game.table
    helped = table.active if use.beneficiary is None else use.beneficiary
    match use.card:
        case GandalfCard.MAGIC:
            event = table.next_event()
            return f"Magic skips {TERMS[event].name} ({phrases.terms(event)})."
        case GandalfCard.HEALING:
            return f"Healing takes {hobbit(helped)} back from Sauron, who is {_gap(table, helped)} away."
        case GandalfCard.PERSISTENCE:
            return f"Persistence draws 4 cards for {hobbit(helped)}, who holds {len(table.players[helped].hand)}."
        case GandalfCard.FORESIGHT:
            coming = BOARDS[table.location].events[table.events_passed :]
            before = f", before {TERMS[coming[0]].name}" if coming else ""
            return f"Foresight lets {hobbit(helped)} order the next tiles{before}."
    if use.line is None:
        payment = next(frame for frame in reversed(game.agenda) if isinstance(frame, Payment))
        return f"Guidance puts 2 Wilds towards the {phrases.cost(payment.owed)} for {TERMS[payment.challenge].name}."
    spaces = len(BOARDS[table.location].lines[use.line])
    reached = min(spaces, table.markers[use.line] + _GUIDANCE_STEPS)
    return f"Guidance moves the {name(use.line)} line for no card, to space {reached} of {spaces}."


def _waiting(table: Table, decisions: Sequence[Decision], question: Question) -> str:
    """Return the reason to let a window pass."""
    options = [option for decision in decisions for option in decision.options]
    saved = [CARDS[option.card].name for option in options if isinstance(option, ac.PlayYellowCard)]
    saved += ["the Ring" for option in options if isinstance(option, ac.PutOnRing)]
    saved += [f"{PRICE} shields" for option in options if isinstance(option, ac.CallGandalf)]
    if not saved:
        return "You have no yellow card to play now, and can neither call Gandalf nor put on the Ring."
    nearest = max(table.living, key=lambda seat: table.players[seat].position)
    seat = question.seat if isinstance(question, qu.BeforeRoll | qu.AfterRoll | qu.BeforeElimination) else nearest
    kept = listed(dict.fromkeys(saved))
    return f"It saves {kept} for a worse moment, with Sauron {_gap(table, seat)} from {hobbit(seat)}."
