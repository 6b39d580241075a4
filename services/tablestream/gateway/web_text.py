"""Translates between gRPC-Web's base64 form, in which alone the official client streams, and its binary form."""

import binascii
import re

from starlette.datastructures import MutableHeaders
from starlette.types import Message, Receive, Scope, Send

from tablestream.infra.errors import CommonReason

WEB_TEXT, _BINARY = "application/grpc-web-text", "application/grpc-web"
MAX_PADDING = 1000
"""In a request. A sender may pad at every flush, and each padded part has to be decoded by itself."""

_PART = re.compile(rb"[^=]+=*|=+")


def as_binary(scope: Scope, kind: str) -> None:
    """Give a request of this content type the one that the protocol library knows."""
    MutableHeaders(scope=scope)["content-type"] = kind.replace(WEB_TEXT, _BINARY)


def decoding(receive: Receive) -> Receive:
    """Decode a request's body as it comes."""
    rest, padding = b"", 0

    async def decoded() -> Message:
        nonlocal rest, padding
        message = await receive()
        if message["type"] != "http.request":
            return message
        body = message.get("body", b"")
        if (padding := padding + body.count(b"=")) > MAX_PADDING:
            raise CommonReason.MALFORMED_REQUEST(f"The request's base64 has over {MAX_PADDING} padding characters.")
        text = rest + body.translate(None, b"\r\n")
        whole = len(text) - len(text) % 4 if message.get("more_body") else len(text)
        rest = text[whole:]
        try:
            parts = [binascii.a2b_base64(part, strict_mode=True) for part in _PART.findall(text, 0, whole)]
        except binascii.Error as error:
            raise CommonReason.MALFORMED_REQUEST(f"The request's base64 is wrong: {error}.") from None
        return {**message, "body": b"".join(parts)}

    return decoded


def encoding(send: Send) -> Send:
    """Encode a response. Each part is padded, so that the client can read a message without waiting for the next."""

    async def encoded(message: Message) -> None:
        if message["type"] == "http.response.body":
            message = {**message, "body": binascii.b2a_base64(message.get("body", b""), newline=False)}
        elif kind := (headers := MutableHeaders(scope=message)).get("content-type"):
            headers["content-type"] = kind.replace(_BINARY, WEB_TEXT)
        await send(message)

    return encoded
