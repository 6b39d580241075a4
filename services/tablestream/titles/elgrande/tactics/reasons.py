"""Says in a sentence why an option is good, by what it does to the table as that stands. It assumes no Veto."""

from collections.abc import Callable, Sequence
from random import Random
from typing import TypeAlias

from tablestream.rules import Action, Decision, Seat
from tablestream.titles.elgrande import actions, questions
from tablestream.titles.elgrande.board import CASTILLO, HOME_BONUS, LAST_ROUND, POWER_CARDS, REGIONS, Area
from tablestream.titles.elgrande.cards import FACES, Card
from tablestream.titles.elgrande.events import RoundEnded, TurnBegan
from tablestream.titles.elgrande.game import ElGrande
from tablestream.titles.elgrande.rules.table import Table
from tablestream.titles.elgrande.tactics.benefits import When, greatest_benefit, name, pay
from tablestream.titles.elgrande.text import phrases
from tablestream.titles.elgrande.text.phrases import area, caballeros

Policy: TypeAlias = Callable[[ElGrande, Sequence[Decision], Random], Action]

_LOSSES = (Card.OPPONENTS_LOSE_THREE, Card.DIAL_AND_LOSE_TWO, Card.DIAL_AND_LOSE_ALL)


def reason(game: ElGrande, decisions: Sequence[Decision], action: Action, policy: Policy) -> str:
    """Return the reason for an option, from what its seat knows. `policy` says how the seat's turn would go on."""
    table, seat, question = game.table, decisions[0].seat, decisions[0].question
    match action:
        case actions.PlayPowerCard(value):
            return _power_card(table, seat, value)
        case actions.TakeBackPowerCard(value):
            if value > max(table.hands[seat]):
                return f"It gives you back the {value}, where your highest card is now the {max(table.hands[seat])}."
            return f"It gives you back the {value}, which brings up to {caballeros(POWER_CARDS[value])} to court."
        case actions.TakeCaballeros(count):
            return f"It gives you {caballeros(table.courts[seat] + count)} in court, and only those can be placed."
        case actions.StopRecalling():
            return _plain(table, seat, action, None)
        case actions.RecallCaballero(region):
            return _loss(table, seat, region, 1)
        case actions.DismissCaballero(owner, source) if owner == seat:
            if source is None:
                return f"It spares the board, and leaves {caballeros(table.courts[seat] - 1)} in your court."
            return _loss(table, seat, source, 1)
        case actions.SetDisk(region):
            assert isinstance(question, questions.WhereToDial)
            return _disk(table, seat, question, region)
    if isinstance(question, questions.WhetherToVeto):
        return _veto(game, seat, question.step, used=isinstance(action, actions.UseVeto))
    return _in_turn(game, decisions[0], action, policy)


def _power_card(table: Table, seat: Seat, value: int) -> str:
    played = [other for other in table.power_cards if other]
    intake, court = POWER_CARDS[value], table.courts[seat]
    if value > max(played, default=0) and (value == max(POWER_CARDS) or len(played) == len(table.seats) - 1):
        return f"It gives you the first pick of the action cards, with {caballeros(court)} in court already."
    if played and value > max(played):
        return f"It beats the {max(played)}, the highest so far, for an early pick of the action cards."
    if not intake:
        return f"Only the 13 picks an action card before it, and you have {caballeros(court)} in court already."
    if value < (highest := max(table.hands[seat])) and table.round < LAST_ROUND:
        return f"It brings up to {caballeros(intake)} to your court of {court}, and saves your {highest} for later."
    return f"It brings up to {caballeros(intake)} to your court of {court}."


def _loss(table: Table, seat: Seat, region: Area, count: int) -> str:
    after = _with_more(table, seat, region, -count)
    old, new = pay(table, region, seat), pay(after, region, seat)
    if not old:
        return f"It takes from {area(region)}, which would pay you nothing anyway."
    if new == old:
        return f"It takes from {area(region)}, which would still pay you {new}."
    return f"It costs you {caballeros(count)} in {area(region)}, which would then pay you {new} instead of {old}."


def _with_more(table: Table, seat: Seat, region: Area, count: int) -> Table:
    after, counts = table.copy(), list(table.caballeros[region])
    counts[seat] += count
    after.caballeros[region] = tuple(counts)
    return after


def _disk(table: Table, seat: Seat, question: questions.WhereToDial, region: Area) -> str:
    if question.card is Card.DIAL_AND_SCORE:
        rival = max(table.opponents(seat), key=lambda other: pay(table, region, other))
        own, theirs = pay(table, region, seat), pay(table, region, rival)
        if theirs > own:
            return f"If {name(rival)} dials {area(region)} too, it isn't scored, which denies them {theirs}."
        if not theirs:
            return f"If nobody else dials {area(region)}, it scores you {own}, and your opponents nothing."
        return f"If nobody else dials {area(region)}, it scores you {own}, and no opponent more than {theirs}."
    held = table.caballeros[region][seat]
    if question.card in _LOSSES:
        return _loss(table, seat, region, min(2, held) if question.card is Card.DIAL_AND_LOSE_TWO else held)
    if not (count := table.caballeros[question.region or CASTILLO][seat]):
        return f"You have nobody in the Castillo, so dialling {area(region)} changes nothing."
    if region in (question.region, table.king):
        return f"It brings {caballeros(count)} back to your court, to be placed again."
    return greatest_benefit(table, _with_more(table, seat, region, count), seat, When.BY_DISK)


def _veto(game: ElGrande, seat: Seat, step: actions.Step, *, used: bool) -> str:
    table = game.table
    last_round = min(LAST_ROUND, next(veto.last_round for veto in table.vetoes if veto.seat == seat))
    if not used:
        return f"It saves your Veto for a worse threat, up to the end of round {last_round}."
    allowed = _after(game, seat, actions.AllowStep())
    own, theirs = (allowed.scores[each] - table.scores[each] for each in (seat, step.seat))
    if theirs > own:
        return f"It stops a scoring that pays {theirs} to {name(step.seat)}, and {own} to you."
    return greatest_benefit(allowed, table, seat, When.BY_VETO) or (
        f"It stops {name(step.seat)} from using {phrases.card(step.card)}, and your Veto ends with round {last_round}."
    )


def _in_turn(game: ElGrande, decision: Decision, action: Action, policy: Policy) -> str:
    table, seat = game.table, decision.seat
    now = _after(game, seat, action)
    at_once = greatest_benefit(table, now, seat, When.NOW)
    if at_once and _pays(table) != _pays(now):
        return at_once
    card = action.card if isinstance(action, actions.TakeActionCard) else table.action_cards[seat]
    takes_or_uses = isinstance(action, actions.TakeActionCard | actions.UseSpecialAction)
    if takes_or_uses and (own := _card(now if card is Card.VETO else table, seat, card)):
        return own
    if isinstance(action, actions.DeclineSpecialAction) and actions.UseSpecialAction() in decision.options:
        used = _after(game, seat, actions.UseSpecialAction())
        scored = {each: used.scores[each] - table.scores[each] for each in table.seats}
        if scored[rival := max(table.opponents(seat), key=scored.__getitem__)]:
            return f"Using it would score {scored[rival]} for {name(rival)}, and {scored[seat]} for you."
    later = _after(game, seat, action, policy)
    if isinstance(action, actions.PlaceCaballero):  # What the rest of the turn does elsewhere is no reason for this.
        more = later.caballeros[action.area][seat] - table.caballeros[action.area][seat]
        later = _with_more(table, seat, action.area, max(1, more))
        return at_once if _pays(table) == _pays(later) else greatest_benefit(table, later, seat, When.THIS_TURN)
    return at_once or greatest_benefit(table, later, seat, When.THIS_TURN) or _plain(table, seat, action, card)


def _card(table: Table, seat: Seat, card: Card | None) -> str:
    """Return the reason for a card whose effect doesn't show on the board within its taker's own moves."""
    if card is Card.VETO:
        ends = [veto.last_round for veto in table.vetoes if veto.seat == seat]
        all_have_moved = all(table.action_cards[other] is not None for other in table.opponents(seat))
        if not ends or (table.round == LAST_ROUND and all_have_moved):
            return ""
        last_round = min(LAST_ROUND, max(ends))
        return f"It lets you stop one special action of an opponent, up to the end of round {last_round}."
    if card is Card.TAKE_BACK_POWER_CARD:
        return f"It lets you take back a power card, as high as your {max(table.spent(seat))}."
    if card is Card.DIAL_AND_SCORE and pay(table, best := max(REGIONS, key=lambda at: pay(table, at, seat)), seat):
        return f"It lets you dial {area(best)}, which scores you {pay(table, best, seat)} unless another dials it too."
    if card in _LOSSES and (victims := sum(bool(table.open_regions_of(other)) for other in table.opponents(seat))):
        return f"It lets you make {victims} of your opponents give up caballeros to the province."
    return ""


def _plain(table: Table, seat: Seat, action: Action, card: Card | None) -> str:
    """Return the reason for a move that changes nothing in what the areas would pay."""
    match action:
        case actions.EvictOpponents(region):
            own = table.caballeros[region][seat]
            theirs = sum(table.caballeros[region]) - own
            return f"It drives {theirs} of your opponents' caballeros out of {area(region)}, where you have {own}."
        case actions.MoveKing(region):
            return f"It closes {area(region)} to everybody while it would pay you {pay(table, region, seat)}."
        case actions.MoveGrande(region):
            held = caballeros(table.caballeros[region][seat])
            return f"It makes a lead pay you {HOME_BONUS} more in {area(region)}, where you have {held}."
        case actions.MoveScoreboard(scoreboard, region):
            printed = phrases.values(table.values(region))
            return f"It lays {phrases.scoreboard(scoreboard)} over the {printed} of {area(region)}."
        case actions.UseSpecialActionFirst() if own_reason := _card(table, seat, card):
            return own_reason
        case actions.UseSpecialActionFirst() if card:
            court = table.courts[seat]
            return f"It lets you see what {phrases.card(card)} does before you place from your court of {court}."
        case actions.TakeActionCard(taken):
            return f"It keeps {phrases.card(taken)} from the others, and lets you place up to {FACES[taken].stack}."
        case actions.StopPlacing() if table.courts[seat] and table.round < LAST_ROUND:
            return f"It keeps {caballeros(table.courts[seat])} in your court for a later turn."
        case (
            actions.StopPlacing()
            | actions.StopRecalling()
            | actions.DeclineSpecialAction()
            | actions.EndSpecialAction()
        ):
            total = sum(pay(table, each, seat) for each in Area)
            return f"It leaves the board as it is, where the areas would pay you {total} in all."
    return f"It goes on with {phrases.card(card)}, with {caballeros(table.courts[seat])} in your court." if card else ""


def _pays(table: Table) -> list[int]:
    return [*table.scores, *(pay(table, each, seat) for each in Area for seat in table.seats)]


def _after(game: ElGrande, seat: Seat, action: Action, policy: Policy | None = None) -> Table:
    """Return the table after a move and, with a `policy`, the seat's further moves in this turn.

    It stops before any disk is set and before the next round's cards are turned up, so no secret has a bearing on it.
    """
    trial, shown, mover = game.copy(), game.copy(), seat
    while True:
        for event in trial.act(mover, action):
            if isinstance(event, TurnBegan | RoundEnded):
                return shown.table
            shown.apply(event)
        asked = trial.required()[0]
        mover = asked.seat
        if isinstance(asked.question, questions.WhetherToVeto):
            action = actions.AllowStep()
        elif policy is None or mover != seat or isinstance(asked.question, questions.WhereToDial):
            return shown.table
        else:
            action = policy(trial, [asked], Random(0))
