import pytest

from tests.third_title.install import installed


@pytest.fixture(autouse=True)
def third_title():
    with installed() as title:
        yield title


@pytest.fixture
def folder(stack, tmp_path):
    """The archive of `stack`, whose matches move there as soon as they are over."""
    path = tmp_path / "an archive"
    path.mkdir(0o700)
    stack.settings |= {"archive_url": path.as_uri(), "archive_after_seconds": 0}
    stack.settings |= {"poll_seconds": 0.02, "lease_seconds": 0.5}
    return path
