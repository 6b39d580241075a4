"""Run on a release's code: prints what its SDK repeats, and the refusals that its server gives."""

import json
from importlib import import_module
from pathlib import Path

from grpc import StatusCode

import tablestream
from tablestream.client import ApiError, retries
from tablestream.gateway.methods import public_methods
from tablestream.infra.errors import Reason


def main():
    package = Path(tablestream.__file__).parent
    for path in package.rglob("errors.py"):
        import_module(".".join(path.relative_to(package.parent).with_suffix("").parts))
    refusals = [reason() for table in Reason.__subclasses__() for reason in table]
    rows = [
        {
            "error": [refusal.code.name, refusal.reason, dict(refusal.error().metadata)],
            "passing": retries.passing(ApiError(StatusCode[refusal.code.name], refusal.reason, "", refusal.metadata)),
            "any_method": refusal.reason in retries.TURNED_AWAY,
            "new_token": refusal.reason in retries.STALE_TOKEN,
        }
        for refusal in refusals
    ]
    methods = [method.full_name for _, method in public_methods() if retries.repeatable(method)]
    print(json.dumps({"refusals": rows, "repeatable": methods}))


if __name__ == "__main__":
    main()
