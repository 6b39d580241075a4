"""The campaign's parts: a module each, with its play, its faults, its checks and the planted faults for those."""

from tests.chaos.parts import archive, compaction, feed, full_redis, gateway, leavers, overload, queue, sealed

_MODULES = (gateway, queue, sealed, compaction, archive, full_redis, overload, leavers, feed)
PARTS = {module.PART.name: module.PART for module in _MODULES}


def parts_of(plan):
    return [part for name, part in PARTS.items() if name not in plan.without]
