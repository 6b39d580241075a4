"""Reads a list of the API that comes in pages."""

from collections.abc import Callable, Iterator
from typing import Any

MAX_ITEMS = 1_000_000
"""More than any list holds. A server cuts a page down to its own limit."""


def pages(call: Callable[[Any], Any], request: Any, size: int = MAX_ITEMS) -> Iterator[Any]:
    """Yield every page."""
    request.page_size = size
    while True:
        yield (page := call(request))
        request.page_token = page.next_page_token
        if not request.page_token:
            return


def items(call: Callable[[Any], Any], request: Any, field: str) -> list[Any]:
    """Return what the repeated `field` holds on all pages."""
    return [item for page in pages(call, request) for item in getattr(page, field)]
