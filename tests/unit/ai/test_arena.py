import dataclasses
import multiprocessing

import pytest

from tablestream.ai import arena, levels
from tablestream.ai.arena import ArenaStopped, Contest, run_contest
from tests.third_title.install import TITLE, installed

CONTEST = Contest("lanterns", TITLE.traits.setup(3), ("random",) * 3, "s")


@pytest.fixture(autouse=True)
def _third_title():
    with installed():
        yield


@pytest.fixture
def eager_pool(monkeypatch):
    monkeypatch.setattr(arena, "_BATCH_SECONDS", 0.002)
    monkeypatch.setattr(arena, "_WORTH_A_POOL_SECONDS", 0)


def test_figures_follow_each_bot_round_the_table(monkeypatch):
    seats_taken = []

    class Spendthrift(levels.RandomBot):
        def choose(self, decisions, recall, rng):
            seats_taken.append(decisions[0].seat)
            return decisions[-1].options[0]

    monkeypatch.setitem(levels.LEVELS, "spendthrift", Spendthrift)
    contest = dataclasses.replace(CONTEST, levels=("random", "spendthrift", "random"))
    outcomes = [contest.play(number).game.outcome() for number in range(6)]
    seats = [1, 2, 0, 1, 2, 0]
    assert list(dict.fromkeys(seats_taken)) == seats[:3]
    tally = run_contest(contest, 6)
    scores = [outcome.scores[seat] for outcome, seat in zip(outcomes, seats, strict=True)]
    assert (tally.scores[1], tally.squared_scores[1]) == (sum(scores), sum(score**2 for score in scores))
    assert tally.wins[1] == sum(seat in outcome.winners for outcome, seat in zip(outcomes, seats, strict=True))
    assert tally.scores[1] < min(tally.scores[0], tally.scores[2])


def test_with_no_rotation_figures_go_by_seat():
    assert dataclasses.replace(CONTEST, rotate=False).seats(4) == [0, 1, 2]


def test_the_results_are_the_same_on_any_number_of_cores(eager_pool):
    counts, children = [], set()

    def progress(done):
        counts.append(done)
        children.update(multiprocessing.active_children())

    alone, pooled = run_contest(CONTEST, 301), run_contest(CONTEST, 301, jobs=2, progress=progress)
    assert dataclasses.replace(pooled, cpu_seconds=0) == dataclasses.replace(alone, cpu_seconds=0)
    assert len(children) == 2
    assert counts == sorted(set(counts))
    assert counts[-1] == 301
    assert not multiprocessing.active_children()


def test_a_process_that_dies_ends_the_run_with_a_plain_error(eager_pool):
    def kill_one(done):
        for child in multiprocessing.active_children()[:1]:
            child.kill()

    with pytest.raises(ArenaStopped, match="died"):
        run_contest(CONTEST, 20_000, jobs=2, progress=kill_one)
