"""What a campaign is to do: its size, its parts and its faults."""

from dataclasses import dataclass

TITLES = ("elgrande", "lotr")
SERVICES = (*TITLES, "matchmaking", "scoring")
QUEUES = ("bots", "timeouts")
REPLICAS = 2

ON_A_PROCESS = ("kill", "pause", "restart", "cut")
ON_A_SERVICE = (*ON_A_PROCESS, "kill-all")


@dataclass(frozen=True)
class Plan:
    seed: int = 1
    matches: int = 100
    """At least so many at tables: more start while faults remain, up to three times as many."""
    faults: int = 60
    redis: str = "cluster"
    replica_acks: int = 1
    at_once: int = 8
    workers: int = 2
    """For each queue."""
    entrants: int = 9
    rounds: int = 10
    seconds: float = 1200
    """After so long, play is stopped and whatever hasn't ended is a violation."""
    only: tuple[str, ...] = ()
    """If given, the only faults to draw from, each as `target:kind`."""
    without: tuple[str, ...] = ()
    """The parts to leave out."""


@dataclass(frozen=True)
class Fault:
    target: str
    kind: str
    which: int
    """Chooses the replica, or the Redis node."""
    seconds: float

    def __str__(self):
        return f"{self.target}:{self.kind}"
