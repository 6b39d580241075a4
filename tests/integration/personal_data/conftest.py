import pytest

from tests.integration.matchmaking.club import Club
from tests.third_title.install import installed


@pytest.fixture
def club(stack):
    """A stack with the quick third title installed, whose due work is done soon."""
    with installed():
        stack.settings |= {"sweep_seconds": 0.05, "app_relay_seconds": 0.02, "erasure_check_seconds": 0.1}
        yield Club(stack)


@pytest.fixture
def archive(stack, tmp_path):
    """The stack's archive, to which matches move as soon as they are over."""
    path = tmp_path / "archive"
    path.mkdir()
    stack.settings |= {"archive_url": path.as_uri(), "archive_after_seconds": 0, "poll_seconds": 0.02}
    return path
