"""How a check, a planted fault or a part joins the campaign."""

from collections.abc import Callable
from dataclasses import dataclass, field

CHECKS = {}
"""By each kind of violation: the check that finds it."""
PLANTS = []


def finds(*kinds):
    """Register `check(evidence, matches)`, which yields (kind, detail) for each violation."""
    return lambda check: CHECKS.update(dict.fromkeys(kinds, check)) or check


def shows(kind):
    """Register `plant(evidence)`, which spoils good evidence so that the checker must find this kind of violation."""
    return lambda plant: PLANTS.append((kind, plant)) or plant


@dataclass(frozen=True)
class Part:
    """A feature's share of the campaign. It keeps what it sees in `records.notes[name]`."""

    name: str
    counts: Callable
    """`counts(evidence, matches)` gives figures for the report, by name. A 0 among them fails the campaign."""
    settings: dict = field(default_factory=dict)
    """For every service."""
    faults: dict = field(default_factory=dict)
    """By `target:kind`: `async strike(rig, play, fault)`, which returns once the fault is healed."""
    alone: bool = False
    """No other fault overlaps one of these."""
    prepare: Callable | None = None
    """`async prepare(rig)` is run before the services start, and may give one its `own_settings`."""
    start: Callable | None = None
    """`async start(rig)` starts more processes."""
    game: Callable | None = None
    """`async game(play, rng)` is run again and again, beside the tables."""
    after_match: Callable | None = None
    """`async after_match(play, title, match_id)` is run once a match's clients have all had their answers."""
    gather: Callable | None = None
    """`async gather(rig, evidence)` adds to the evidence, once play is over."""
