"""A backup's file is one that outlives the container."""

import pytest

from deploy.control.paths import inside_container
from tablestream.errors import PlainError


def test_a_file_in_the_current_folder_is_found_however_it_is_named(tmp_path):
    for name in ("old/a.backup", "./old/a.backup", str(tmp_path / "old" / "a.backup")):
        assert inside_container(["restore", name], tmp_path) == ["restore", "/here/old/a.backup"]
    for untouched in (
        ["backup", "a.backup", "--max-pause", "2"],
        ["issue", "app", "/r/boardgames"],
        ["restore", "a.backup", "--removals", "s3://old/archive"],
    ):
        assert inside_container(untouched, tmp_path) == untouched


@pytest.mark.parametrize("name", ["/tmp/a.backup", "../a.backup"])
def test_a_file_elsewhere_is_refused(tmp_path, name):
    with pytest.raises(PlainError, match="only the current folder"):
        inside_container(["backup", name], tmp_path)
