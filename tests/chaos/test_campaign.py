"""A short campaign, and the checker's answer to each kind of violation planted in what it recorded."""

import asyncio
import copy

import pytest

from tests.chaos import plants, report  # noqa: F401 - `plants` registers them
from tests.chaos.campaign import run
from tests.chaos.checker import check
from tests.chaos.evidence import Evidence, Records
from tests.chaos.logs import read_matches
from tests.chaos.parts import PARTS
from tests.chaos.plan import Plan
from tests.chaos.registry import CHECKS, PLANTS
from tests.chaos.rig import CLUSTER_RELAYS, can_relay_a_cluster

# The campaign stops by itself well before this.
pytestmark = pytest.mark.timeout(1800)

FAULTS = (
    "elgrande:kill",
    "lotr:cut",
    "matchmaking:restart",
    "scoring:pause",
    "bots:kill",
    "broker:kill",
    "redis:strand",
    "gateway:kill-all",
    "redis:fill",
    "caller:flood",
    "archive:cut",
)
SHORT = Plan(matches=4, at_once=4, faults=len(FAULTS), only=FAULTS, workers=1, entrants=3, rounds=1, seconds=600)


@pytest.fixture(scope="module")
def outcome(tmp_path_factory):
    if not can_relay_a_cluster():
        pytest.skip(f"needs {CLUSTER_RELAYS} to be a loopback address")
    return asyncio.run(run(SHORT, tmp_path_factory.mktemp("chaos")))


def test_the_guarantees_hold_under_faults(outcome):
    violations = check(outcome.evidence)
    assert not violations, "\n".join(report.lines(outcome, violations))


def test_every_fault_was_done_in_the_midst_of_play(outcome):
    records = outcome.evidence.records
    assert sorted(str(each.fault) for each in records.faults if each.healed) == sorted(FAULTS)
    assert outcome.failovers == 1
    assert sum(report.acknowledgements_between_faults(records)) >= len(FAULTS)
    assert len(outcome.evidence.ledger) > SHORT.matches


def test_the_checker_passes_no_campaign_that_left_nothing(outcome):
    assert {"command-lost", "update-not-in-log", "match-lost", "tournament-unfinished"} <= {
        violation.kind for violation in check(Evidence(outcome.evidence.records))
    }


def test_the_report_counts_every_part(outcome):
    told = [line.partition(":")[0] for line in report.lines(outcome, []) if line.startswith("Part ")]
    assert told == [f"Part {name}" for name in PARTS]


@pytest.mark.parametrize("name", PARTS)
def test_a_part_that_did_not_happen_fails_the_campaign(name):
    assert "part-missing" in {violation.kind for violation in check(Evidence(Records(), (name,)))}


def test_every_kind_of_violation_has_a_planted_fault():
    assert {kind for kind, _ in PLANTS} == CHECKS.keys()


@pytest.mark.parametrize(("kind", "plant"), PLANTS, ids=[plant.__name__ for _, plant in PLANTS])
def test_the_checker_finds(outcome, kind, plant):
    evidence = copy.deepcopy(outcome.evidence)
    plant(evidence)
    assert kind in (found for found, _ in CHECKS[kind](evidence, read_matches(evidence)))
