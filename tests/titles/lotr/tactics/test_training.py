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
    printed = train("1", "0", *RATES, "new.bin", "old.bin").stdout
    same = printed == Path(weights.__file__).with_name("weights.json").read_text("utf-8")
    assert same  # pytest would take minutes to explain a difference in so long a text


def test_a_short_run_learns_and_the_products_loader_reads_what_it_prints(train, tmp_path):
    run = train("1", "300", *RATES, "learnt.bin")
    assert run.returncode == 0, run.stderr
    (tmp_path / "weights.json").write_text(run.stdout, "utf-8")
    loaded = runpy.run_path(shutil.copy(weights.__file__, tmp_path))

    assert (loaded["LANES"], loaded["SCALE"]) == (weights.LANES, weights.SCALE)
    read, learnt = array("f", unrounded(loaded["TABLES"])), array("f", (tmp_path / "learnt.bin").read_bytes())
    assert max(abs(one - other) for one, other in zip(read, learnt, strict=True)) <= 0.5 / weights.SCALE
    # Lane 0 starts at 0, which stands for even odds. Beginners nearly always lose, so it has to fall.
    assert sum(read[:: weights.LANES]) < -1


@pytest.mark.parametrize("numbers", [("1",), ("x", "1", *RATES), ("1", "1e6", *RATES), ("1", "1", "0", "0.1")])
def test_the_trainer_refuses_bad_numbers(train, numbers):
    run = train(*numbers, "new.bin")
    assert (run.returncode, run.stdout) == (2, "")
    assert run.stderr.startswith("usage: train SEED GAMES")


def test_the_trainer_refuses_to_go_on_from_a_file_of_another_size(train, tmp_path):
    (tmp_path / "old.bin").write_bytes(unrounded(weights.TABLES) + bytes(4))
    run = train("1", "0", *RATES, "new.bin", "old.bin")
    assert (run.returncode, run.stderr) == (1, "old.bin: not the unrounded weights of these features\n")
