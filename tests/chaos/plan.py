"""What a campaign is to do: its size, and the faults that follow from its seed."""

from dataclasses import dataclass
from itertools import product
from random import Random

TITLES = ("elgrande", "lotr")
SERVICES = (*TITLES, "matchmaking", "scoring")
QUEUES = ("bots", "timeouts")
REPLICAS = 2

_COMMON = ("kill", "pause", "restart", "cut")
_OF_A_CLUSTER = ("kill", "pause", "cut", "kill-replica", "hand-over", "strand")


@dataclass(frozen=True)
class Plan:
    seed: int = 1
    matches: int = 100
    """At least so many, besides the tournament's: more start while faults remain, up to three times as many."""
    faults: int = 50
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


@dataclass(frozen=True)
class Fault:
    target: str
    kind: str
    which: int
    """Chooses the replica, or the Redis node."""
    seconds: float

    def __str__(self):
        return f"{self.target}:{self.kind}"


def repertoire(redis):
    """Return every fault that there is, as (target, kind)."""
    return [
        *product(SERVICES, (*_COMMON, "kill-all")),
        *product((*QUEUES, "broker"), _COMMON),
        *product(["redis"], _OF_A_CLUSTER if redis == "cluster" else _COMMON),
    ]


def schedule(plan):
    """Deal the faults like cards, so that none comes again before all have come. Redis's are in the deck twice."""
    deck = repertoire(plan.redis)
    if unknown := set(plan.only) - {":".join(card) for card in deck}:
        raise ValueError(f"There is no such fault with this kind of Redis: {', '.join(sorted(unknown))}.")
    deck = [tuple(name.split(":")) for name in plan.only] or deck + [card for card in deck if card[0] == "redis"]
    rng, cards = Random(plan.seed), []
    while len(cards) < plan.faults:
        cards += rng.sample(deck, len(deck))
    # The longer ones outlast the cluster's node timeout and the services' wait for Redis.
    return [Fault(*card, rng.randrange(1000), round(rng.uniform(1, 6), 1)) for card in cards[: plan.faults]]
