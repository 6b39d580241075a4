import pytest

from tablestream.infra.files import replacing, write_private


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "key"
    write_private(path, "old")
    with pytest.raises(ZeroDivisionError), replacing(path) as file:
        file.write(b"half")
        file.write(1 / 0)
    assert (list(tmp_path.iterdir()), path.read_text(), path.stat().st_mode & 0o777) == ([path], "old", 0o600)
