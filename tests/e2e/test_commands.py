"""`demo`, `up`, `serve` and `simulate --find`, as a person runs them."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager

import psutil
import pytest

from tablestream.api.v1 import scoring_pb2, tables_pb2
from tablestream.client import Client
from tablestream.rules.registry import title_ids
from tests.support.ports import free_port
from tests.third_title.install import python_path

COMMAND = [sys.executable, "-m", "tablestream"]


def run(folder, *arguments, **env):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, cwd=folder, env=os.environ | env, capture_output=True, text=True, timeout=170)


def left_behind(folder):
    """Processes that work in the folder."""
    found = [process for process in psutil.process_iter(["cwd"]) if str(folder) in (process.info["cwd"] or "")]
    return [process.cmdline() for process in psutil.wait_procs(found, timeout=10)[1]]


@contextmanager
def up(folder, port):
    command = [*COMMAND, "up", "--data", "data", "--port", str(port), "--http-port", "0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert f"127.0.0.1:{port}" in process.stdout.readline()
            yield process
        finally:
            process.terminate()


def test_the_demo_plays_every_installed_title_exports_it_and_leaves_nothing_running(tmp_path):
    arguments = ("demo", "--players", 2, "--seed", 7, "--export", "out", "--json")

    done = run(tmp_path, *arguments, PYTHONPATH=python_path(), TMPDIR=str(tmp_path))

    assert (done.returncode, done.stderr) == (0, "")
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert [line["title"] for line in lines] == sorted([*title_ids(), "lanterns"])
    for line in lines:
        path = tmp_path / "out" / f"{line['match_id']}.json"
        result = json.loads(path.read_text())["result"]
        assert (result["scores"], result.get("winners", [])) == (line["scores"], line["winners"])
        assert run(tmp_path, "verify", path, PYTHONPATH=python_path()).returncode == 0
    assert (left_behind(tmp_path), [path.name for path in tmp_path.iterdir()]) == ([], ["out"])


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_up_keeps_players_and_matches_across_a_restart_and_stops_all_that_it_started(tmp_path, ending):
    port = free_port()
    with Client(f"127.0.0.1:{port}") as client:
        with up(tmp_path, port) as process:
            client.register("Player")
            request = tables_pb2.CreateTableRequest(title="lotr", seat_count=2, bot_count=1, bot_levels=["random"])
            match = client.wait_for_match(client.matchmaking.CreateTable(request).table)
            version = match.act(match.get().update.decisions[0], 0)
            process.send_signal(ending)
            assert process.wait(60) == (0 if ending is signal.SIGINT else -ending)
        assert left_behind(tmp_path) == []

        with up(tmp_path, port):
            assert match.get().update.version >= version
            results = client.scoring.WatchResults(scoring_pb2.WatchResultsRequest(after_position=0))
            result = match.play(lambda update, decision: decision.default_index)
            recorded = next(recorded for response in results for recorded in response.results)
            assert (recorded.match_id, recorded.scores) == (match.id, result.scores)


def test_what_stops_a_command_from_starting_is_told_in_one_sentence(tmp_path):
    key = {"TABLESTREAM_SIGNING_KEY": "k" * 32}
    with socket.create_server(("127.0.0.1", 0)) as busy, socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        port, nobody = busy.getsockname()[1], f"redis://:hunter2@127.0.0.1:{deaf.getsockname()[1]}"
        cases = [
            (["up", "--port", port], {}, f"Port {port} .* already in use"),
            (["up", "--port", 0], {"TABLESTREAM_REDIS_URL": nobody}, "Redis at 127.0.0.1:.* can't be reached"),
            (["serve", "scoring"], {"TABLESTREAM_REDIS_URL": nobody, **key}, "can't be reached"),
            (["serve", "scoring"], {"TABLESTREAM_REDIS_URL": "localhost", **key}, "must look like redis://"),
            (["serve", "matchmaking"], key, "Set TABLESTREAM_REDIS_URL"),
            (["serve", "matchmaking"], {"TABLESTREAM_SIGNING_KEY": "hunter2"}, "TABLESTREAM_SIGNING_KEY is wrong"),
            (["serve", "engine", "--title", "chess"], {}, "no title 'chess'"),
            (["worker"], {"TABLESTREAM_BROKER_URL": nobody}, "broker at .* can't be reached"),
            (["demo", "--players", 9], {}, "2 to 5 players"),
        ]
        for arguments, env, cause in cases:
            done = run(tmp_path, *arguments, **env)
            assert (done.returncode, len(done.stderr.splitlines())) == (1, 1), done.stderr
            assert re.search(cause, done.stderr)
            assert "hunter2" not in done.stderr
    assert left_behind(tmp_path) == []


def test_simulate_finds_a_card_and_exports_a_match_to_fork_just_before_it(tmp_path):
    done = run(tmp_path, "simulate", "elgrande", "--find", "Veto used", "--seed", 1, "--export", ".", "--json")

    found = json.loads(done.stdout)
    entries = json.loads((tmp_path / found["export"]).read_text())["entries"]
    used = [entry["version"] for entry in entries if any("vetoUsed" in event for event in entry.get("events", []))]
    assert used[0] == found["version"] == found["fork_at"] + 1
    assert run(tmp_path, "verify", found["export"]).returncode == 0
    assert "veto_used" in run(tmp_path, "simulate", "elgrande", "--find", "vetoed").stderr
