"""The gateway as one ASGI application: calls, pages, and the headers that guard both."""

import asyncio
from collections.abc import Sequence
from contextlib import closing
from typing import Any

from connectrpc.server import ConnectASGIApplication
from starlette.applications import Starlette
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import JSONResponse, PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tablestream.gateway.errors import MAX_BODY_BYTES, GiveReasons
from tablestream.gateway.exchange import Exchange, current_exchange
from tablestream.gateway.limits import Limits
from tablestream.gateway.pages import HEALTH_PATH, page_routes
from tablestream.gateway.payloads import DeferredCodec, DeferredGzip
from tablestream.gateway.relay import Relay
from tablestream.gateway.web_text import WEB_TEXT, as_binary, decoding, encoding
from tablestream.infra.errors import Refusal
from tablestream.infra.load.priority import Priority

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
)
_EVERYWHERE = {"content-security-policy": POLICY, "x-content-type-options": "nosniff", "referrer-policy": "no-referrer"}
_FOR_PAGES = {**_EVERYWHERE, "cache-control": "no-cache"}
_FOR_CALLS = {**_EVERYWHERE, "cache-control": "no-store", "x-accel-buffering": "no"}
_REQUEST_HEADERS = (
    *("authorization", "content-type", "content-encoding", "x-match-id", "x-grpc-web", "x-user-agent"),
    *("connect-protocol-version", "connect-timeout-ms", "connect-content-encoding", "connect-accept-encoding"),
    *("grpc-timeout", "grpc-encoding", "grpc-accept-encoding"),
)
_RESPONSE_HEADERS = (
    *("grpc-status", "grpc-message", "grpc-status-details-bin", "grpc-encoding", "connect-content-encoding", "date"),
)


class _Calls(ConnectASGIApplication[Relay]):
    @property
    def path(self) -> str:
        return "/"


def build_app(relay: Relay, limits: Limits, allowed_origins: Sequence[str]) -> ASGIApp:
    """Return the application."""
    endpoints: Any = relay.endpoints()
    calls: Any = _Calls(
        service=relay,
        endpoints=lambda _: endpoints,
        interceptors=[GiveReasons()],
        read_max_bytes=MAX_BODY_BYTES,
        codecs=[DeferredCodec("proto"), DeferredCodec("json")],
        compressions=[DeferredGzip()],
    )
    pages = Starlette(routes=page_routes())

    async def page(scope: Scope, receive: Receive, send: Send) -> None:
        with closing(limits.allowance(scope)) as allowance:
            try:
                allowance.admit()
                await allowance.in_turn(Priority.ORDINARY, lambda: asyncio.sleep(0))
            except Refusal as refusal:
                # A browser that is refused the page itself has no script yet that could ask again.
                await PlainTextResponse(f"{refusal}\n", 503, {"retry-after": "1", "refresh": "2"})(scope, receive, send)
            else:
                await pages(scope, receive, send)

    async def route(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"] not in endpoints and scope["method"] in ("GET", "HEAD"):
            await (pages if scope["path"] == HEALTH_PATH else page)(scope, receive, _adding(_FOR_PAGES, send))
            return
        # The protocol library reads headers as UTF-8, and HTTP allows any bytes.
        scope["headers"] = [(name, value.decode("ascii", "replace").encode()) for name, value in scope["headers"]]
        send = _adding(_FOR_CALLS, send)
        kind = dict(scope["headers"]).get(b"content-type", b"").decode().partition(";")[0].strip().lower()
        if refusal := _turn_away(kind, known=scope["path"] in endpoints):
            await refusal(scope, receive, send)
            return
        if is_text := kind.startswith(WEB_TEXT):
            as_binary(scope, kind)
            send = encoding(send)
        with closing(limits.allowance(scope)) as allowance:
            exchange = Exchange(relay.routes[scope["path"]], allowance, scope, receive, send)
            current_exchange.set(exchange)
            # The exchange comes first, so that the limits count what was sent, before any of it is decoded.
            await calls(scope, decoding(exchange.receive) if is_text else exchange.receive, exchange.send)

    return CORSMiddleware(
        route,
        allow_origins=allowed_origins,
        allow_methods=("GET", "POST"),
        allow_headers=_REQUEST_HEADERS,
        expose_headers=_RESPONSE_HEADERS,
        max_age=7200,
    )


def _turn_away(kind: str, *, known: bool) -> JSONResponse | None:
    """Say why a request is no call, where the protocol library would answer with a bare status."""
    if not known:
        status, message = 404, "There is no such method here. `Play` needs a WebSocket or gRPC, and `CreateMatch` gRPC."
    elif kind.partition("+")[0] not in (
        *("application/json", "application/proto", "application/connect", "application/grpc-web", WEB_TEXT),
    ):
        status = 415
        message = (
            "POST with the content type application/json or application/proto, for a stream application/connect+json "
            "or application/connect+proto, or application/grpc-web+proto or application/grpc-web-text. "
            "Plain gRPC has its own port."
        )
    else:
        return None
    return JSONResponse({"code": "unimplemented", "message": message}, status)


def _adding(headers: dict[str, str], send: Send) -> Send:
    async def adding(message: Message) -> None:
        if message["type"] == "http.response.start":
            message["headers"] = [*message["headers"], *((k.encode(), v.encode()) for k, v in headers.items())]
        await send(message)

    return adding
