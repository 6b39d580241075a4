"""Brings the running containers into line with a stack's state, while it goes on serving."""

import time
from collections.abc import Sequence

from deploy.control.compose import Container, NotReady, compose, containers, remove, wait_until_ready
from deploy.control.options import DEFAULT_REPLICAS
from deploy.control.programs import tell
from deploy.control.state import State
from tablestream.errors import PlainError

_NODES = [f"redis-{number}" for number in range(1, 7)]
_FIXED = {"proxy", "broker", "redis", "admin", *_NODES}
_FORMING_SECONDS = 300
_ROUTING_SECONDS = 30


def log_services(state: State) -> list[str]:
    """Return the services that hold the log."""
    return _NODES if state.cluster else ["redis"]


def replicated_services(state: State) -> list[str]:
    """Return those that have any number of replicas."""
    return sorted({*compose(state, "config", "--services", doing="read the Compose files").split()} - _FIXED)


def start_stores(state: State) -> None:
    """Start Redis and the broker. Any whose definition has changed is replaced."""
    log = log_services(state)
    if state.cluster and sum(node.running for node in containers(state, log)) == len(log):
        _form_cluster(containers(state, log[:1])[0])
        # One at a time, so that a new image never takes the whole cluster down.
        for node in log:
            _start(state, [node])
            wait_until_ready(state, containers(state, [node]))
    _start(state, [*log, "broker"])
    if state.cluster:
        _form_cluster(containers(state, log[:1])[0])
    wait_until_ready(state, containers(state, [*log, "broker"]))


def start_proxy(state: State) -> None:
    """Start the proxy, or replace it if its port or image has changed."""
    _start(state, ["proxy"])
    wait_until_ready(state, containers(state, ["proxy"]))


def roll(state: State) -> None:
    """Start the replicas that are missing or out of date, and only once they are ready stop those that they replace."""
    services = replicated_services(state)
    remove([container for container in containers(state, services) if not container.running])
    before = containers(state, services)
    variables = state.compose_variables()
    current = (variables["STACK_KEYLESS_REVISION"], variables["STACK_SERVICE_REVISION"])
    leaving, scales = [], {}
    for service in services:
        wanted = state.replicas.get(service, DEFAULT_REPLICAS)
        present = [container for container in before if container.service == service]
        staying = [container for container in present if container.revision in current][:wanted]
        leaving += [container for container in present if container not in staying]
        if len(staying) < wanted:
            scales[service] = len(present) + wanted - len(staying)
    if scales:
        _add_replicas(state, scales, before)
    if leaving:
        tell(f"Draining {len(leaving)} old replicas.")
        remove(leaving)


def _add_replicas(state: State, scales: dict[str, int], before: Sequence[Container]) -> None:
    def added() -> list[Container]:
        return [each for each in containers(state, list(scales)) if each.id not in {old.id for old in before}]

    tell(f"Starting replicas of {', '.join(scales)}.")
    try:
        _start(state, list(scales), "--no-recreate", *(f"--scale={name}={count}" for name, count in scales.items()))
        wait_until_ready(state, added())
        _wait_until_routed(state, added())
    except PlainError as error:
        remove(added())
        raise NotReady(f"{error}\nThe new replicas were removed; any that ran before still do.") from None


def _wait_until_routed(state: State, replicas: Sequence[Container]) -> None:
    deadline = time.monotonic() + _ROUTING_SECONDS
    (proxy,) = containers(state, ["proxy"])
    while True:
        routes = proxy.execute("cat", "/tmp/upstreams.conf", doing="read the routes")
        routed = [replica for replica in replicas if f"upstream {replica.service} " in routes]
        if all(any(f" {address}:" in routes for address in replica.addresses) for replica in routed):
            return
        if time.monotonic() > deadline:
            raise NotReady("The proxy hasn't found the new replicas.")
        time.sleep(0.5)


def _start(state: State, services: Sequence[str], *flags: str) -> None:
    compose(state, "up", "--detach", "--no-deps", *flags, *services, doing=f"start {', '.join(services)}")


def _form_cluster(first: Container) -> None:
    deadline = time.monotonic() + _FORMING_SECONDS
    while True:
        try:
            first.execute("sh", "/stack/redis.sh", "form", *_NODES, doing="form the cluster")
        except PlainError as error:
            # While nodes load their data or join, it fails with no [ERR].
            if "[ERR]" in str(error) or time.monotonic() > deadline:
                raise
            time.sleep(1)
        else:
            return
