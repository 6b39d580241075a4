"""The browser, and visitors to the `server` that a module starts."""

import pytest

from tests.support.browser import DESKTOP, Visitor, chromium


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def visit(browser, server):
    visitors = []

    def visit(device=DESKTOP):
        visitors.append(Visitor(browser, server.url, device))
        return visitors[-1]

    yield visit
    for visitor in visitors:
        visitor.context.close()
    assert [problem for visitor in visitors for problem in visitor.problems] == []
