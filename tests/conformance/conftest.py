"""Runs each test that asks for a `tour` on every installed title, and on the third one."""

import pytest

from tablestream.rules.registry import load_title, title_ids
from tests.conformance.tour import Tour
from tests.third_title.install import TITLE as THIRD


@pytest.fixture(params=sorted({*title_ids(), THIRD.id}))
def title(request):
    return THIRD if request.param == THIRD.id else load_title(request.param)


@pytest.fixture
def tour(title):
    return Tour(title)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    try:
        return (yield)
    except Exception as error:
        if tour := item.funcargs.get("tour"):
            error.add_note(tour.whereabouts())
        raise
