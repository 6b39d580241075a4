"""The gateway on the command line."""

import re

import httpx
import pytest

from tablestream.errors import PlainError
from tablestream.gateway.server import listen
from tablestream.runtime import all_in_one
from tests.integration.gateway.wire import MATCHMAKING
from tests.support.stack import HOST, eventually


async def test_serve_gateway_needs_neither_redis_nor_the_signing_key(stack):
    await stack.start("matchmaking")
    child = stack.spawn("serve", "gateway", "--port", "0", redis_url=None, broker_url=None, signing_key=None)
    url = (await eventually(lambda: re.search(r"http://\S+", "\n".join(child.last_lines())), 120))[0]
    async with httpx.AsyncClient(timeout=40, trust_env=False) as http:
        assert (await http.post(f"{url}{MATCHMAKING}/ListTitles", json={})).json()["titles"]


def test_up_takes_its_default_port_if_it_can_and_insists_on_one_that_was_asked_for(monkeypatch):
    with listen(HOST, 0) as taken:
        port = taken.getsockname()[1]
        monkeypatch.setattr(all_in_one, "DEFAULT_HTTP_PORT", port)
        with all_in_one._http_listener(HOST, None, 1) as other:
            assert other.getsockname()[1] != port
        with pytest.raises(PlainError, match=rf"^Port {port} on {HOST} is already in use; .* --http-port\.$"):
            all_in_one._http_listener(HOST, port, 1)
    with all_in_one._http_listener(HOST, None, 1) as default:
        assert default.getsockname()[1] == port
