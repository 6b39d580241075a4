from random import Random

import pytest

from tablestream.rules import FastChance, Knowledge, redact
from tablestream.titles.elgrande.board import Scoreboard
from tablestream.titles.elgrande.cards import Card
from tablestream.titles.elgrande.events import ActionCardTaken, AreaScored, KingMoved
from tablestream.titles.elgrande.game import TRAITS, ElGrande
from tablestream.titles.elgrande.rules.table import Veto
from tests.titles.elgrande.position import ARAGON, CASTILLO, SEVILLE, position


def random_games(seats, count):
    rng = Random(seats)
    for _ in range(count):
        game = ElGrande(TRAITS.setup(seats), FastChance(rng))
        log = game.start()
        while not game.over:
            decision = rng.choice(game.required())
            log += game.act(decision.seat, rng.choice(decision.options))
            # An equal question would count as the answered one still standing.
            assert decision.question not in [next_one.question for next_one in game.decisions(decision.seat)]
        yield game, log


def under_the_king(table):
    grandes = [home == table.king for home in table.grandes]
    return table.king, table.caballeros[table.king], table.scoreboards.get(table.king), grandes


@pytest.mark.parametrize("seats", [2, 3, 4, 5])
def test_nothing_enters_or_leaves_the_kings_region_and_scores_are_the_sum_of_the_scorings(seats):
    taken = set()
    for game, log in random_games(seats, 25):
        replay = ElGrande(game.setup, game.chance)
        for event in log:
            before = under_the_king(replay.table)
            replay.apply(event)
            assert not replay.table.round or type(event) is KingMoved or under_the_king(replay.table) == before
        gains = [event.points for event in log if type(event) is AreaScored]
        assert min(map(min, gains)) >= 0
        assert log[-1].scores == tuple(map(sum, zip(*gains, strict=True)))
        taken |= {event.card for event in log if type(event) is ActionCardTaken}
    assert taken == set(Card)


def test_imagining_from_a_seats_knowledge_is_the_same_as_a_redeal_of_the_true_game():
    for game, log in random_games(5, 10):
        knowledge = Knowledge(game.setup, 2, game.view(2), [redact(event, 2) for event in log], (), game.asking)
        assert ElGrande.imagine(knowledge, Random(0)).table == game.redeal(2, Random(0)).table


@pytest.mark.parametrize(
    ("field", "value", "fault"),
    [
        ("courts", [8, 7, 7, 7], "30 caballeros"),
        ("hands", [(1, 2)] * 4, "hand doesn't fit"),
        ("power_cards", [3, 3, None, None], "played twice"),
        ("scoreboards", dict.fromkeys([ARAGON, SEVILLE], Scoreboard.FOUR_ZERO_ZERO), "two regions"),
        ("king", CASTILLO, "on the Castillo"),
        ("round", 2, "wrong size"),
        ("vetoes", (Veto(0, 0),), "outlived"),
        ("disks", [ARAGON, None, None, None], "never shown"),
    ],
)
def test_the_check_names_a_broken_invariant(field, value, fault):
    at = position()
    setattr(at.table, field, value)
    with pytest.raises(AssertionError, match=fault):
        at.game.check()
