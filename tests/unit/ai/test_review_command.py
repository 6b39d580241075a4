"""What `tablestream review` prints for a file."""

import lzma

import pytest
from typer import Typer
from typer.testing import CliRunner

from tablestream.api.v1.reviews_pb2 import Review
from tablestream.cli.commands import review as command
from tablestream.errors import PlainError
from tests.unit.test_docs import ROOT

MISTAKE = {"version": 6, "played": {"label": "Pass"}, "better": {"label": "Pay"}, "reason": "It helps {1}."}


@pytest.fixture
def run(monkeypatch, tmp_path):
    packed = min((ROOT / "tests" / "titles" / "elgrande" / "fixtures" / "format-1-rules-1").glob("*.json.xz"))
    (path := tmp_path / "export.json").write_bytes(lzma.decompress(packed.read_bytes()))
    seat = {"prospects": [0.125, 0.285], "mistakes": [MISTAKE | {"cost": 0.265}], "choices": 9}
    found = Review(versions=[1, 9], seats=[seat] * 5, cut_short=True)
    monkeypatch.setattr(command, "review_export", lambda *arguments, **named: found)
    (app := Typer()).command()(command.review)
    return lambda *options: CliRunner().invoke(app, [str(path), *options], catch_exceptions=False).stdout


def test_one_seat_is_shown_with_names_and_with_the_numbers_that_the_page_shows(run):
    said = run("--seat", "0")
    assert said.splitlines()[2].split()[-2:] == ["13", "29"]
    assert (said.count("Version 6, cost 27."), "{" in said, "time limit" in said) == (1, False, True)


def test_a_seat_that_the_match_lacks_is_refused(run):
    with pytest.raises(PlainError, match="--seat must be from 0 to"):
        run("--seat", "5")
