import pytest

from tablestream.client import AsyncClient
from tablestream.infra.auth.callers import Role
from tests.integration.tournaments.venue import Venue
from tests.third_title.install import installed


@pytest.fixture(autouse=True)
def third_title():
    with installed() as title:
        yield title


@pytest.fixture
async def venue(stack):
    async with AsyncClient(stack.address) as client:
        yield Venue(stack, client, client.with_token(stack.token(Role.ORGANISER, "org")))
