"""The course of a game: set-up, power cards, the order of turns, and the end of a round."""

from tablestream.rules import Chance, Decision, Seat
from tablestream.titles.elgrande import events
from tablestream.titles.elgrande.actions import PlayPowerCard
from tablestream.titles.elgrande.board import (
    CABALLEROS,
    CASTILLO,
    LAST_ROUND,
    POWER_CARDS,
    REGIONS,
    SCORING_ROUNDS,
    STARTING_AT_HOME,
    STARTING_IN_COURT,
)
from tablestream.titles.elgrande.cards import Card
from tablestream.titles.elgrande.frames import AdvancingRound, PlayingPowerCard, TakingTurns
from tablestream.titles.elgrande.questions import WhichPowerCard
from tablestream.titles.elgrande.rules import disks, scoring, turns
from tablestream.titles.elgrande.rules.state import GameState
from tablestream.titles.elgrande.rules.variants import is_strict

_PLAY = {value: PlayPowerCard(value) for value in POWER_CARDS}


def set_up(game: GameState, chance: Chance) -> None:
    """Shuffle the stacks, and draw the King's region, the homes and the start player."""
    seats = game.table.seats
    shuffle_stacks(game, chance)
    king, *homes = chance.shuffled("regions", REGIONS)
    named = game.setup.options["start_player"]
    start_player = chance.below("start_player", len(seats)) if named == "random" else int(named)
    game.emit(events.GameBegan(king, Seat(start_player)))
    province = CABALLEROS - STARTING_AT_HOME - STARTING_IN_COURT
    for seat in seats:
        game.emit(events.PlayerSeated(seat, homes[seat], STARTING_AT_HOME, STARTING_IN_COURT, province))
    game.agenda.append(AdvancingRound())


def shuffle_stacks(game: GameState, chance: Chance) -> None:
    """Shuffle the cards that haven't been turned up. Sorting them first leaves no trace of their old order."""
    for stack, cards in game.table.stacks.items():
        game.emit(events.StackShuffled(stack, tuple(chance.shuffled(f"stack_{stack}", sorted(cards)))))


def advance_round(game: GameState, frame: AdvancingRound) -> None:
    table = game.table
    if table.round == LAST_ROUND:
        outcome = scoring.outcome(table)
        game.emit(events.GameEnded(outcome.scores, outcome.winners))
        return
    game.emit(events.RoundBegan(game.next_round(), (*[cards[0] for cards in table.stacks.values()], Card.KING)))
    game.agenda.append(PlayingPowerCard(table.start_player))


def ask_power_card(game: GameState, frame: PlayingPowerCard) -> tuple[Decision, ...]:
    table = game.table
    played = table.power_cards
    options = tuple([_PLAY[value] for value in table.hands[frame.seat] if value not in played])
    return (Decision(frame.seat, WhichPowerCard(table.round), options),)


def play_power_card(game: GameState, frame: PlayingPowerCard, seat: Seat, action: PlayPowerCard) -> None:
    table = game.table
    game.emit(events.PowerCardPlayed(seat, action.value))
    if None in table.power_cards:
        game.agenda.append(PlayingPowerCard(table.opponents(seat)[0]))
    else:
        game.agenda.append(TakingTurns(_turn_order(game)))


def next_turn(game: GameState, frame: TakingTurns) -> None:
    if frame.seats:
        game.agenda.append(TakingTurns(frame.seats[1:]))
        turns.start_turn(game, frame.seats[0])
    else:
        _end_round(game)


def _turn_order(game: GameState) -> tuple[Seat, ...]:
    played = game.table.power_cards
    return tuple(sorted(game.table.seats, key=lambda seat: played[seat] or 0, reverse=True))


def _end_round(game: GameState) -> None:
    table = game.table
    for veto in table.vetoes:
        if veto.last_round == table.round:
            game.emit(events.VetoExpired(veto.seat, veto.last_round))
    returned = tuple([card for card in table.offer if card != Card.KING])
    game.emit(events.RoundEnded(table.round, returned, _turn_order(game)[-1]))
    game.agenda.append(AdvancingRound())
    if table.round in SCORING_ROUNDS:
        game.emit(events.GeneralScoringBegan(table.round))
        inside, strict = table.caballeros[CASTILLO], is_strict(game.setup)
        disks.begin(game, [seat for seat in table.seats if strict or inside[seat]])
