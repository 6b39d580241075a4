"""Lanterns as each release had it, on today's code."""

import os
import subprocess
import sys

import pytest

from tests.support.release import RELEASES, released_source

PROGRAM = """
from tablestream.rules import SeededChance
from tablestream.rules.registry import load_title
title = load_title("lanterns")
game, _ = title.new_game(title.traits.setup(3, {}), SeededChance(bytes(32)))
print(title.game.__init__.__code__.co_filename, title.position_text(game.view(0), 3, 0))
"""


@pytest.mark.parametrize("commit", RELEASES, ids=lambda commit: commit[:7])
def test_a_title_written_against_a_release_loads_and_has_a_position_as_text(commit):
    site = released_source(commit) / "tests/third_title/site"
    env = os.environ | {"PYTHONPATH": str(site)}
    ran = subprocess.run([sys.executable, "-c", PROGRAM], env=env, capture_output=True, text=True, check=False)
    assert ran.stdout.startswith(str(site)), ran.stderr
    assert "\n{0} (you): score 0" in ran.stdout
