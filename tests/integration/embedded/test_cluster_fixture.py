"""The cluster fixture keeps its promises."""

import pytest
import redis


def test_a_cluster_needs_its_password_and_outlives_each_kind_of_fault(private_cluster):
    cluster, key = private_cluster, "move"
    first, second = cluster.primary_of(key), cluster.replica_of(key)
    with pytest.raises(redis.AuthenticationError), redis.Redis("127.0.0.1", first.port) as stranger:
        stranger.ping()
    with redis.Redis.from_url(first.url, single_connection_client=True, socket_timeout=60) as client:
        client.set(key, "kept")
        assert client.wait(1, 30_000) == 1

    first.kill()
    assert cluster.primary_of(key) is second
    first.start()
    cluster.wait_until_whole()

    second.pause()
    assert cluster.primary_of(key) is first
    second.unpause()
    cluster.wait_until_whole()

    assert cluster.fail_over(key) is second
    assert second.ask("GET", key) == "kept"
