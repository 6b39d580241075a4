"""The Redis fixtures keep their promises, whichever way this machine provides them."""

import pytest
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry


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
