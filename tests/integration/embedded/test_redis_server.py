import socket
import stat
import subprocess
from urllib.parse import urlsplit

import psutil
import pytest
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from tablestream.errors import PlainError
from tablestream.runtime.embedded import redis_server
from tablestream.runtime.embedded.redis_server import EmbeddedRedis
from tests.integration.embedded.processes import has_ended, python

OWNER = """
import pathlib, sys, redis
from tablestream.infra.embedded.redis_server import EmbeddedRedis
with EmbeddedRedis(pathlib.Path(sys.argv[1])) as server:
    redis.Redis.from_url(server.url).set("move", "kept")
    print(server.pid)
    sys.stdin.read()
"""


def connect(url):
    return redis.Redis.from_url(url, retry=Retry(NoBackoff(), 0), socket_timeout=30, decode_responses=True)


@pytest.fixture
def server(tmp_path):
    with EmbeddedRedis(tmp_path / 'a folder\'s "odd" näme') as server:
        yield server


def test_it_listens_on_loopback_alone_and_wants_its_password(server):
    sockets = psutil.Process(server.pid).net_connections()
    assert {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    with connect(f"redis://127.0.0.1:{urlsplit(server.url).port}") as client, pytest.raises(redis.AuthenticationError):
        client.ping()


def test_the_password_shows_only_in_a_private_file(server):
    password = urlsplit(server.url).password
    process = psutil.Process(server.pid)
    assert password not in repr((process.cmdline(), process.environ()))
    holders = [path for path in server.folder.rglob("*") if path.is_file() and password.encode() in path.read_bytes()]
    assert [stat.S_IMODE(path.stat().st_mode) for path in holders] == [0o600]


def test_it_is_durable_and_comes_back_from_a_crash_at_the_same_address(server):
    with connect(server.url) as client:
        settings = client.config_get("appendfsync", "maxmemory-policy")
        client.set("move", "kept")
        server.kill()
        server.start()
        assert client.get("move") == "kept"
    assert settings == {"appendfsync": "always", "maxmemory-policy": "noeviction"}


def test_it_is_ready_only_once_its_data_is_loaded(server, monkeypatch):
    with connect(server.url) as client, client.pipeline(transaction=False) as writes:
        for number in range(3000):
            writes.set(number, "move")
        writes.execute()
    server.stop()
    plain = server._configuration
    monkeypatch.setattr(server, "_configuration", lambda port: plain(port) + "key-load-delay 100\n")
    server.start()
    with connect(server.url) as client:
        assert client.dbsize() == 3000


def test_a_broker_keeps_nothing(tmp_path):
    with EmbeddedRedis(tmp_path, durable=False) as broker, connect(broker.url) as client:
        client.set("task", "gone")
        broker.stop()
        broker.start()
        assert client.dbsize() == 0
    assert has_ended(broker.pid)


def test_the_next_stack_takes_over_from_one_that_was_killed(tmp_path):
    with subprocess.Popen(python(OWNER, tmp_path), stdin=subprocess.PIPE, stdout=subprocess.PIPE) as owner:
        assert int(owner.stdout.readline())
        owner.kill()
    with EmbeddedRedis(tmp_path) as server, connect(server.url) as client:
        assert client.get("move") == "kept"


def test_two_servers_never_share_a_folder(server, monkeypatch):
    monkeypatch.setattr(redis_server, "_PREDECESSOR_SECONDS", 0)
    with pytest.raises(PlainError, match="Another Redis is using"):
        EmbeddedRedis(server.folder).start()


def test_a_port_taken_at_the_last_moment_is_passed_over(tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as rival:
        taken = rival.getsockname()[1]
        ports, free_port = [taken], redis_server._free_port
        monkeypatch.setattr(redis_server, "_free_port", lambda: ports.pop() if ports else free_port())
        with EmbeddedRedis(tmp_path) as server:
            assert not ports
            assert urlsplit(server.url).port != taken


def test_losing_its_port_between_starts_is_told_plainly(server):
    server.stop()
    port = urlsplit(server.url).port
    with socket.create_server(("127.0.0.1", port)), pytest.raises(PlainError, match=f"using its port, {port}"):
        server.start()


def test_damaged_data_is_told_plainly_and_left_alone(server):
    server.stop()
    (log,) = server.folder.rglob("*.incr.aof")
    log.write_text("nonsense\n")
    with pytest.raises(PlainError, match=r"Redis stopped while starting \(.*append only file.*redis\.log"):
        server.start()
    assert log.read_text() == "nonsense\n"


def test_a_locale_that_isnt_installed_does_no_harm(tmp_path, monkeypatch):
    monkeypatch.setenv("LC_ALL", "xx_XX.UTF-8")
    with EmbeddedRedis(tmp_path) as server:
        assert server.alive


def test_an_unusable_folder_is_told_plainly(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(PlainError, match="Can't run Redis in"):
        EmbeddedRedis(tmp_path / "file" / "redis").start()
