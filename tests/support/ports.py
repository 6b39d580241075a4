"""Ports for servers that start later, or stop and start again.

A port that the kernel picks can meanwhile go to any outgoing connection. These lie below the range that it picks from,
and each pytest process has its own.
"""

import os
import secrets
import socket
from itertools import cycle, islice

_FIRST, _A_PROCESS, _PROCESSES = 12_000, 1250, 16


def _own_ports():
    worker = os.environ.get("PYTEST_XDIST_WORKER", "").removeprefix("gw")
    first = _FIRST + _A_PROCESS * (int(worker) % _PROCESSES if worker else secrets.randbelow(_PROCESSES))
    return islice(cycle(range(first, first + _A_PROCESS)), secrets.randbelow(_A_PROCESS), None)


_PORTS = _own_ports()


def free_port():
    """Return a port of 127.0.0.1 that is free now, and that this process hasn't been given lately."""
    for port in islice(_PORTS, _A_PROCESS):
        try:
            socket.create_server(("127.0.0.1", port)).close()
        except OSError:
            continue
        return port
    raise RuntimeError("No port is free.")


def free_ports(count):
    return [free_port() for _ in range(count)]
