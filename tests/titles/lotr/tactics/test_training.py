"""The C trainer builds, learns, and prints weights that the product reads."""

import runpy
import shutil
import subprocess
from array import array
from pathlib import Path

import pytest

from tablestream.titles.lotr.tactics import weights
from tests.titles.lotr.tactics.trainer import SOURCE, build, unrounded

RATES = ("0.003", "0.003")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(SOURCE / "train.c", tmp_path_factory.mktemp("trainer"), "-O2")


@pytest.fixture
def train(program, tmp_path):
    return lambda *arguments: subprocess.run([program, *arguments], cwd=tmp_path, capture_output=True, text=True)


def test_the_trainer_prints_the_shipped_weights_to_the_byte(train, tmp_path):
    (tmp_path / "old.bin").write_bytes(unrounded(weights.TABLES))
    printed = train("bots", "1", "0", *RATES, "new.bin", "old.bin").stdout
    same = printed == Path(weights.__file__).with_name("weights.json").read_text("utf-8")
    assert same  # pytest would take minutes to explain a difference in so long a text


def test_a_short_run_learns_and_the_products_loader_reads_what_it_prints(train, tmp_path):
    run = train("bots", "1", "300", *RATES, "learnt.bin")
    assert run.returncode == 0, run.stderr
    (tmp_path / "weights.json").write_text(run.stdout, "utf-8")
    loaded = runpy.run_path(shutil.copy(weights.__file__, tmp_path))

    assert (loaded["LANES"], loaded["SCALE"]) == (weights.LANES, weights.SCALE)
    read, learnt = array("f", unrounded(loaded["TABLES"])), array("f", (tmp_path / "learnt.bin").read_bytes())
    assert max(abs(one - other) for one, other in zip(read[::7], learnt[::7], strict=True)) <= 0.5 / weights.SCALE
    # Lane 0 starts at 0, which stands for even odds. Beginners nearly always lose, so it has to fall.
    fall = sum(learnt[:: weights.LANES])
    assert fall < -0.01


def test_training_beside_people_starts_from_what_the_bots_have_learnt_and_leaves_that_alone(train, tmp_path):
    shipped = unrounded(weights.TABLES)
    half = len(shipped) // 2
    (tmp_path / "old.bin").write_bytes(shipped[:half] + bytes(half))
    assert train("people", "1", "300", *RATES, "new.bin", "old.bin").returncode == 0
    learnt = (tmp_path / "new.bin").read_bytes()
    changes = [
        abs(one - other) for one, other in zip(array("f", learnt[half:])[::7], array("f", shipped)[::7], strict=False)
    ]
    assert (learnt[:half] == shipped[:half], 0 < max(changes) < 0.1) == (True, True)


@pytest.mark.parametrize(
    "arguments",
    [
        ("bots", "1"),
        ("cats", "1", "1", *RATES),
        ("bots", "x", "1", *RATES),
        ("bots", "1", "1e6", *RATES),
        ("people", "1", "1", "0", "0.1"),
    ],
)
def test_the_trainer_refuses_bad_arguments(train, arguments):
    run = train(*arguments, "new.bin")
    assert (run.returncode, run.stdout) == (2, "")
    assert run.stderr.startswith("usage: train bots|people SEED GAMES")


def test_the_trainer_refuses_to_go_on_from_a_file_of_another_size(train, tmp_path):
    (tmp_path / "old.bin").write_bytes(unrounded(weights.TABLES) + bytes(4))
    run = train("bots", "1", "0", *RATES, "new.bin", "old.bin")
    assert (run.returncode, run.stderr) == (1, "old.bin: not the unrounded weights of these features\n")
