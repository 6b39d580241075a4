"""`make chaos`: plays matches under faults, and checks the guarantees. Exits 0 if they held, and 1 if not."""

import argparse
import pickle
import sys
import tempfile
import time
from pathlib import Path

import uvloop

from tests.chaos import report
from tests.chaos.campaign import run
from tests.chaos.checker import check
from tests.chaos.parts import PARTS
from tests.chaos.plan import Plan
from tests.chaos.play import POINTS
from tests.chaos.rig import CLUSTER_RELAYS, can_relay_a_cluster
from tests.chaos.schedule import schedule
from tests.support.redis_servers import in_containers

_NUMBERS = {
    "seed": (0, 2**32, "decides the faults, the tables and the players' choices"),
    "matches": (1, 2000, "at least so many, besides the tournament's and the parts'"),
    "faults": (0, 1000, "how many"),
    "replica_acks": (0, 1, "on a cluster; with 0, expect the checker to find moves lost"),
    "at_once": (1, 50, "matches that are played at a time"),
    "workers": (1, 4, "for each queue"),
    "entrants": (3, 60, f"in the tournament; a multiple of {len(POINTS)}"),
    "rounds": (1, 20, "of the tournament"),
    "seconds": (10, 14_400, "after which play is stopped"),
}


def read_plan(words):
    parser = argparse.ArgumentParser(prog="python -m tests.chaos", description=__doc__)
    for name, (_, _, meaning) in _NUMBERS.items():
        flag = f"--{name.replace('_', '-')}"
        parser.add_argument(flag, type=int, default=getattr(Plan, name), help=f"{meaning} (%(default)s)")
    parser.add_argument("--redis", choices=("cluster", "single"), default=Plan.redis, help="(%(default)s)")
    parser.add_argument("--only", nargs="+", default=(), metavar="TARGET:KIND", help="draw from these faults alone")
    parser.add_argument("--without", nargs="+", default=(), choices=PARTS, help="leave these parts out")
    given = vars(parser.parse_args(words))
    for name, (least, most, _) in _NUMBERS.items():
        if not least <= given[name] <= most:
            parser.error(f"--{name.replace('_', '-')} must be from {least} to {most}.")
    if given["entrants"] % len(POINTS):
        parser.error(f"--entrants must be a multiple of {len(POINTS)}.")
    if given["redis"] == "cluster" and not can_relay_a_cluster():
        parser.error(f"A cluster needs {CLUSTER_RELAYS} as a loopback address. Add that alias, or give --redis single.")
    plan = Plan(**given | {name: tuple(given[name]) for name in ("only", "without")})
    try:
        schedule(plan)
    except ValueError as error:
        parser.error(str(error))
    return plan


def main():
    plan, began = read_plan(sys.argv[1:]), time.monotonic()
    folder = Path(tempfile.mkdtemp(prefix="tablestream-chaos-"))

    def say(text):
        print(f"{time.monotonic() - began:5.0f} s  {text}", flush=True)

    say(f"{plan}, with Redis {'in containers' if in_containers() else 'embedded'}")
    say(f"logs and evidence go to {folder}")
    outcome = uvloop.run(run(plan, folder, say))
    (folder / "outcome.pickle").write_bytes(pickle.dumps(outcome))
    violations = check(outcome.evidence)
    print("", *report.lines(outcome, violations), sep="\n")
    return 1 if violations else 0


if __name__ == "__main__":
    sys.exit(main())
