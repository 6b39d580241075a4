"""What each event does to the table. Stored matches are loaded through this, so a released effect never changes."""

from collections.abc import Callable, Iterable
from typing import Any

from tablestream.rules import Event
from tablestream.rules.folding import register
from tablestream.rules.piles import minus, plus, without
from tablestream.titles.lotr import events as ev
from tablestream.titles.lotr.boards import BOARDS
from tablestream.titles.lotr.cards import HOBBIT_CARDS
from tablestream.titles.lotr.costs import Pledge
from tablestream.titles.lotr.pieces import Card
from tablestream.titles.lotr.rules.table import Player, Table
from tablestream.titles.lotr.tiles import ALL_TILES

FOLDS: dict[type[Event], Callable[[Table, Any], None]] = {}


def _take_openly(player: Player, card: Card) -> None:
    player.hand = plus(player.hand, (card,))
    player.known_cards = plus(player.known_cards, (card,))


def _give_up_openly(player: Player, card: Card) -> None:
    player.hand = without(player.hand, card)
    if player.gifts:
        player.gifts = tuple(gift for gift in player.gifts if gift[1] is not card)
    if card in player.known_cards:
        player.known_cards = without(player.known_cards, card)
    elif player.min_hidden_features and card not in HOBBIT_CARDS:
        player.min_hidden_features -= 1


def _discard(table: Table, cards: Iterable[Card]) -> None:
    for card in cards:
        if card in HOBBIT_CARDS:
            table.discards += (card,)
        else:
            table.spent += (card,)


@register(FOLDS, ev.DieRolled, ev.Volunteered, ev.Declined, ev.ChallengeSettled)
def _no_change(table: Table, event: Event) -> None:
    """These events only tell the players what is going on."""


@register(FOLDS, ev.GameStarted)
def _game_started(table: Table, event: ev.GameStarted) -> None:
    table.sauron = event.sauron


@register(FOLDS, ev.DeckShuffled)
def _deck_shuffled(table: Table, event: ev.DeckShuffled) -> None:
    table.deck = event.cards


@register(FOLDS, ev.DeckRefilled)
def _deck_refilled(table: Table, event: ev.DeckRefilled) -> None:
    table.deck, table.discards = event.cards, ()


@register(FOLDS, ev.TilesShuffled, ev.TilesOrdered)
def _top_tiles_arranged(table: Table, event: ev.TilesShuffled | ev.TilesOrdered) -> None:
    table.tiles = event.tiles + table.tiles[len(event.tiles) :]


@register(FOLDS, ev.BigShieldsShuffled)
def _big_shields_shuffled(table: Table, event: ev.BigShieldsShuffled) -> None:
    table.big_shields = event.values


@register(FOLDS, ev.LocationReached)
def _location_reached(table: Table, event: ev.LocationReached) -> None:
    board = BOARDS.get(event.location)
    table.location, table.in_scenario = event.location, board is not None
    table.markers = {} if board is None else dict.fromkeys(board.lines, 0)
    table.events_passed, table.ring_used = 0, False
    table.tiles, table.turned_tiles = ALL_TILES, ()
    table.foreseer, table.foreseen = None, 0
    if table.bearer is not None:
        table.active = table.bearer


@register(FOLDS, ev.HavenStepStarted)
def _haven_step_started(table: Table, event: ev.HavenStepStarted) -> None:
    table.turn += 1


@register(FOLDS, ev.TurnStarted)
def _turn_started(table: Table, event: ev.TurnStarted) -> None:
    table.turn += 1
    table.active = event.seat


@register(FOLDS, ev.CardsDrawn)
def _cards_drawn(table: Table, event: ev.CardsDrawn) -> None:
    player = table.players[event.seat]
    player.hand = plus(player.hand, event.cards)
    table.deck = table.deck[event.count :]


@register(FOLDS, ev.CardsDealt)
def _cards_dealt(table: Table, event: ev.CardsDealt) -> None:
    player = table.players[event.seat]
    player.hand = plus(player.hand, event.cards)
    player.min_hidden_features += event.count
    table.unclaimed = minus(table.unclaimed, event.cards)


@register(FOLDS, ev.CardsSetAside)
def _cards_set_aside(table: Table, event: ev.CardsSetAside) -> None:
    table.set_aside += event.cards
    table.unclaimed = minus(table.unclaimed, event.cards)


@register(FOLDS, ev.CardPassed)
def _card_passed(table: Table, event: ev.CardPassed) -> None:
    assert event.card is not None
    giver, receiver = table.players[event.seat], table.players[event.receiver]
    giver.hand = without(giver.hand, event.card)
    receiver.hand = plus(receiver.hand, (event.card,))
    receiver.gifts += ((event.seat, event.card),)
    # Any of the giver's cards may have been the one, so onlookers are no longer sure of any.
    features = giver.min_hidden_features + sum(card not in HOBBIT_CARDS for card in giver.known_cards)
    giver.known_cards, giver.gifts, giver.min_hidden_features = (), (), max(0, features - 1)


@register(FOLDS, ev.CardTurnedUp)
def _card_turned_up(table: Table, event: ev.CardTurnedUp) -> None:
    table.deck = table.deck[1:]
    if event.to_share:
        table.to_share += (event.card,)
    else:
        table.discards += (event.card,)


@register(FOLDS, ev.CardShared)
def _card_shared(table: Table, event: ev.CardShared) -> None:
    table.to_share = without(table.to_share, event.card)
    _take_openly(table.players[event.seat], event.card)


@register(FOLDS, ev.CardWon)
def _card_won(table: Table, event: ev.CardWon) -> None:
    table.unclaimed = without(table.unclaimed, event.card)
    _take_openly(table.players[event.seat], event.card)


@register(FOLDS, ev.CardsForfeited)
def _cards_forfeited(table: Table, event: ev.CardsForfeited) -> None:
    table.unclaimed = minus(table.unclaimed, event.cards)
    table.spent += event.cards


@register(FOLDS, ev.CardPlayed, ev.YellowCardPlayed, ev.CardDiscarded)
def _card_used_up(table: Table, event: ev.CardPlayed | ev.YellowCardPlayed | ev.CardDiscarded) -> None:
    _give_up_openly(table.players[event.seat], event.card)
    _discard(table, (event.card,))


@register(FOLDS, ev.TileTurnedUp)
def _tile_turned_up(table: Table, event: ev.TileTurnedUp) -> None:
    table.tiles = table.tiles[1:]
    table.turned_tiles += (event.tile,)
    if table.foreseen:
        table.foreseen -= 1
        if not table.foreseen:
            table.foreseer = None


@register(FOLDS, ev.TilesForeseen)
def _tiles_foreseen(table: Table, event: ev.TilesForeseen) -> None:
    table.foreseer, table.foreseen = event.seat, event.count


@register(FOLDS, ev.MarkerMoved)
def _marker_moved(table: Table, event: ev.MarkerMoved) -> None:
    table.markers[event.line] = event.space


@register(FOLDS, ev.ShieldsGained)
def _shields_gained(table: Table, event: ev.ShieldsGained) -> None:
    table.players[event.seat].shields += event.count


@register(FOLDS, ev.BigShieldDrawn)
def _big_shield_drawn(table: Table, event: ev.BigShieldDrawn) -> None:
    table.big_shields = table.big_shields[1:]
    table.players[event.seat].shields += event.value


@register(FOLDS, ev.TokenGained)
def _token_gained(table: Table, event: ev.TokenGained) -> None:
    player = table.players[event.seat]
    player.tokens = plus(player.tokens, (event.token,))


@register(FOLDS, ev.HobbitMoved)
def _hobbit_moved(table: Table, event: ev.HobbitMoved) -> None:
    table.players[event.seat].position = event.position


@register(FOLDS, ev.SauronMoved)
def _sauron_moved(table: Table, event: ev.SauronMoved) -> None:
    table.sauron = event.position


@register(FOLDS, ev.HobbitEliminated)
def _hobbit_eliminated(table: Table, event: ev.HobbitEliminated) -> None:
    player = table.players[event.seat]
    table.players[event.seat] = Player(alive=False, position=player.position, shields=player.shields)
    table.living = without(table.living, event.seat)
    table.active = event.active
    _discard(table, event.cards)


@register(FOLDS, ev.EventStarted, ev.EventSkipped)
def _event_marker_advanced(table: Table, event: ev.EventStarted | ev.EventSkipped) -> None:
    table.events_passed += 1


@register(FOLDS, ev.CardPledged)
def _card_pledged(table: Table, event: ev.CardPledged) -> None:
    _give_up_openly(table.players[event.seat], event.card)
    table.pledges += (Pledge(event.seat, event.card, event.symbols),)


@register(FOLDS, ev.TokenPledged)
def _token_pledged(table: Table, event: ev.TokenPledged) -> None:
    player = table.players[event.seat]
    player.tokens = without(player.tokens, event.token)
    table.pledges += (Pledge(event.seat, token=event.token),)


@register(FOLDS, ev.ShieldsPledged)
def _shields_pledged(table: Table, event: ev.ShieldsPledged) -> None:
    table.players[event.seat].shields -= event.count
    table.pledges += (Pledge(event.seat, shields=event.count),)


@register(FOLDS, ev.PledgesSpent)
def _pledges_spent(table: Table, event: ev.PledgesSpent) -> None:
    _discard(table, [pledge.card for pledge in table.pledges if pledge.card is not None])
    table.pledges = ()


@register(FOLDS, ev.PledgesReturned)
def _pledges_returned(table: Table, event: ev.PledgesReturned) -> None:
    for pledge in table.pledges:
        player = table.players[pledge.seat]
        player.shields += pledge.shields
        if pledge.card is not None:
            _take_openly(player, pledge.card)
        if pledge.token is not None:
            player.tokens = plus(player.tokens, (pledge.token,))
    table.pledges = ()


@register(FOLDS, ev.GandalfCalled)
def _gandalf_called(table: Table, event: ev.GandalfCalled) -> None:
    table.players[event.seat].shields -= event.shields


@register(FOLDS, ev.GandalfCardUsed)
def _gandalf_card_used(table: Table, event: ev.GandalfCardUsed) -> None:
    table.gandalf_cards = without(table.gandalf_cards, event.card)


@register(FOLDS, ev.RingPutOn)
def _ring_put_on(table: Table, event: ev.RingPutOn) -> None:
    table.ring_used = True


@register(FOLDS, ev.ScenarioEnded)
def _scenario_ended(table: Table, event: ev.ScenarioEnded) -> None:
    table.in_scenario = False


@register(FOLDS, ev.RingPassed)
def _ring_passed(table: Table, event: ev.RingPassed) -> None:
    table.bearer = event.seat


@register(FOLDS, ev.TokensReturned)
def _tokens_returned(table: Table, event: ev.TokensReturned) -> None:
    for player in table.players:
        player.tokens = ()


@register(FOLDS, ev.AttemptStarted)
def _attempt_started(table: Table, event: ev.AttemptStarted) -> None:
    table.turn += 1
    table.bearer, table.active = None, event.seat


@register(FOLDS, ev.GameEnded)
def _game_ended(table: Table, event: ev.GameEnded) -> None:
    table.ending, table.score = event.outcome, event.score
