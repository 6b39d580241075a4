import pytest

from tests.integration.matchmaking.club import Club
from tests.third_title.install import installed


@pytest.fixture
def club(stack):
    """A stack with the quick third title installed. Nothing runs until the test opens it."""
    with installed():
        stack.settings |= {"sweep_seconds": 0.05, "start_retry_seconds": 0.2, "app_relay_seconds": 0.02}
        yield Club(stack)
