"""Connections to receivers: only to addresses that the guard allows, and with a limit on what is read."""

import asyncio
import ssl
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import httpcore

from tablestream.infra import egress

MAX_RESPONSE_BYTES = 65_536

_ADDRESS_SECONDS = 3
"""How long one of a host's addresses is waited for while there is another to try."""


class TlsFailed(Exception):
    """The handshake failed."""


class GuardedNetwork(httpcore.AsyncNetworkBackend):
    """Every connection is made here, that for a redirect too. TLS still checks the certificate against the name."""

    def __init__(self, allowed: Sequence[egress.Network]) -> None:
        self._allowed = allowed
        self._sockets = httpcore.AnyIOBackend()

    async def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> httpcore.AsyncNetworkStream:
        *firsts, last = await egress.allowed_addresses(host, self._allowed)
        for address in firsts:
            with suppress(httpcore.ConnectError, httpcore.ConnectTimeout):
                return _LimitedStream(await self._sockets.connect_tcp(str(address), port, _ADDRESS_SECONDS))
        return _LimitedStream(await self._sockets.connect_tcp(str(last), port))


class _LimitedStream(httpcore.AsyncNetworkStream):
    """Counts all bytes since the last request, so that endless headers or chunks cost no more than a long body."""

    def __init__(self, stream: httpcore.AsyncNetworkStream) -> None:
        self._stream = stream
        self._left = MAX_RESPONSE_BYTES

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        if not self._left:
            raise httpcore.ReadError("The response is too long.")
        data = await self._stream.read(min(max_bytes, self._left), timeout)
        self._left -= len(data)
        return data

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._left = MAX_RESPONSE_BYTES
        await self._stream.write(buffer, timeout)

    async def aclose(self) -> None:
        await self._stream.aclose()

    async def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore.AsyncNetworkStream:
        try:
            return _LimitedStream(await self._stream.start_tls(ssl_context, server_hostname, timeout))
        except asyncio.CancelledError:
            await self._stream.aclose()  # The library closes it only after an error.
            raise
        except (httpcore.ConnectError, ssl.SSLError) as error:
            raise TlsFailed from error

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)
