"""Samples what a viewer can't know: the stacks' order, others' disks, and the power cards that they took back."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from random import Random

from tablestream.rules import Frame, Knowledge, Viewer
from tablestream.rules.piles import without
from tablestream.titles.elgrande.board import CABALLEROS, CASTILLO, POWER_CARDS
from tablestream.titles.elgrande.events import PowerCardPlayed, PowerCardTakenBack, RoundBegan
from tablestream.titles.elgrande.frames import Dialling
from tablestream.titles.elgrande.rules import disks
from tablestream.titles.elgrande.rules.table import Table
from tablestream.titles.elgrande.view import ElGrandeView

_UNKNOWN = 0
"""In a power history: a card was taken back, and the viewer didn't see which."""


def guess_secrets(table: Table, agenda: Sequence[Frame], viewer: Viewer, rng: Random) -> None:
    """Replace every secret that `viewer` doesn't share. The old secrets have no bearing on the new."""
    for stack, cards in table.stacks.items():
        order = sorted(cards)
        rng.shuffle(order)
        table.stacks[stack] = tuple(order)
    for seat in table.seats:
        if seat == viewer:
            continue
        if min(table.power_histories[seat], default=1) <= _UNKNOWN:
            seen = tuple([max(value, _UNKNOWN) for value in table.power_histories[seat]])
            table.power_histories[seat], table.hands[seat] = rng.choice(_explanations(seen))
        if table.disks[seat] is not None:
            dialling = agenda[-1]
            assert isinstance(dialling, Dialling)
            table.disks[seat] = rng.choice(disks.choices(table, dialling, seat))


def known_table(knowledge: Knowledge) -> Table:
    """Return the table that a seat knows of, with stand-ins for the secrets, which `guess_secrets` must replace."""
    view = knowledge.view
    assert isinstance(view, ElGrandeView)
    assert view.own is not None
    table = Table.empty(knowledge.setup)
    table.round, table.turn, table.start_player, table.actor = view.round, view.turn, view.start_player, view.actor
    table.king, table.offer, table.vetoes, table.allowing_rest = view.king, view.offer, view.vetoes, view.allowing_rest
    table.caballeros.update({region.region: region.caballeros for region in view.regions})
    table.scoreboards = {region.region: region.scoreboard for region in view.regions if region.scoreboard is not None}
    for seat, player in enumerate(view.players):
        table.scores[seat], table.courts[seat], table.provinces[seat] = player.score, player.court, player.province
        table.grandes[seat] = player.grande
        table.power_cards[seat], table.action_cards[seat] = player.power_card, player.action_card
        table.disks[seat] = CASTILLO if player.disk_set else None
    table.caballeros[CASTILLO] = tuple(
        CABALLEROS - table.courts[seat] - table.provinces[seat] - sum(counts)
        for seat, counts in enumerate(zip(*table.caballeros.values(), strict=True))
    )
    _recall_cards(table, knowledge)
    table.hands[knowledge.seat], table.disks[knowledge.seat] = view.own.power_cards, view.own.disk
    return table


def _recall_cards(table: Table, knowledge: Knowledge) -> None:
    for event in knowledge.events:
        if type(event) is PowerCardPlayed:
            table.power_histories[event.seat] += (event.value,)
        elif type(event) is PowerCardTakenBack:
            table.power_histories[event.seat] += (_UNKNOWN if event.value is None else -event.value,)
        elif type(event) is RoundBegan:
            table.stacks = {stack: without(cards, event.offer[stack - 1]) for stack, cards in table.stacks.items()}
    table.hands = [tuple([value for value in POWER_CARDS if value not in played]) for played in table.power_histories]


@lru_cache(maxsize=64)
def _explanations(seen: tuple[int, ...]) -> list[tuple[tuple[int, ...], tuple[int, ...]]]:
    """Return each history that fits what was seen, with the hand that it leaves.

    A card taken back was spent at the time, and a value played twice was taken back in between.
    """

    def extend(history: tuple[int, ...], spent: frozenset[int]) -> Iterator[tuple[tuple[int, ...], tuple[int, ...]]]:
        if len(history) == len(seen):
            yield history, tuple([value for value in POWER_CARDS if value not in spent])
        elif (played := seen[len(history)]) == _UNKNOWN:
            for value in sorted(spent):
                yield from extend((*history, -value), spent - {value})
        elif played not in spent:
            yield from extend((*history, played), spent | {played})

    return list(extend((), frozenset()))
