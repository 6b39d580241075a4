"""What every test can ask for. Nothing here starts, or looks for Docker, until a test does."""

import os

import pytest

from tests.support import containers
from tests.support.redis_servers import redis_server

pytest_plugins = ["tests.support.stack"]


def pytest_configure(config):
    config.addinivalue_line("markers", "needs_docker: skipped with no container engine, except in CI, where it fails")
    # A developer's own settings could point the tests at a Redis that matters.
    for name in list(os.environ):
        if name.upper().startswith("TABLESTREAM_") and not name.startswith("TABLESTREAM_TEST_"):
            del os.environ[name]


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    if item.get_closest_marker("needs_docker") and (reason := containers.why_no_engine()):
        pytest.skip(f"needs containers, but {reason}")


@pytest.fixture(scope="session")
def redis_url(tmp_path_factory):
    """One durable Redis for all the tests of this process, each of which keeps to a key prefix of its own."""
    with redis_server(tmp_path_factory.mktemp("redis")) as server:
        yield server.url


@pytest.fixture
def private_redis(tmp_path_factory):
    """A durable Redis for this test alone: `url`, `pause()`, `unpause()`, `kill()` and `start()`."""
    with redis_server(tmp_path_factory.mktemp("redis")) as server:
        yield server
