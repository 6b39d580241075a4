"""What every test can ask for. Nothing here starts, or looks for Docker, until a test does."""

import gc
import os
import signal

import pytest

from tablestream.infra.config.settings import CREDENTIAL_PREFIXES
from tests.support import containers
from tests.support.redis_cluster import redis_cluster
from tests.support.redis_servers import redis_server

pytest_plugins = ["tests.support.stack", "tests.support.ingress"]

_KIND_OF_REDIS = "TABLESTREAM_TEST_REDIS"


def pytest_configure(config):
    config.addinivalue_line("markers", "needs_docker: skipped with no container engine, except in CI, where it fails")
    # A developer's own settings could point the tests at a Redis or a bucket that matters.
    for name in list(os.environ):
        if name.upper().startswith(("TABLESTREAM_", *CREDENTIAL_PREFIXES)) and not name.startswith("TABLESTREAM_TEST_"):
            del os.environ[name]
    # A shell's background job ignores Ctrl-C, and the commands that tests interrupt would inherit that.
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if os.environ.get(_KIND_OF_REDIS, "") not in ("", "single", "cluster"):
        raise pytest.UsageError(f"{_KIND_OF_REDIS} must be single or cluster.")


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What is imported lives to the end, so the garbage collector needn't walk it, now or later."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.collect()
        gc.freeze()
        gc.set_threshold(8000)
        gc.enable()


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    if item.get_closest_marker("needs_docker") and (reason := containers.why_no_engine()):
        pytest.skip(f"needs containers, but {reason}")


@pytest.fixture(scope="session")
def redis_url(tmp_path_factory):
    """One durable Redis for all the tests of this process, each of which keeps to a key prefix of its own.

    With TABLESTREAM_TEST_REDIS=cluster, it is a node of a Redis Cluster.
    """
    run = redis_cluster if os.environ.get(_KIND_OF_REDIS) == "cluster" else redis_server
    with run(tmp_path_factory.mktemp("redis")) as server:
        yield server.url


@pytest.fixture(scope="session")
def broker_url(request, tmp_path_factory):
    """A Redis that is never a cluster, which Celery can't use."""
    if os.environ.get(_KIND_OF_REDIS) == "cluster":
        with redis_server(tmp_path_factory.mktemp("broker")) as server:
            yield server.url
    else:
        yield request.getfixturevalue("redis_url")


@pytest.fixture
def private_redis(tmp_path_factory):
    """A durable Redis for this test alone: `url`, `pause()`, `unpause()`, `kill()` and `start()`."""
    with redis_server(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.fixture
def private_cluster(tmp_path_factory):
    """A Redis Cluster for this test alone: three primaries, each with a replica."""
    with redis_cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster
