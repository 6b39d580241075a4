import pytest

from tests.integration.backup.stores import sibling
from tests.third_title.install import installed


@pytest.fixture(autouse=True)
def third_title():
    with installed() as title:
        yield title


@pytest.fixture
async def target(stack):
    """An empty store in the same Redis, under another key prefix, whose services would have the same signing key."""
    return await sibling(stack)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "saved.backup"
