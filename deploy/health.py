"""A container's health check: `health.py grpc PORT`, `health.py http PORT` or `health.py broker`.

It runs often, so each kind imports only what it needs, and none imports Tablestream.
"""

import os
import sys

_SECONDS = 5


def service_is_ready(port: str) -> bool:
    import grpc

    serving = b"\x08\x01"  # A HealthCheckResponse with the status SERVING.
    with grpc.insecure_channel(f"127.0.0.1:{port}", [("grpc.enable_http_proxy", 0)]) as channel:
        return bool(channel.unary_unary("/grpc.health.v1.Health/Check")(b"", timeout=_SECONDS) == serving)


def gateway_is_ready(port: str) -> bool:
    from http.client import HTTPConnection

    connection = HTTPConnection("127.0.0.1", int(port), timeout=_SECONDS)
    connection.request("GET", "/healthz")
    return connection.getresponse().status == 200


def worker_is_connected() -> bool:
    """Ask the broker whether it has a client at this container's address, other than this one."""
    import redis

    with redis.Redis.from_url(os.environ["TABLESTREAM_BROKER_URL"], socket_timeout=_SECONDS) as broker:
        here = broker.client_info()["addr"].rpartition(":")[0]
        return sum(client["addr"].rpartition(":")[0] == here for client in broker.client_list()) > 1


def main(kind: str, port: str = "") -> None:
    try:
        ready = (
            worker_is_connected()
            if kind == "broker"
            else {"grpc": service_is_ready, "http": gateway_is_ready}[kind](port)
        )
    except Exception as error:
        sys.exit(f"No answer: {type(error).__name__}")
    sys.exit(0 if ready else "Not ready")


if __name__ == "__main__":
    main(*sys.argv[1:])
