"""Serves the web table's files, and each title's drawing code."""

from pathlib import Path

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from tablestream.rules.registry import all_titles

HEALTH_PATH = "/healthz"
STATIC = Path(__file__).with_name("static")


def page_routes() -> list[BaseRoute]:
    """Return the routes of all that is no call. A title that draws nothing gets the plain board."""
    boards = [
        Mount(f"/titles/{title.id}", StaticFiles(directory=title.web_folder or STATIC / "plain"))
        for title in all_titles()
    ]
    return [Route(HEALTH_PATH, _health), *boards, Mount("/", StaticFiles(directory=STATIC, html=True))]


async def _health(_: Request) -> Response:
    return PlainTextResponse("ok\n")
