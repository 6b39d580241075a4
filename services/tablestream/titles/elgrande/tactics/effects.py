"""What each special action would do for the actor, and whether it goes best before or after the placement."""

from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from typing import Any, NamedTuple

import msgspec

from tablestream.rules import Action
from tablestream.titles.elgrande.actions import UseSpecialAction
from tablestream.titles.elgrande.board import CASTILLO, OPEN_REGIONS, REGIONS, SCOREBOARD_VALUES, VALUES, Area
from tablestream.titles.elgrande.cards import Card
from tablestream.titles.elgrande.rules.intrigue import LIMITS
from tablestream.titles.elgrande.rules.specials import SPECIALS
from tablestream.titles.elgrande.tactics import dialling, moving
from tablestream.titles.elgrande.tactics.evaluation import King
from tablestream.titles.elgrande.tactics.outlook import AreaModels, Board, Outlook

_USE = UseSpecialAction()


class Effect(msgspec.Struct, gc=False):
    """One way to use a special action, and what it changes."""

    action: Action = _USE
    gain: float = 0.0
    """Any gain beyond that from the changes in the other fields."""
    models: AreaModels = {}
    board: Board = {}
    king: Area | None = None
    to_court: int = 0
    scores: bool = False
    """`models` show a scoring, which caballeros placed afterwards miss."""


class Order(Enum):
    """How a special action and the placement go together."""

    ACTION_FIRST = auto()
    PREPARED = auto()
    """The placement is made with the action in mind."""
    PLACEMENT_FIRST = auto()
    """The placement is made for its own sake, and the action fitted to the result."""


Effects = Callable[[Outlook, Card], Iterable[Effect]]


class Use(NamedTuple):
    """The ways to use one card, and the orders in which to try them with the placement."""

    effects: Effects
    orders: tuple[Order, ...]


def _options(outlook: Outlook, card: Card) -> tuple[Any, ...]:
    return SPECIALS[card].options(outlook.table, outlook.seat)


def _intrigue(outlook: Outlook, card: Card) -> Iterator[Effect]:
    yield Effect(gain=outlook.weights.intrigue * moving.expected_gain(outlook, card))


def _veto(outlook: Outlook, card: Card) -> Iterator[Effect]:
    others = len(outlook.table.seats) - 1
    turns = len(outlook.waiting) + others * bool(outlook.rounds_left)
    yield Effect(gain=outlook.weights.veto * min(1, turns / others))


def _court_losses(most: int, each_from_board: float = 0.0) -> Effects:
    def effects(outlook: Outlook, card: Card) -> Iterator[Effect]:
        total = 0.0
        for victim in outlook.table.opponents(outlook.seat):
            worth, court = outlook.courts(victim), outlook.table.courts[victim]
            loss = worth[court] - worth[max(0, court - most)] + each_from_board * max(0, most - court)
            total -= outlook.valuation.seat_weights[victim] * loss
        yield Effect(gain=total)

    return effects


def _each_loses_one(outlook: Outlook, card: Card) -> Iterator[Effect]:
    table = outlook.table
    yield Effect(
        gain=sum(
            max([outlook.gain(region, owner, -1) for region in table.open_regions_of(owner)], default=0)
            for owner in table.seats
        )
    )


def _dialled_losses(outlook: Outlook, card: Card) -> Iterator[Effect]:
    victims = outlook.table.opponents(outlook.seat)
    yield Effect(gain=sum(min(dialling.losses(outlook, card, victim).values(), default=0) for victim in victims))


def _scoring(outlook: Outlook, areas: Iterable[Area], places: int = 3, action: Action = _USE) -> Effect:
    return Effect(action, models={area: outlook.models[area].scored(places) for area in areas}, scores=True)


def _score_region(outlook: Outlook, card: Card) -> Iterator[Effect]:
    for option in _options(outlook, card):
        yield _scoring(outlook, [option.region], action=option)


def _score_worth(*firsts: int) -> Effects:
    return lambda outlook, card: [_scoring(outlook, [r for r in REGIONS if outlook.models[r].values[0] in firsts])]


def _score_crowd(extreme: Callable[..., int]) -> Effects:
    def effects(outlook: Outlook, card: Card) -> Iterator[Effect]:
        crowds = {region: crowd for region in REGIONS if (crowd := sum(outlook.board[region]))}
        wanted = extreme(crowds.values(), default=0)
        yield _scoring(outlook, [region for region, crowd in crowds.items() if crowd == wanted])

    return effects


def _move_scoreboard(outlook: Outlook, card: Card) -> Iterator[Effect]:
    models = outlook.models
    lifted = {
        scoreboard: {region: models[region].with_values(VALUES[region])}
        for region, scoreboard in outlook.table.scoreboards.items()
    }
    for option in _options(outlook, card):
        covered = models[option.region].with_values(SCOREBOARD_VALUES[option.scoreboard])
        yield Effect(option, models={**lifted.get(option.scoreboard, {}), option.region: covered})


def _move_grande(outlook: Outlook, card: Card) -> Iterator[Effect]:
    models, seat = outlook.models, outlook.seat
    home = outlook.table.grandes[seat]
    left = models[home].with_grandes(tuple([other for other in models[home].grandes if other != seat]))
    for option in _options(outlook, card):
        new = models[option.region]
        yield Effect(option, models={home: left, option.region: new.with_grandes(tuple(sorted((*new.grandes, seat))))})


def _move_king(outlook: Outlook, card: Card) -> Iterator[Effect]:
    models, old = outlook.models, outlook.table.king
    king = King.SETTLED if card is Card.KING else models[old].king
    left = models[old].with_king(King.ABSENT)
    for option in _options(outlook, card):
        new = option.region
        yield Effect(option, models={old: left, new: models[new].with_king(king)}, king=new)


def _take_back(outlook: Outlook, card: Card) -> Iterator[Effect]:
    yield Effect(gain=outlook.weights.take_back * min(1, outlook.rounds_left / 2))


def _take_two(outlook: Outlook, card: Card) -> Iterator[Effect]:
    count, worth = min(2, outlook.table.provinces[outlook.seat]), outlook.courts(outlook.seat)
    yield Effect(gain=worth[outlook.court + count] - worth[outlook.court], to_court=count)


def _evict(outlook: Outlook, card: Card) -> Iterator[Effect]:
    seat, valuation = outlook.seat, outlook.valuation
    for option, region in zip(_options(outlook, card), OPEN_REGIONS[outlook.table.king], strict=True):
        counts = outlook.board[region]
        if sum(counts) > counts[seat]:
            others = outlook.table.opponents(seat)
            elsewhere = sum(
                [valuation.seat_weights[other] * valuation.leaving_castillo[counts[other]] for other in others]
            )
            alone = tuple([count * (owner == seat) for owner, count in enumerate(counts)])
            yield Effect(option, outlook.weights.evicted * elsewhere, board={region: alone})


def _dial_and_score(outlook: Outlook, card: Card) -> Iterator[Effect]:
    yield Effect(gain=max(dialling.scorings(outlook).values()))


_FIRST, _PREPARED, _LAST = (Order.ACTION_FIRST,), (Order.PREPARED,), (Order.PLACEMENT_FIRST,)

USES = {
    **dict.fromkeys(LIMITS, Use(_intrigue, _LAST)),
    Card.VETO: Use(_veto, _LAST),
    Card.COURTS_LOSE_ALL: Use(_court_losses(30), _LAST),
    Card.COURTS_LOSE_THREE: Use(_court_losses(3), _LAST),
    Card.OPPONENTS_LOSE_THREE: Use(_court_losses(3, each_from_board=0.8), _FIRST),
    Card.EACH_LOSES_ONE: Use(_each_loses_one, _FIRST),
    Card.DIAL_AND_LOSE_TWO: Use(_dialled_losses, _FIRST),
    Card.DIAL_AND_LOSE_ALL: Use(_dialled_losses, _FIRST),
    Card.SCORE_REGION_STACK_TWO: Use(_score_region, _PREPARED),
    Card.SCORE_FOURS: Use(_score_worth(4), _PREPARED),
    Card.SCORE_FIVES: Use(_score_worth(5), _PREPARED),
    Card.SCORE_SIXES_AND_SEVENS: Use(_score_worth(6, 7), _PREPARED),
    Card.SCORE_CASTILLO: Use(lambda outlook, card: [_scoring(outlook, [CASTILLO])], _PREPARED),
    Card.SCORE_FIRST_PLACES: Use(lambda outlook, card: [_scoring(outlook, REGIONS, places=1)], _PREPARED),
    Card.SCORE_MOST: Use(_score_crowd(max), _LAST + _FIRST),
    Card.SCORE_FEWEST: Use(_score_crowd(min), _LAST + _FIRST),
    Card.SCORE_REGION_STACK_THREE: Use(_score_region, _PREPARED),
    Card.MOVE_SCOREBOARD: Use(_move_scoreboard, _PREPARED),
    Card.MOVE_GRANDE: Use(_move_grande, _PREPARED),
    Card.TAKE_BACK_POWER_CARD: Use(_take_back, _LAST),
    Card.TAKE_TWO: Use(_take_two, _FIRST),
    Card.MOVE_KING_TO_NEIGHBOUR: Use(_move_king, _PREPARED + _FIRST),
    Card.EVICT: Use(_evict, _FIRST),
    Card.DIAL_AND_SCORE: Use(_dial_and_score, _LAST),
    Card.KING: Use(_move_king, _PREPARED + _FIRST),
}
