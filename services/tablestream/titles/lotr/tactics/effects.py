"""What meeting or failing each challenge does to an outlook."""

from collections.abc import Callable

from tablestream.titles.lotr.boards import BOARDS
from tablestream.titles.lotr.cards import CARDS
from tablestream.titles.lotr.challenges import TERMS
from tablestream.titles.lotr.hobbits import CHARACTERS
from tablestream.titles.lotr.pieces import Card, Challenge, Hobbit, Payer, Symbol
from tablestream.titles.lotr.rules.consequences import SHIELDS_FOR_THE_DEAD
from tablestream.titles.lotr.tactics.outlook import Outlook

Effect = Callable[[Outlook, int], None]
"""It is given the seat that was asked."""


def _sauron(steps: int) -> Effect:
    def happen(outlook: Outlook, seat: int) -> None:
        outlook.sauron -= steps

    return happen


def _wins(card: Card) -> Effect:
    return lambda outlook, seat: outlook.win(outlook.active, card)


def _rolls(outlook: Outlook, seat: int) -> None:
    outlook.rolls[seat] += 1


def _bearer_rolls(outlook: Outlook, seat: int) -> None:
    outlook.rolls[outlook.bearer] += 1


def _all_roll(outlook: Outlook, seat: int) -> None:
    for roller in outlook.living:
        outlook.rolls[roller] += 1


def _all_draw(outlook: Outlook, seat: int) -> None:
    for drawer in outlook.living:
        outlook.hand_sizes[drawer] += 1


def _others_draw(outlook: Outlook, seat: int) -> None:
    for drawer in outlook.clockwise(outlook.active)[1:]:
        outlook.hand_sizes[drawer] += 2


def _discards(outlook: Outlook, seat: int) -> None:
    outlook.debts[seat] += 2


def _next_event(outlook: Outlook, seat: int) -> None:
    outlook.event_due = True


def _board_cards_lost(outlook: Outlook, seat: int) -> None:
    outlook.unclaimed = frozenset(card for card in outlook.unclaimed if CARDS[card].home is not outlook.scenario)


def _pays_the_dead(outlook: Outlook, seat: int) -> None:
    if outlook.shields[seat] >= SHIELDS_FOR_THE_DEAD:
        outlook.shields[seat] -= SHIELDS_FOR_THE_DEAD
    else:
        outlook.positions[seat] = outlook.sauron


def _game_lost(outlook: Outlook, seat: int) -> None:
    outlook.positions[outlook.bearer] = outlook.sauron


_MET: dict[Challenge, tuple[Effect, ...]] = {
    Challenge.STONE_IN_THE_WELL: (_wins(Card.PIPE),),
    Challenge.RIDERS_OF_ROHAN: (_wins(Card.RIDERS_OF_ROHAN),),
    Challenge.ORCS_ATTACK_THE_GATE: (_all_draw,),
    Challenge.ORCS_CONQUER: (_sauron(2),),
    Challenge.GOLLUM: (_wins(Card.GOLLUM), _others_draw),
    Challenge.FORBIDDEN_POOL: (_all_draw,),
    Challenge.NAZGUL_SEARCHES: (Outlook.heal,),
    Challenge.NAZGUL_ATTACKS: (_all_draw,),
}
_UNMET: dict[Challenge, tuple[Effect, ...]] = {
    Challenge.SPEAK_FRIEND: (_sauron(1),),
    Challenge.WATCHER_IN_THE_WATER: (_rolls,),
    Challenge.STONE_IN_THE_WELL: (_sauron(1), _next_event),
    Challenge.TRAPPED: (_sauron(2), _bearer_rolls),
    Challenge.ORCS_ATTACK: (_sauron(2),),
    Challenge.FLY_YOU_FOOLS: (_all_roll,),
    Challenge.WORMTONGUE: (_board_cards_lost,),
    Challenge.RIDERS_OF_ROHAN: (_sauron(1), _bearer_rolls),
    Challenge.ORCS_ATTACK_THE_GATE: (_sauron(2),),
    Challenge.FIRE_OF_ORTHANC: (_all_roll,),
    Challenge.ORCS_STORM_FORWARD: (_sauron(2),),
    Challenge.ORCS_CONQUER: (_sauron(2), _bearer_rolls, _bearer_rolls),
    Challenge.FACES_OF_THE_DEAD: (_pays_the_dead,),
    Challenge.FORBIDDEN_POOL: (_sauron(2),),
    Challenge.NAZGUL_SEARCHES: (_all_roll,),
    Challenge.SHELOB_APPEARS: (_sauron(2),),
    Challenge.SHELOB_ATTACKS: (_sauron(3),),
    Challenge.NAZGUL_ATTACKS: (_all_roll,),
    Challenge.PELENNOR_FIELDS: (_rolls, _discards),
    Challenge.MOUTH_OF_SAURON: (_rolls, _discards),
    Challenge.SURROUNDED: (_sauron(3),),
    Challenge.RING_IS_MINE: (_game_lost,),
    Challenge.SUNDIAL_CARDS: (_next_event,),
    Challenge.SUNDIAL_ITEMS: (_next_event,),
    Challenge.EYE_TILE: (_sauron(1),),
    Challenge.LEAVING_BAG_END: (_sauron(1),),
    Challenge.LEAVING_RIVENDELL: (_rolls,),
    Challenge.LEAVING_LOTHLORIEN: (_rolls,),
}
_CONDITIONS: dict[Challenge, Callable[[Outlook], bool]] = {
    Challenge.TRAPPED: lambda outlook: not outlook.spaces_left(Symbol.TRAVEL) + outlook.spaces_left(Symbol.HIDE),
    Challenge.RIDERS_OF_ROHAN: lambda outlook: not outlook.spaces_left(Symbol.FRIEND),
    Challenge.ORCS_ATTACK_THE_GATE: lambda outlook: outlook.markers[Symbol.TRAVEL] >= 5,
    Challenge.ORCS_CONQUER: lambda outlook: not outlook.spaces_left(Symbol.TRAVEL),
    Challenge.RING_IS_MINE: lambda outlook: False,
}
RESTS = frozenset({Challenge.SAM_SAVES_FRODO, Challenge.REST_IN_LOTHLORIEN})
"""The challenges whose reward is a choice between drawing and healing."""


def settle(outlook: Outlook, challenge: Challenge, seat: int, *, met: bool) -> None:
    """Apply what follows from a challenge."""
    for effect in (_MET if met else _UNMET).get(challenge, ()):
        effect(outlook, seat)


def try_condition(outlook: Outlook) -> None:
    """Carry out the event that is due, if it is one that the board decides or that is known to fail."""
    challenge = BOARDS[outlook.scenario].events[outlook.events_passed]
    if challenge in _CONDITIONS or outlook.event_fails:
        outlook.events_passed += 1
        outlook.event_due = False
        met = not outlook.event_fails and _CONDITIONS[challenge](outlook)
        for seat in unreliable(outlook, challenge) or (outlook.active,):
            settle(outlook, challenge, seat, met=met)


def unreliable(outlook: Outlook, challenge: Challenge) -> list[int]:
    """Return the people who may well fail a cost that each player pays: with a life token, or with a Wild."""
    terms = TERMS[challenge]
    if terms.payer is not Payer.EACH_PLAYER:
        return []
    people = [seat for seat in outlook.company() if seat in outlook.living]
    if terms.cost.tokens:
        return [seat for seat in people if terms.cost.tokens[0] not in outlook.tokens[seat]]
    if Symbol.WILD in terms.cost.symbols:
        # Half of the cards are Wilds to Frodo.
        return [seat for seat in people if CHARACTERS[seat].hobbit is not Hobbit.FRODO or outlook.hand_sizes[seat] < 3]
    return []
