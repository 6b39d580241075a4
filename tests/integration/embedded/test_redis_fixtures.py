"""The Redis fixtures keep their promises, whichever way this machine provides them."""

import os
import re
import subprocess
import sys
from contextlib import closing

import docker
import pytest
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from tests.support import containers
from tests.support.redis_servers import ContainerServer


def connect(url, timeout=30):
    return redis.Redis.from_url(url, socket_timeout=timeout, retry=Retry(NoBackoff(), 0), decode_responses=True)


def test_the_shared_redis_is_durable(redis_url):
    with connect(redis_url) as client:
        settings = client.config_get("appendonly", "appendfsync", "maxmemory-policy")
    assert settings == {"appendonly": "yes", "appendfsync": "always", "maxmemory-policy": "noeviction"}


def test_a_private_redis_keeps_its_data_and_address_through_a_crash(private_redis):
    with connect(private_redis.url) as client:
        client.set("move", "kept")
        private_redis.kill()
        with pytest.raises(redis.ConnectionError):
            client.ping()
        private_redis.start()
        assert client.get("move") == "kept"


def test_a_paused_redis_answers_nothing_until_it_is_unpaused(private_redis):
    private_redis.pause()
    with connect(private_redis.url, timeout=0.2) as client, pytest.raises(redis.TimeoutError):
        client.ping()
    private_redis.unpause()
    with connect(private_redis.url) as client:
        assert client.ping()
    private_redis.pause()  # the fixture must clean up after a test that leaves it so


@pytest.mark.needs_docker
def test_a_container_is_published_on_loopback_alone_and_then_removed():
    if containers.redis_image() is None:
        pytest.skip("no Redis image can be pulled or built here")
    with closing(docker.from_env()) as engine:
        with ContainerServer() as server:
            (container,) = engine.api.containers(filters={"name": server.name})
            assert [port["IP"] for port in container["Ports"]] == ["127.0.0.1"]
        assert engine.api.containers(all=True, filters={"name": server.name}) == []


@pytest.mark.parametrize(("ci", "outcome"), [("", "1 passed, 1 skipped"), ("true", "2 errors")])
def test_with_no_engine_redis_is_embedded_except_in_ci(tmp_path, ci, outcome):
    env = {**os.environ, "CI": ci, "DOCKER_HOST": f"unix://{tmp_path}/absent.sock"}
    chosen = ["-k", "shared_redis or published_on_loopback", f"--basetemp={tmp_path}/inner", "-p", "no:cacheprovider"]
    run = subprocess.run([sys.executable, "-m", "pytest", __file__, *chosen], env=env, capture_output=True, text=True)
    assert outcome in re.sub(r", \d+ deselected", "", run.stdout.splitlines()[-1])
    assert "no Docker engine answers" in run.stdout
