"""A gateway in this process, in front of the `stack` fixture's services."""

from contextlib import AsyncExitStack

import httpx
import pytest

from tablestream.gateway.server import listen, serving_gateway


@pytest.fixture
def gateway(stack):
    """Start one with these settings. The client that is returned has `stop()`."""

    async def start(hosted=None, **overrides):
        exits = await stack.exits.enter_async_context(AsyncExitStack())
        listener = exits.enter_context(listen("127.0.0.1", 0))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        await exits.enter_async_context(serving_gateway(listener, {**stack.settings, **overrides}, hosted))
        client = await stack.exits.enter_async_context(httpx.AsyncClient(base_url=url, timeout=40, trust_env=False))
        client.stop = exits.aclose
        return client

    return start
