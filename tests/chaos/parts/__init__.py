"""The campaign's parts: a module each, with its play, its faults, its checks and the planted faults for those."""

from tests.chaos.parts import compaction, full_redis, gateway, overload, queue, sealed

PARTS = {module.PART.name: module.PART for module in (gateway, queue, sealed, compaction, full_redis, overload)}


def parts_of(plan):
    return [part for name, part in PARTS.items() if name not in plan.without]
