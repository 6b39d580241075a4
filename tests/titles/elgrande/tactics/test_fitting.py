"""The script that fits the heuristic's weights."""

import re
import subprocess
import sys
from dataclasses import asdict, replace
from math import hypot
from pathlib import Path
from random import Random

import pytest

from scripts import fit_elgrande_weights as fitting
from tablestream.rules import Outcome
from tablestream.titles.elgrande.tactics import weights
from tablestream.titles.elgrande.tactics.bidding import Bid
from tablestream.titles.elgrande.tactics.weights import Weights


def run(*arguments):
    return subprocess.run([sys.executable, fitting.__file__, *arguments], capture_output=True, text=True)


def test_fitting_finds_the_best_weights_of_a_noisy_game_in_which_they_are_known(monkeypatch):
    # El Grande itself takes hundreds of games to tell better weights from luck.
    best, rng = fitting.coordinates(Weights()), Random(0)

    def errors(entrant):
        return [x - best[name] for name, x in fitting.coordinates(entrant).items()]

    def play(by_seat, seed):
        return Outcome(tuple(round(rng.gauss(0, 5) - 2 * hypot(*errors(each)) ** 2) for each in by_seat), ())

    monkeypatch.setattr(fitting, "play", play)
    assert hypot(*errors(fitting.NEUTRAL)) > 7
    assert hypot(*errors(fitting.fit(fitting.NEUTRAL, 1000, "test"))) < 1.5


def test_a_comparison_shows_the_shipped_weights_far_ahead_of_neutral_ones():
    told = fitting.compare(Weights(), fitting.NEUTRAL, 8, "test")
    wins, own, others = map(float, re.fullmatch(r"(\d) wins in 8 games .*, mean score (.+) to (.+)", told).groups())
    assert wins >= 6
    assert own > others + 20


def test_the_script_prints_a_module_with_the_weights_that_its_seed_decides():
    printed = run("--start", "shipped", "--games", "2", "--compare", "1", "--seed", "test")
    module = {}
    exec(printed.stdout, module)
    assert asdict(module["Weights"]()) == asdict(fitting.fit(Weights(), 2, "test")) != asdict(Weights())
    assert re.findall(r"Against three (\w+): [01] wins in 1 games", printed.stderr) == ["neutral", "shipped"]


def test_a_fit_without_games_gives_back_the_shipped_module_to_the_byte():
    assert fitting.module_with(fitting.fit(Weights(), 0, "test")) == Path(weights.__file__).read_text("utf-8")


@pytest.mark.parametrize("flag", ["--games", "--compare"])
def test_the_script_refuses_to_play_no_games(flag):
    refused = run(flag, "0")
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "must be at least 1" in refused.stderr


def test_the_regression_solves_its_equations():
    assert fitting.solve([[2, 1, 0, 0], [1, 3, 1, -2], [0, 1, 2, 4]]) == pytest.approx([1, -2, 3])


def test_fitting_the_bids_learns_that_placing_pays_and_leaves_the_other_weights_alone():
    start = replace(Weights(), placed=0)
    fitted = fitting.fit_bids(start, 10, "test")
    assert fitted.placed > 0.5
    assert {name for name, weight in asdict(fitted).items() if weight != getattr(start, name)} <= set(Bid._fields)
