"""The course of a game: set-up, power cards, the order of turns, and the end of a round."""

from tablestream.rules import Chance, Decision, Seat
from tablestream.titles.elgrande import disks, events, scoring, turns
from tablestream.titles.elgrande.actions import PlayPowerCard
from tablestream.titles.elgrande.board import (
    CABALLEROS,
    LAST_ROUND,
    POWER_CARDS,
    REGIONS,
    SCORING_ROUNDS,
    STARTING_AT_HOME,
    STARTING_IN_COURT,
)
from tablestream.titles.elgrande.cards import Card
from tablestream.titles.elgrande.flow import Flow
from tablestream.titles.elgrande.frames import AdvancingRound, PlayingPowerCard, TakingTurns
from tablestream.titles.elgrande.questions import WhichPowerCard

_PLAY = {value: PlayPowerCard(value) for value in POWER_CARDS}


def set_up(flow: Flow, chance: Chance) -> None:
    """Shuffle the stacks, and draw the King's region, the homes and the start player."""
    seats = flow.table.seats
    shuffle_stacks(flow, chance)
    king, *homes = chance.shuffled("regions", REGIONS)
    named = flow.setup.options["start_player"]
    start_player = chance.below("start_player", len(seats)) if named == "random" else int(named)
    flow.emit(events.GameBegan(king, Seat(start_player)))
    province = CABALLEROS - STARTING_AT_HOME - STARTING_IN_COURT
    for seat in seats:
        flow.emit(events.PlayerSeated(seat, homes[seat], STARTING_AT_HOME, STARTING_IN_COURT, province))
    flow.agenda.append(AdvancingRound())


def shuffle_stacks(flow: Flow, chance: Chance) -> None:
    """Shuffle the cards that haven't been turned up. Sorting them first leaves no trace of their old order."""
    for stack, cards in flow.table.stacks.items():
        flow.emit(events.StackShuffled(stack, tuple(chance.shuffled(f"stack_{stack}", sorted(cards)))))


def advance_round(flow: Flow, frame: AdvancingRound) -> None:
    table = flow.table
    if table.round == LAST_ROUND:
        outcome = scoring.standing(table)
        flow.emit(events.GameEnded(outcome.scores, outcome.winners))
        return
    flow.emit(events.RoundBegan(flow.next_round(), (*[cards[0] for cards in table.stacks.values()], Card.KING)))
    flow.agenda.append(PlayingPowerCard(table.start_player))


def ask_power_card(flow: Flow, frame: PlayingPowerCard) -> tuple[Decision, ...]:
    table = flow.table
    played = table.power_cards
    options = tuple([_PLAY[value] for value in table.hands[frame.seat] if value not in played])
    return (Decision(frame.seat, WhichPowerCard(table.round), options),)


def play_power_card(flow: Flow, frame: PlayingPowerCard, seat: Seat, action: PlayPowerCard) -> None:
    table = flow.table
    flow.emit(events.PowerCardPlayed(seat, action.value))
    if None in table.power_cards:
        flow.agenda.append(PlayingPowerCard(table.opponents(seat)[0]))
    else:
        flow.agenda.append(TakingTurns(_turn_order(flow)))


def next_turn(flow: Flow, frame: TakingTurns) -> None:
    if frame.seats:
        flow.agenda.append(TakingTurns(frame.seats[1:]))
        turns.begin(flow, frame.seats[0])
    else:
        _end_round(flow)


def _turn_order(flow: Flow) -> tuple[Seat, ...]:
    played = flow.table.power_cards
    return tuple(sorted(flow.table.seats, key=lambda seat: played[seat] or 0, reverse=True))


def _end_round(flow: Flow) -> None:
    table = flow.table
    for veto in table.vetoes:
        if veto.last_round == table.round:
            flow.emit(events.VetoExpired(veto.seat, veto.last_round))
    returned = tuple([card for card in table.offer if card != Card.KING])
    flow.emit(events.RoundEnded(table.round, returned, _turn_order(flow)[-1]))
    flow.agenda.append(AdvancingRound())
    if table.round in SCORING_ROUNDS:
        flow.emit(events.GeneralScoringBegan(table.round))
        disks.begin(flow, table.seats)
