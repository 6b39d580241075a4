"""A whole stack in a child process and a temporary folder."""

import os
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from tablestream.errors import PlainError
from tablestream.infra.config.settings import PREFIX, Settings
from tablestream.runtime.embedded.binary import find_redis_server
from tablestream.runtime.embedded.children import Child
from tablestream.runtime.operator import is_running, operator_settings, running_http_address

_START_SECONDS = 120


@dataclass(frozen=True)
class LocalStack:
    """A running `tablestream up`."""

    settings: Settings
    """Its secrets too: `operator_token(settings)` gives an operator's token."""
    data: Path
    process: Child
    http_address: str
    """The gateway's `host:port`."""

    @property
    def address(self) -> str:
        return self.settings.address


@contextmanager
def temporary_stack(settings: Mapping[str, object] | None = None) -> Iterator[LocalStack]:
    """Start `tablestream up`, wait until it serves, and remove it with its data afterwards."""
    find_redis_server()  # Here, where the user can see that it is being fetched.
    with ExitStack() as stack:
        data = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tablestream-")))
        # A throwaway stack must stay out of a Redis that the environment or a .env file names.
        env = {name: value for name, value in os.environ.items() if not name.upper().startswith(PREFIX)}
        env |= {f"{PREFIX}{name.upper()}": str(value) for name, value in (settings or {}).items()}
        if "PYTHONPATH" in env:
            env["PYTHONPATH"] = os.pathsep.join(
                str(Path(path).absolute()) for path in env["PYTHONPATH"].split(os.pathsep)
            )
        command = [sys.executable, "-m", "tablestream", "up", "--data", str(data), "--port", "0", "--http-port", "0"]
        process = Child("Tablestream", command, data / "logs" / "up.log", env=env, cwd=data)
        stack.callback(process.stop, 30)
        process.start()
        deadline = time.monotonic() + _START_SECONDS
        while not is_running(data):
            if process.wait(0.05) is not None or time.monotonic() > deadline:
                raise PlainError((process.last_lines() or ["The services didn't start."])[-1])
        started = LocalStack(operator_settings(data), data, process, running_http_address(data))
        # If it is started again, its clients find it.
        command += ["--port", started.address.rpartition(":")[2]]
        command += ["--http-port", started.http_address.rpartition(":")[2]]
        yield started
