import pytest

from tests.support.matches import EngineClient
from tests.third_title.install import installed


@pytest.fixture(autouse=True)
def third_title():
    with installed() as title:
        yield title


@pytest.fixture
async def lanterns(stack):
    await stack.start("lanterns")
    return EngineClient(stack, "lanterns")
