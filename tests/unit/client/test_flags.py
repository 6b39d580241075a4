"""Bad flags and files get one sentence, before anything is started."""

import json

import pytest

from tablestream.cli.connection import parse_server
from tablestream.cli.main import build_app
from tablestream.cli.saved_players import SavedPlayer
from tablestream.errors import PlainError


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    # If a check let a command through, it must not go on to whatever listens on the default port.
    monkeypatch.setattr("tablestream.cli.commands.play.connect", None)
    monkeypatch.setattr("tablestream.cli.commands.play.local_stack", None)


def run(command):
    build_app(["play", "replay"])(command.split(), standalone_mode=False)


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("play", "Name the title"),
        ("play chess", "no title 'chess'"),
        ("play elgrande --bots 5", "2 to 5 players, not 6"),
        ("play elgrande --players 3 --bots 3", "none for you"),
        ("play elgrande --bots 2 --seat 3", "seats are 0 to 2"),
        ("play elgrande --option length=epic", "not 'epic'"),
        ("play elgrande --bank 5", "--bank needs --clock"),
        ("play elgrande --bots 3 --level a,b", "one for each of the 3"),
        ("play elgrande --seed \udcff", "--seed isn't valid UTF-8"),
        ("play elgrande --queue --bots 1", "--queue doesn't go with --bots"),
        ("play --join x --resume", "--join doesn't go with --resume"),
        ("play elgrande --rated", "need --queue"),
        ("play elgrande --at 3", "go together"),
        ("play --fork gone.json --at 3", "Can't read gone.json"),
        ("replay gone.json", "Can't read gone.json"),
    ],
)
def test_a_bad_command_is_refused_with_its_cause(command, said):
    with pytest.raises(PlainError, match=said):
        run(command)


def test_an_export_whose_events_do_not_fit_is_refused(tmp_path):
    entry = {"matchEvents": [{"moveUndone": {"toVersion": 9}}]}
    export = {"formatVersion": 1, "match": {"title": "elgrande", "seats": [{}, {}]}, "entries": [entry]}
    (tmp_path / "match.json").write_text(json.dumps(export))
    with pytest.raises(PlainError, match="don't fit together"):
        run("replay match.json")


@pytest.mark.parametrize(
    ("server", "parsed"),
    [
        ("example.test", ("example.test:50051", False)),
        ("tls://Example.test", ("example.test:443", True)),
        (" https://example.test:8443/ ", ("example.test:8443", True)),
        ("[::1]:7", ("[::1]:7", False)),
    ],
)
def test_a_server_is_read_as_people_write_it(server, parsed):
    assert parse_server(server) == parsed


@pytest.mark.parametrize("server", ["", "a b", "host:0", "host:65536", "ftp://host", "host:1/path"])
def test_anything_else_is_no_server(server):
    with pytest.raises(PlainError, match="HOST:PORT"):
        parse_server(server)


def test_a_saved_player_belongs_to_one_server_and_a_newer_file_is_refused():
    saved = SavedPlayer("a:1", "../Ada")
    saved.write("secret")
    assert (saved.read(), SavedPlayer("tls://a:1", "../Ada").read()) == ("secret", None)
    saved.path.write_text('{"format_version": 2}')
    with pytest.raises(PlainError, match="newer"):
        saved.read()
    saved.path.write_text("[")
    with pytest.raises(PlainError, match="damaged"):
        saved.read()
