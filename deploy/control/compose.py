"""Speaks to Compose, old or new, and to the engine about a stack's containers."""

import json
import os
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache

from deploy.control.programs import DEPLOY, run, succeeds
from deploy.control.state import State
from tablestream.errors import PlainError

_READY_SECONDS = 900  # A large log takes minutes to load.
_ENDED = ("exited", "restarting", "dead")


@dataclass(frozen=True)
class Container:
    """One container, as it was when it was listed."""

    id: str
    name: str
    service: str
    revision: str
    status: str
    restarts: int
    check: Sequence[str]
    addresses: Sequence[str]

    @property
    def running(self) -> bool:
        return self.status == "running"

    def execute(self, *command: str, doing: str) -> str:
        """Run a command inside it."""
        return run("docker", "exec", self.id, *command, doing=f"{doing} in {self.name}")

    def is_ready(self) -> bool:
        """Run its health check now: the engine's next may be a while off."""
        return succeeds("docker", "exec", self.id, *self.check, seconds=30)

    def last_words(self) -> str:
        """Return the end of its log."""
        return run("sh", "-c", 'docker logs --tail 8 "$0" 2>&1', self.id, doing="read a log").rstrip()


class NotReady(PlainError):
    """A container ended, or didn't pass its health check in time."""


@cache
def compose_program() -> tuple[str, ...]:
    """Return how Compose is run here."""
    run("docker", "info", "--format", "{{.ID}}", doing="reach the Docker engine")
    for program in (("docker", "compose"), ("docker-compose",)):
        if succeeds(*program, "version"):
            return program
    raise PlainError("The stack needs Docker Compose: either `docker compose` or `docker-compose`, 1.29 or later.")


def invocation(state: State, *arguments: str) -> tuple[list[str], dict[str, str]]:
    """Return a Compose command for this stack, and its environment."""
    files = ["compose.yml", state.archive_file, *(["compose.cluster.yml"] if state.cluster else [])]
    # Without --env-file, Compose would read a `.env` itself, by other rules than ours.
    flags = ["--project-name", state.name, "--env-file", str(state.folder / "settings.env")]
    flags += [f"--file={DEPLOY / name}" for name in files]
    env = {"COMPOSE_HTTP_TIMEOUT": "300", **os.environ, **state.compose_variables()}
    return [*compose_program(), *flags, *arguments], env


def compose(state: State, *arguments: str, doing: str) -> str:
    """Run Compose, and return what it prints."""
    command, env = invocation(state, *arguments)
    return run(*command, env=env, doing=doing)


def containers(state: State, services: Sequence[str]) -> list[Container]:
    """Return the containers of some services, running or not, oldest first."""
    labels = (f"com.docker.compose.project={state.name}", "com.docker.compose.oneoff=False")
    doing = "list the containers"
    ids = run("docker", "ps", "--all", "--quiet", *(f"--filter=label={label}" for label in labels), doing=doing).split()
    found = [
        Container(
            id=each["Id"],
            name=each["Name"].lstrip("/"),
            service=each["Config"]["Labels"]["com.docker.compose.service"],
            revision=each["Config"]["Labels"].get("tablestream.revision", ""),
            status=each["State"]["Status"],
            restarts=each["RestartCount"],
            check=each["Config"].get("Healthcheck", {}).get("Test", ["CMD", "true"])[1:],
            addresses=[network["IPAddress"] for network in each["NetworkSettings"]["Networks"].values()],
        )
        for each in (json.loads(run("docker", "inspect", *reversed(ids), doing=doing)) if ids else [])
    ]
    return [container for container in found if container.service in services]


def wait_until_ready(state: State, waiting: Sequence[Container]) -> None:
    """Return once each has passed its health check."""
    deadline = time.monotonic() + _READY_SECONDS
    while waiting := [container for container in waiting if not container.is_ready()]:
        now = {each.id: each for each in containers(state, [container.service for container in waiting])}
        for before in waiting:
            after = now.get(before.id, before)
            if after.status in _ENDED or after.restarts > before.restarts or time.monotonic() > deadline:
                raise NotReady(f"{before.name} didn't become ready. Its log ends:\n{before.last_words()}")
        time.sleep(1)


def remove(leaving: Sequence[Container]) -> None:
    """Let containers wind down, all at once, and remove them."""

    def end(container: Container) -> None:
        run("docker", "stop", container.id, doing=f"stop {container.name}")
        run("docker", "rm", "--volumes", container.id, doing=f"remove {container.name}")

    with ThreadPoolExecutor(16) as pool:
        list(pool.map(end, leaving))
