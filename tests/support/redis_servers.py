"""Real Redis servers for tests: in a container where there is an engine, and embedded where there is none."""

import os
import secrets
import signal
import time
from contextlib import contextmanager

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from tablestream.runtime.embedded.redis_server import DURABLE_SETTINGS, EmbeddedRedis
from tests.support import containers
from tests.support.ports import free_port


class EmbeddedServer(EmbeddedRedis):
    def __init__(self, folder, settings=None, password=None, port=None):
        super().__init__(folder)
        self._settings = settings or {}
        self._password = password or self._password
        self._port = port

    def _configuration(self, port):
        return super()._configuration(port) + "".join(f"{name} {value}\n" for name, value in self._settings.items())

    def pause(self):
        os.kill(self.pid, signal.SIGSTOP)

    def unpause(self):
        os.kill(self.pid, signal.SIGCONT)


class ContainerServer:
    """Has the same methods as EmbeddedServer."""

    def __init__(self, settings=None, password=None, port=None, *, also_publish=(), inside=None):
        """`inside` is another server, whose network this one shares, and which publishes its port for it."""
        self.name = containers.new_name()
        self._settings = settings or {}
        self._password = password or secrets.token_hex(16)
        # Docker would choose a new port at every start.
        self._port = port or free_port()
        self._published = [] if inside else [self._port, *also_publish]
        self._inside = inside
        self.url = f"redis://:{self._password}@127.0.0.1:{self._port}/0"

    def __enter__(self):
        containers.configure_testcontainers()
        # Imported late: testcontainers reads its settings on import, and unit tests have no use for it.
        from testcontainers.community.redis import RedisContainer

        settings = {**DURABLE_SETTINGS, "requirepass": self._password, "save": "", "dir": "/data"}
        settings |= {"port": str(self._port), **self._settings}
        self._container = RedisContainer(containers.redis_image(), password=self._password)
        self._container.with_name(self.name)
        # with_bind_ports would publish on every address.
        self._container.ports = {str(port): ("127.0.0.1", port) for port in self._published}
        if self._inside:
            self._container.with_kwargs(network_mode=f"container:{self._inside.name}")
        self._container.with_command(["redis-server", *(word for k, v in settings.items() for word in (f"--{k}", v))])
        self._container.waiting_for(_no_wait())
        try:
            self._container.start()
            self._docker = self._container.get_wrapped_container()
            self._wait_until_loaded()
        except BaseException:
            self._container.stop()
            raise
        return self

    def __exit__(self, *_):
        self.kill()
        self._container.stop()

    def pause(self):
        self._docker.pause()

    def unpause(self):
        self._docker.unpause()

    def kill(self):
        self._docker.reload()
        if self._docker.status in ("running", "paused"):
            self._docker.kill()
            self._docker.wait()

    def start(self):
        self._docker.start()
        self._wait_until_loaded()

    def _wait_until_loaded(self):
        deadline = time.monotonic() + 60
        with redis.Redis.from_url(self.url, socket_timeout=1, retry=Retry(NoBackoff(), 0)) as client:
            while True:
                try:
                    client.dbsize()  # refused while the data is loading
                    return
                except redis.RedisError as error:
                    self._docker.reload()
                    if self._docker.status == "exited" or time.monotonic() > deadline:
                        raise RuntimeError(
                            f"Redis isn't answering on 127.0.0.1:\n{self._docker.logs().decode()}"
                        ) from error
                    time.sleep(0.02)


@contextmanager
def redis_server(folder):
    """Run a durable Redis with `url`, `pause()`, `unpause()`, `kill()` and `start()`, which keeps data and port."""
    with ContainerServer() if in_containers() else EmbeddedServer(folder) as server:
        yield server


def in_containers():
    return containers.why_no_engine() is None and containers.redis_image() is not None


def _no_wait():
    """Replaces the stock wait, which polls once a second and doesn't notice a server that has died."""
    from testcontainers.core.waiting_utils import WaitStrategy

    class NoWait(WaitStrategy):
        def wait_until_ready(self, container):
            pass

    return NoWait()
