"""Which faults there are, and the order in which a seed deals them."""

from itertools import product
from random import Random

from tests.chaos.parts import parts_of
from tests.chaos.plan import ON_A_PROCESS, ON_A_SERVICE, QUEUES, SERVICES, Fault

_ON_A_CLUSTER = ("kill", "pause", "cut", "kill-replica", "hand-over", "strand")


def repertoire(plan):
    """Return every fault that there is with this kind of Redis and these parts, as (target, kind)."""
    return [
        *product(SERVICES, ON_A_SERVICE),
        *product((*QUEUES, "broker"), ON_A_PROCESS),
        *product(["redis"], _ON_A_CLUSTER if plan.redis == "cluster" else ON_A_PROCESS),
        *(tuple(name.split(":")) for part in parts_of(plan) for name in part.faults),
    ]


def schedule(plan):
    """Deal the faults like cards, so that none comes again before all have come. Redis's are in the deck twice."""
    deck = repertoire(plan)
    if unknown := set(plan.only) - {":".join(card) for card in deck}:
        raise ValueError(f"There is no such fault with this Redis and these parts: {', '.join(sorted(unknown))}.")
    deck = [tuple(name.split(":")) for name in plan.only] or deck + [card for card in deck if card[0] == "redis"]
    rng, cards = Random(plan.seed), []
    while len(cards) < plan.faults:
        cards += rng.sample(deck, len(deck))
    # The longer ones outlast the cluster's node timeout and the services' wait for Redis.
    return [Fault(*card, rng.randrange(1000), round(rng.uniform(1, 6), 1)) for card in cards[: plan.faults]]
