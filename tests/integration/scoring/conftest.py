import pytest

from tests.integration.scoring.desk import Desk
from tests.unit.scoring.matches import titles


@pytest.fixture
async def desk(stack):
    """All that a test needs, with no service started yet."""
    stack.settings["outbox_poll_seconds"] = 0.01
    with titles():
        yield Desk(stack, await stack.store())


@pytest.fixture
async def scoring(desk):
    """The same, with scoring served and matchmaking away."""
    await desk.stack.start("scoring")
    return desk
