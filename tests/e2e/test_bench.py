"""The benchmark runs, at a size too small to mean anything."""

import json
import os
import subprocess
import sys

import pytest

from tablestream.bench.flood import FLOODS
from tablestream.bench.loads import percentile

takes_minutes = pytest.mark.skipif(
    not os.environ.get("TABLESTREAM_TEST_BENCH"), reason="it keeps every core busy: run `make test-bench`"
)


def test_the_benchmark_plays_real_matches_beside_the_floor_and_reports_both(tmp_path):
    command = [sys.executable, "-m", "tablestream", "bench", "--only", "throughput", "--json"]

    done = subprocess.run(
        [*command, "--pairs", "1", "--matches", "2", "--moves", "20"], cwd=tmp_path, capture_output=True, text=True
    )

    assert done.returncode == 0, done.stderr
    figures = json.loads(done.stdout)
    ratio = figures["moves_per_cpu_second"] / figures["floor_moves_per_cpu_second"]
    assert abs(figures["whole_view_of_floor"] - ratio) < 0.05 * ratio
    rows = ("browser", "events_only", "lotr_whole_view", "one_stream", "unary")
    assert all(figures[f"{row}_of_floor"] > 0 for row in rows)


@takes_minutes
def test_the_benchmark_plays_below_capacity_and_plays_matches_to_their_compaction(tmp_path):
    command = [sys.executable, "-m", "tablestream", "bench", "--only", "partial-load", "--only", "whole-matches"]
    command += ["--json", "--pairs", "1", "--matches", "2", "--moves", "5"]

    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    figures = json.loads(done.stdout)
    assert figures["whole_match_moves"] > 100
    for path in ("play", "browser"):
        assert figures[f"{path}_whole_match_of_floor"] > 0
        assert figures[f"{path}_tenth_moves_per_second"] < figures[f"{path}_half_moves_per_second"]


@takes_minutes
def test_the_benchmark_overloads_kills_and_floods_a_server_with_real_calls(tmp_path):
    command = [sys.executable, "-m", "tablestream", "bench", "--only", "overload", "--only", "neighbours", "--json"]
    # A match has some 250 moves. With only a few, the first path can play them all, and leave the next none.
    command += ["--pairs", "1", "--matches", "2", "--moves", "5", "--crowd", "16"]

    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    figures = json.loads(done.stdout)
    assert min(figures["overload_moves"], figures["act_overload_moves"], figures["ai_wait_flooded_ms"]) > 0
    assert (figures["restart_strikes"], figures["restart_bank_lost_seconds"]) == (0, 0)
    assert all(figures[f"{name}_{path}_p99_of_quiet"] > 0 for name in FLOODS for path in ("play", "act"))


def test_a_percentile_is_the_value_that_so_many_dont_exceed():
    assert [percentile(range(200, 0, -1), percent) for percent in (50, 99, 100)] == [100, 198, 200]
