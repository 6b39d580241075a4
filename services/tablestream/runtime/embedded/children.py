"""Child processes that write to a log file and never outlive their parent."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Self

from tablestream.errors import PlainError

# Leads the child's process group and reads a pipe that closes when the parent dies, however it dies. Linux's
# parent-death signal won't do: it misses grandchildren, and fires when the *thread* that started the child ends.
_GUARD = "trap '' TERM HUP; read -r _; kill -s TERM 0; kill -s CONT 0; sleep 3; kill -s KILL 0"
_LOG_TAIL_BYTES = 4096


class Child:
    """A command in a process group of its own, out of reach of the terminal's Ctrl-C. It can be started again."""

    def __init__(
        self,
        name: str,
        command: Sequence[str | Path],
        log: Path | None,
        *,
        env: Mapping[str, str] | None = None,
        cwd: Path | None = None,
        pass_fds: Sequence[int] = (),
    ) -> None:
        """`name` is for messages. Output is appended to `log`, or else to ours. `env` is the whole environment."""
        self.name = name
        self.log = log
        self._command = command
        self._env = env
        self._cwd = cwd
        self._pass_fds = pass_fds
        self._log_start = 0
        self._guard: subprocess.Popen[bytes] | None = None
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def pid(self) -> int:
        """The process id of the latest run."""
        if self._process is None:
            raise RuntimeError(f"{self.name} was never started.")
        return self._process.pid

    @property
    def alive(self) -> bool:
        return self._process is not None and self._process.poll() is None

    @property
    def exit_code(self) -> int | None:
        """How the latest run ended (a signal's number, negated, if by one), or None if it hasn't."""
        return None if self._process is None else self._process.poll()

    def start(self) -> None:
        """Start the command, unless it is running."""
        if self.alive:
            return
        self.kill()
        try:
            if self.log is not None:
                self.log.parent.mkdir(parents=True, exist_ok=True)
            with nullcontext() if self.log is None else self.log.open("ab") as log:
                self._log_start = 0 if log is None else log.tell()
                self._guard = subprocess.Popen(
                    ["/bin/sh", "-c", _GUARD],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    env={"PATH": os.pathsep.join([os.defpath, os.environ.get("PATH", os.defpath)])},
                    process_group=0,
                )
                self._process = subprocess.Popen(
                    self._command,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    env=self._env,
                    cwd=self._cwd,
                    pass_fds=self._pass_fds,
                    process_group=self._guard.pid,
                )
        except OSError as error:
            self.kill()
            raise PlainError(f"Can't start {self.name}: {error}.") from error

    def wait(self, timeout: float) -> int | None:
        """Return the exit code, or None if it is still running after `timeout` seconds."""
        if self._process is not None:
            with suppress(subprocess.TimeoutExpired):
                return self._process.wait(timeout)
        return None

    def terminate(self) -> None:
        """Ask it to end, without waiting, so that several children can wind down together before their `stop`."""
        if self._process is not None:
            # Not the whole group: a process with children of its own knows best in what order they should end.
            self._process.terminate()
            self._process.send_signal(signal.SIGCONT)

    def stop(self, grace: float = 10) -> None:
        """Ask it to end, wait up to `grace` seconds, then kill what is left of it and of its own children."""
        try:
            self.terminate()
            self.wait(grace)
        finally:
            self.kill()

    def kill(self) -> None:
        """End it and its own children at once, as a crash would."""
        guard, self._guard = self._guard, None
        if guard is None:
            return
        # The guard isn't reaped yet, so the group's id can't have been reused by another process.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(guard.pid, signal.SIGKILL)
        guard.communicate()
        if self._process is not None:
            self._process.kill()
            self._process.wait()

    def last_lines(self) -> list[str]:
        """Return the end of what the latest run wrote, without blank lines."""
        if self.log is None:
            return []
        try:
            with self.log.open("rb") as log:
                log.seek(max(self._log_start, log.seek(0, os.SEEK_END) - _LOG_TAIL_BYTES))
                text = log.read().decode(errors="replace")
        except OSError:
            return []
        return [line.strip() for line in text.splitlines() if line.strip()]
