import pytest

from tests.integration.matchmaking.conftest import club as club
from tests.integration.moderation.scene import Scene


@pytest.fixture
async def scene(club):
    return await Scene.open(club)
