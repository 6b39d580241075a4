import pytest

from tests.third_title.install import installed


@pytest.fixture(autouse=True)
def third_title():
    with installed() as title:
        yield title
