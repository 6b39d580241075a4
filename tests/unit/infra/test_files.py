import resource

import pytest

from tablestream.infra.files import allow_open_files, replacing, write_private


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "key"
    write_private(path, "old")
    with pytest.raises(ZeroDivisionError), replacing(path) as file:
        file.write(b"half")
        file.write(1 / 0)
    assert (list(tmp_path.iterdir()), path.read_text(), path.stat().st_mode & 0o777) == ([path], "old", 0o600)


def test_the_limit_on_open_files_rises_though_the_system_allows_less_than_it_reports(monkeypatch):
    limits = [256, resource.RLIM_INFINITY]

    def as_on_macos(_, wanted):
        if wanted[0] > 10_240:
            raise ValueError("current limit exceeds maximum limit")
        limits[:] = wanted

    monkeypatch.setattr(resource, "getrlimit", lambda _: limits)
    monkeypatch.setattr(resource, "setrlimit", as_on_macos)
    assert 7_680 < allow_open_files(65_536) == limits[0]
    assert allow_open_files(100) == 100 < limits[0]
