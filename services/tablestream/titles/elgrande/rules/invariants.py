"""What must hold whenever the game waits for a decision."""

from collections import Counter
from collections.abc import Sequence

from tablestream.rules import Decision, Frame, Setup
from tablestream.titles.elgrande.board import CABALLEROS, CASTILLO, LAST_ROUND, POWER_CARDS, ROUNDS
from tablestream.titles.elgrande.frames import Dialling
from tablestream.titles.elgrande.rules import variants
from tablestream.titles.elgrande.rules.table import Table


def check(setup: Setup, table: Table, agenda: Sequence[Frame], decisions: Sequence[Decision]) -> None:
    """Raise AssertionError if the position is one that the rules can't lead to."""
    for seat in table.seats:
        counts = [table.provinces[seat], table.courts[seat], *(area[seat] for area in table.caballeros.values())]
        _require(min(counts) >= 0 and sum(counts) == CABALLEROS, f"Seat {seat} hasn't {CABALLEROS} caballeros.")
        history = table.power_histories[seat]
        held = tuple(value for value in POWER_CARDS if history.count(value) == history.count(-value))
        _require(table.hands[seat] == held, f"Seat {seat}'s hand doesn't fit the power cards that it played.")
    played = [value for value in table.power_cards if value is not None]
    _require(len(set(played)) == len(played), "A power card's value was played twice in a round.")
    _require(len(set(table.scoreboards.values())) == len(table.scoreboards), "A scoreboard is in two regions.")
    only_in_regions = (table.king, *table.grandes, *table.scoreboards, *table.disks)
    _require(CASTILLO not in only_in_regions, "The King, a Grande, a scoreboard or a disk is on the Castillo.")
    _require(min(table.scores) >= 0, "A score is negative.")

    rounds, stacks = ROUNDS[setup.options["length"]], variants.stacks(setup)
    _require(table.round in rounds, f"This game has no round {table.round}.")
    for stack, cards in table.stacks.items():
        _require(len(cards) == len(stacks[stack]) - rounds.index(table.round) - 1, f"Stack {stack} is the wrong size.")
        _require(Counter(cards) <= Counter(stacks[stack]), f"Stack {stack} holds a card too many.")
    _require(all(veto.last_round >= table.round for veto in table.vetoes), "A Veto has outlived its last round.")

    _require(not any(table.disks) or any(type(frame) is Dialling for frame in agenda), "A disk was never shown.")
    _require(all(decision.options for decision in decisions), "A player has no legal answer.")
    _require(bool(decisions) or table.round == LAST_ROUND, "The game stopped before its last round.")


def _require(condition: bool, fault: str) -> None:
    if not condition:
        raise AssertionError(fault)
