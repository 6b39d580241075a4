"""Redis's files are opened again after a power cut, and after another Redis has been installed."""

import os
from contextlib import contextmanager
from pathlib import Path

import pytest
from structlog.testing import capture_logs

from tablestream.errors import PlainError
from tablestream.runtime.embedded.append_only import cut_unfinished_write
from tablestream.runtime.embedded.binary import find_redis_server
from tablestream.runtime.embedded.children import Child
from tablestream.runtime.embedded.redis_server import EmbeddedRedis
from tests.integration.embedded.test_redis_server import connect
from tests.support.ports import free_port
from tests.support.programs import program

SCRIPT = Path(__file__).parents[3] / "deploy" / "redis" / "redis.sh"
ZEROS = bytes(4096)
HALF_A_TRANSACTION = b"*1\r\n$5\r\nMULTI\r\n*3\r\n$3\r\nSET\r\n$4\r\nmove\r\n$4\r\nlo"
UNSYNCED = {
    "zeros": ZEROS,
    "half a line and zeros": b"*" + ZEROS,
    "half a transaction and zeros": HALF_A_TRANSACTION + ZEROS,
    "half a transaction": HALF_A_TRANSACTION,
    "whole lines of a command": b"*3\r\n$3\r\nSET\r\n",
}
MULTI, SET, EXEC = b"*1\r\n$5\r\nMULTI\r\n", b"*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$2\r\n\0v\r\n", b"*1\r\n$4\r\nEXEC\r\n"
DAMAGE = {
    "moves after the zeros": ZEROS + SET,
    "more zeros than one write leaves": ZEROS * 1025,
    "a length past the end": SET.replace(b"$2", b"$200") + SET,
    "the same in a transaction": MULTI + SET.replace(b"$2", b"$200") + EXEC,
    "a changed last command": SET.replace(b"$2", b"%2"),
}
MOVE = "kept\0\0"


def write(folder):
    """Store a move, and return the file that it went to."""
    with EmbeddedRedis(folder) as server, connect(server.url) as client:
        client.set("move", MOVE)
    return next(folder.rglob("*.incr.aof"))


@contextmanager
def embedded(folder):
    with capture_logs() as lines, EmbeddedRedis(folder) as server:
        yield server.url, str(lines)


@contextmanager
def scripted(folder):
    """Run the containers' script, with its paths in `folder` and on loopback."""
    port, script = free_port(), SCRIPT.read_text("utf-8")
    for inside, here in (("/tmp/", f"{folder}/"), ("/stack", folder), ("/data", folder)):
        script = script.replace(inside, str(here))
    (folder / "passwords").write_text("hush\n")
    script = script.replace("'bind 0.0.0.0'", f"'bind 127.0.0.1' 'port {port}'")
    env = {"PATH": f"{find_redis_server().parent}{os.pathsep}{os.defpath}"}
    with Child("redis.sh", ["sh", "-c", script, "redis.sh", "single", "64mb"], folder / "sh.log", env=env) as child:
        while "Ready to accept" not in (said := child.log.read_text()):
            if child.wait(0.01) is not None:
                raise PlainError(child.log.read_text())
        yield f"redis://:hush@127.0.0.1:{port}", said


@pytest.mark.parametrize("run", [embedded, scripted])
@pytest.mark.parametrize("unsynced", UNSYNCED)
def test_an_unfinished_last_write_is_cut_off_whole_with_a_warning(tmp_path, run, unsynced):
    log = write(tmp_path)
    synced = log.read_bytes()
    log.write_bytes(synced + UNSYNCED[unsynced])

    with run(tmp_path) as (url, said), connect(url) as client:
        assert client.get("move") == MOVE
        assert "ended in an unfinished write" in said
    assert log.read_bytes() == synced


@pytest.mark.parametrize("run", [embedded, scripted])
@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_that_may_hide_acknowledged_moves_is_left_to_the_operator(tmp_path, run, damage):
    log = write(tmp_path)
    damaged = log.read_bytes() + DAMAGE[damage]
    log.write_bytes(damaged)

    with pytest.raises(PlainError, match="redis-check-aof --fix"), run(tmp_path):
        pass
    assert log.read_bytes() == damaged


@pytest.mark.parametrize("last", [SET, MULTI + SET + EXEC])
def test_a_write_may_end_at_any_byte(tmp_path, last):
    log, server = write(tmp_path), find_redis_server()
    synced = log.read_bytes()
    for length in range(len(last)):
        log.write_bytes(synced + last[:length])
        cut_unfinished_write(tmp_path, server)
        assert log.read_bytes() == synced, length


def test_the_advice_about_such_damage_can_be_followed(tmp_path):
    log = write(tmp_path / "a folder")
    log.write_bytes(log.read_bytes() + ZEROS + b"\r\n")
    with pytest.raises(PlainError) as raised:
        EmbeddedRedis(tmp_path / "a folder").start()

    with Child("the repair", ["sh", "-c", f"echo y | {str(raised.value).split('`')[1]}"], tmp_path / "log") as repair:
        assert repair.wait(60) == 0

    with EmbeddedRedis(tmp_path / "a folder") as server, connect(server.url) as client:
        assert client.get("move") == MOVE


def test_an_older_redis_on_the_path_is_passed_over_for_a_folder_that_it_cannot_read(tmp_path, monkeypatch):
    older = program("redis-server")
    monkeypatch.setenv("PATH", "")
    write(tmp_path / "by the pinned one")
    monkeypatch.setenv("PATH", str(older.parent))
    write(tmp_path / "by the older one")

    for folder, major in (("by the pinned one", "8"), ("by the older one", "7")):
        with EmbeddedRedis(tmp_path / folder) as server, connect(server.url) as client:
            assert (client.get("move"), client.info("server")["redis_version"][0]) == (MOVE, major)


@pytest.mark.parametrize("header", [b"REDIS0099", b"VALKEY999"])
def test_a_folder_that_no_server_here_can_read_is_told_plainly_and_left_alone(tmp_path, header):
    base = next(write(tmp_path).parent.glob("*.base.rdb"))
    base.write_bytes(written := header + base.read_bytes()[len(header) :])

    with pytest.raises(PlainError, match="put the redis-server that wrote it on PATH") as raised:
        EmbeddedRedis(tmp_path).start()
    assert "--fix" not in str(raised.value)
    assert base.read_bytes() == written
