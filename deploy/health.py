"""A container's health check: `health.py grpc PORT`, `health.py http PORT` or `health.py broker`.

Every replica runs it all day, and importing a client library would cost ten times the rest. So it sends fixed bytes.
"""

import os
import socket
import sys

_SECONDS = 5
_DATA, _HEADERS, _SETTINGS = 0, 1, 4
_END_STREAM, _END_HEADERS = 1, 4


def _frame(kind: int, flags: int, stream: int, payload: bytes = b"") -> bytes:
    return len(payload).to_bytes(3) + bytes([kind, flags]) + stream.to_bytes(4) + payload


def service_is_ready(port: str) -> bool:
    """Call gRPC's health check, over HTTP/2."""
    headers = {":method": "POST", ":scheme": "http", ":path": "/grpc.health.v1.Health/Check", ":authority": "localhost"}
    headers |= {"content-type": "application/grpc", "te": "trailers"}
    literals = "".join(f"\0{chr(len(name))}{name}{chr(len(value))}{value}" for name, value in headers.items())
    with socket.create_connection(("127.0.0.1", int(port)), _SECONDS) as server, server.makefile("rb") as answers:
        server.sendall(
            b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
            + _frame(_SETTINGS, 0, 0)
            + _frame(_HEADERS, _END_HEADERS, 1, literals.encode())
            + _frame(_DATA, _END_STREAM, 1, bytes(5))
        )
        while head := answers.read(9):
            payload = answers.read(int.from_bytes(head[:3]))
            if head[3] == _DATA:
                return payload.endswith(b"\x08\x01")  # The status SERVING.
    return False


def gateway_is_ready(port: str) -> bool:
    return _exchange("127.0.0.1", int(port), "GET /healthz HTTP/1.0\r\n\r\n").split()[1:2] == ["200"]


def worker_is_connected() -> bool:
    """Ask the broker whether it has a client at this container's address, other than this one."""
    password, _, place = os.environ["TABLESTREAM_BROKER_URL"].removeprefix("redis://:").rpartition("@")
    host, _, port = place.partition(":")
    answer = _exchange(host, int(port), f"AUTH {password}\r\nCLIENT INFO\r\nCLIENT LIST\r\nQUIT\r\n")
    addresses = [word.rpartition(":")[0] for word in answer.split() if word.startswith("addr=")]
    return bool(addresses) and addresses[1:].count(addresses[0]) > 1


def _exchange(host: str, port: int, request: str) -> str:
    with socket.create_connection((host, port), _SECONDS) as server, server.makefile("rb") as answers:
        server.sendall(request.encode())
        return answers.read().decode("latin-1")


def main(kind: str, port: str = "") -> None:
    checks = {"grpc": service_is_ready, "http": gateway_is_ready}
    try:
        ready = worker_is_connected() if kind == "broker" else checks[kind](port)
    except OSError as error:
        sys.exit(f"No answer: {error}")
    sys.exit(0 if ready else "Not ready")


if __name__ == "__main__":
    main(*sys.argv[1:])
