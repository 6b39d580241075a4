import pytest

from tablestream.rules.registry import UnknownTitle, all_titles, load_title, title_ids
from tests.third_title.install import TITLE, installed


def test_an_outside_package_adds_its_title_through_the_entry_point():
    with installed():
        assert title_ids() == ["elgrande", "lanterns", "lotr"]
        assert load_title("lanterns") is TITLE
        assert [title.id for title in all_titles()] == title_ids()


def test_an_unknown_title_is_told_the_installed_ones():
    with pytest.raises(UnknownTitle, match=r"no title 'chess'\. Installed: elgrande, "):
        load_title("chess")
