"""Says which guarantees the evidence breaks.

Its checks share no code with how the engine folds a log, how scoring rates, or how a tournament adds up. They borrow
the titles' own rules and redaction, and `tablestream verify`.
"""

from typing import NamedTuple

from tests.chaos.checks import clocks, matches, results, updates  # noqa: F401 - they register their checks
from tests.chaos.logs import read_matches
from tests.chaos.parts import PARTS
from tests.chaos.registry import CHECKS, finds


class Violation(NamedTuple):
    kind: str
    detail: str


def check(evidence):
    """Return every violation."""
    logged = read_matches(evidence)
    found = [(run, Violation(*each)) for run in dict.fromkeys(CHECKS.values()) for each in run(evidence, logged)]
    assert all(CHECKS.get(violation.kind) is run for run, violation in found), "a check must name its kinds in `finds`"
    return [violation for _, violation in found]


@finds("client-failed", "process-crashed")
def _failures(evidence, logged):
    yield from (("client-failed", error) for error in evidence.records.errors)
    yield from (("process-crashed", line) for started, line in evidence.exits_unasked if started)


@finds("part-missing")
def _parts(evidence, logged):
    for name in evidence.parts:
        for what, count in PARTS[name].counts(evidence, logged).items():
            if not count:
                yield "part-missing", f"{name}: no {what}"
