"""A mistake in Redis's address is told in a sentence, which never repeats the address."""

import pytest

from tablestream.errors import PlainError
from tablestream.infra import tasks
from tablestream.infra.config.settings import Settings
from tablestream.infra.redis.store import Store

PLACE = "://:hush@127.0.0.1:1"
WRONG = [
    "redis://:hush@127.0.0.1:port",
    "redis://:hush@[::1",
    "redis://:hush#more@127.0.0.1:1",
    f"redis{PLACE}?db=three",
    f"redis{PLACE}?hush=1",
    f"redis{PLACE}?ssl_ca_certs=ca.pem",
    f"rediss{PLACE}?ssl_cert_reqs=hush",
    f"redis{PLACE}?decode_responses=yes",
]


@pytest.mark.parametrize("url", WRONG)
async def test_the_logs(url):
    with pytest.raises(PlainError, match=r"^TABLESTREAM_REDIS_URL ") as raised:
        await Store.connect(Settings(redis_url=url))
    assert "hush" not in str(raised.value)


async def test_the_protocol_in_an_address_is_ignored(stack):
    store = await Store.connect(Settings(**stack.settings | {"redis_url": stack.settings["redis_url"] + "?protocol=3"}))
    stack.exits.push_async_callback(store.close)
    await store.redis.zadd(store.key("scores"), {"a": 1})
    assert await store.redis.zrange(store.key("scores"), 0, -1, withscores=True) == [(b"a", 1)]


@pytest.mark.parametrize("url", [*WRONG, f"redis{PLACE}/three", f"redis{PLACE}?socket_timeout=1", "unix:///hush"])
def test_the_brokers(url):
    with pytest.raises(PlainError, match=r"^TABLESTREAM_BROKER_URL ") as raised:
        tasks.celery_app(Settings(broker_url=url))
    assert "hush" not in str(raised.value)


@pytest.mark.parametrize("ending", ["/3", "?db=3", "/0?db=3", "/3/"])
def test_celery_reads_an_address_as_our_own_client_does_whatever_the_password(ending):
    settings = Settings(broker_url=f"rediss://:a;ssl_b@127.0.0.1:1{ending}")
    celery, ours = tasks.celery_app(settings).connection_for_write(), tasks.broker_client(settings).connection_pool
    assert (celery.password, celery.virtual_host, celery.ssl) == ("a;ssl_b", "3", {"ssl_cert_reqs": "required"})
    assert (ours.connection_kwargs["password"], ours.connection_kwargs["db"]) == ("a;ssl_b", 3)
