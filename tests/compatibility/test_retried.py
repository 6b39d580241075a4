"""Release 0.1.0 kept lists of what to retry, and its server sends no `retry`."""

from pathlib import Path

import pytest
from grpc import StatusCode

from tablestream.client import ApiError
from tablestream.client.retries import repeatable
from tablestream.gateway.methods import public_methods
from tablestream.infra.errors import Retry
from tests.support.refusing import REASONS
from tests.support.release import RELEASES, ask, released_source


@pytest.fixture(scope="module")
def released():
    return ask(released_source(RELEASES[0]), str(Path(__file__).with_name("released_retries.py")), None)


def test_every_method_that_it_repeated_still_is(released):
    assert len(released["repeatable"]) > 60
    assert set(released["repeatable"]) <= {method.full_name for _, method in public_methods() if repeatable(method)}


@pytest.mark.parametrize("server", ["released", "today's"])
def test_the_sdk_retries_the_refusals_that_it_did_and_a_busy_tournament(released, server):
    today = {(reason.code.name, reason.name): reason().error().metadata for reason in REASONS}
    assert len(released["refusals"]) > 90
    for row in released["refusals"]:
        code, reason, metadata = row["error"]
        retry = ApiError(StatusCode[code], reason, "", metadata if server == "released" else today[code, reason]).retry
        busy = reason == "TOURNAMENT_BUSY"
        expected = (row["passing"] or busy, row["any_method"] or busy, row["new_token"])
        assert (retry.passing, retry is Retry.SAME, retry is Retry.NEW_TOKEN) == expected, reason
