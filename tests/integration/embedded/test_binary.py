"""Choosing and fetching the server. The download is a stand-in here; a machine without Redis does the real one."""

import os
import subprocess

import pytest

from tablestream.errors import PlainError
from tablestream.runtime.embedded.binary import find_redis_server
from tests.integration.embedded.processes import python

RATTLER = """
import os, pathlib, time

class Gateway:
    def __init__(self, **_): pass

class VirtualPackage:
    detect = list

async def solve(*_, **__):
    return []

async def install(records, prefix, **_):
    server = prefix / "bin" / "redis-server"
    server.parent.mkdir(parents=True)
    server.write_text("#!/bin/sh\\necho Redis server v=8.8.0")
    server.chmod(0o755)
    time.sleep(float(os.environ.get("DOWNLOAD_SECONDS", 0)))
    if "DOWNLOAD_FAULT" in os.environ:
        raise RuntimeError(os.environ["DOWNLOAD_FAULT"])
"""


@pytest.fixture(autouse=True)
def bare_machine(tmp_path, monkeypatch):
    (tmp_path / "rattler.py").write_text(RATTLER)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def installed(folder, version):
    folder.mkdir()
    server = folder / "redis-server"
    server.write_text(f"#!/bin/sh\necho Redis server v={version} sha=00000000:0")
    server.chmod(0o755)
    return server


@pytest.mark.parametrize("version", ["7.0.15", "10.0.0"])
def test_the_first_recent_server_on_the_path_is_used(tmp_path, monkeypatch, version):
    old, recent = installed(tmp_path / "old", "6.2.14"), installed(tmp_path / "recent", version)
    monkeypatch.setenv("PATH", f"{old.parent}{os.pathsep}{recent.parent}")
    assert find_redis_server() == recent
    assert not (tmp_path / "cache").exists()


def test_with_only_an_old_server_the_pinned_one_is_fetched_once(tmp_path, capsys):
    installed(tmp_path / "bin", "6.2.14")
    server = find_redis_server()
    assert server.is_relative_to(tmp_path / "cache")
    assert find_redis_server() == server
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("Fetching Redis")


def test_a_failed_fetch_says_what_to_do_and_is_not_taken_for_a_whole_one(monkeypatch, capsys):
    monkeypatch.setenv("DOWNLOAD_FAULT", "connection\nreset")
    with pytest.raises(PlainError, match=r"\(connection reset\); install Redis 7 or later"):
        find_redis_server()
    monkeypatch.delenv("DOWNLOAD_FAULT")
    assert find_redis_server().exists()
    assert capsys.readouterr().err.count("Fetching Redis") == 2


def test_a_damaged_cache_is_fetched_again():
    find_redis_server().write_bytes(b"\0")
    assert b"v=8" in subprocess.check_output([find_redis_server(), "--version"])


def test_two_processes_at_once_share_one_fetch(monkeypatch):
    monkeypatch.setenv("DOWNLOAD_SECONDS", "0.5")
    command = python("from tablestream.infra.embedded.binary import *; print(find_redis_server())")
    both = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) for _ in range(2)]
    paths, messages = zip(*(process.communicate() for process in both), strict=True)
    assert [process.returncode for process in both] == [0, 0]
    assert paths[0] == paths[1]
    assert "".join(messages).count("Fetching Redis") == 1


def test_an_unusable_cache_folder_is_told_plainly(tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(PlainError, match="XDG_CACHE_HOME"):
        find_redis_server()
