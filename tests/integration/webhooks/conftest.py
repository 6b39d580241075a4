import socket

import pytest

from tablestream.infra import egress
from tests.integration.matchmaking.conftest import club as club
from tests.integration.webhooks.receivers import receiving


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """The addresses of names, in place of DNS."""
    known = {}

    async def look_up(name):
        if name not in known:
            raise socket.gaierror
        return known[name]

    monkeypatch.setattr(egress, "look_up", look_up)
    return known


@pytest.fixture
def receiver(stack):
    """Starts a receiver, which the stack's webhooks may reach."""
    stack.settings |= {"webhook_allowed_networks": "127.0.0.1", "webhook_retry_seconds": 0.02}
    return lambda *arguments: stack.exits.enter_async_context(receiving(*arguments))
