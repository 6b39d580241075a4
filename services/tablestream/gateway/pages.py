"""Serves the web table's files, each title's drawing code, and the services' descriptors."""

import hashlib
from pathlib import Path

from google.protobuf.descriptor import ServiceDescriptor
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from tablestream.gateway.descriptors import descriptor_set
from tablestream.gateway.methods import public_services
from tablestream.rules.registry import all_titles

HEALTH_PATH = "/healthz"
STATIC = Path(__file__).with_name("static")


def page_routes() -> list[BaseRoute]:
    """Return the routes of all that is no call. A title that draws nothing gets the plain board."""
    boards = [
        Mount(f"/titles/{title.id}", StaticFiles(directory=title.web_folder or STATIC / "plain"))
        for title in all_titles()
    ]
    described = [_descriptors(service) for _, service in public_services()]
    return [Route(HEALTH_PATH, health), *described, *boards, Mount("/", StaticFiles(directory=STATIC, html=True))]


def _descriptors(service: ServiceDescriptor) -> Route:
    body = descriptor_set(service).SerializeToString()
    headers = {"etag": f'"{hashlib.sha256(body).hexdigest()[:32]}"'}

    async def serve(request: Request) -> Response:
        if headers["etag"] in request.headers.get("if-none-match", ""):
            return Response(status_code=304, headers=headers)
        return Response(body, headers=headers, media_type="application/x-protobuf")

    return Route(f"/descriptors/{service.full_name}.binpb", serve)


async def health(_: Request) -> Response:
    """Say that the process answers."""
    return PlainTextResponse("ok\n")
