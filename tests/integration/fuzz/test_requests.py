"""Malformed, oversized and out-of-order requests, in every role, to every method of every service."""

import asyncio
import itertools
import os
import socket
from random import Random

import pytest
from google.protobuf.message_factory import GetMessageClass
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from structlog.testing import capture_logs

from tablestream.api.v1 import scoring_pb2, scoring_pb2_grpc, tournaments_pb2, tournaments_pb2_grpc
from tablestream.infra.errors import invalid
from tablestream.matchmaking.tables.servicer import TableMethods
from tablestream.rules.registry import title_ids
from tests.integration.fuzz.requests import WILD_VALUES, Builder
from tests.integration.fuzz.subject import Subject
from tests.integration.fuzz.world import furnish
from tests.support.stack import bearer, eventually

SEED = int(os.environ.get("TABLESTREAM_TEST_FUZZ_SEED", "1"))
ROUNDS = int(os.environ.get("TABLESTREAM_TEST_FUZZ_ROUNDS", "2"))
PASSES = 12
"""In a round, how often each method gets a request. Those with many fields get more."""

LIMITS = ("call_burst", "change_burst", "registration_burst", "chat_burst")


@pytest.fixture
async def subject(stack, monkeypatch):
    async def no_such_name(_):
        raise socket.gaierror

    # A webhook's URL is never looked up, and with no worker nothing is sent to it.
    monkeypatch.setattr("tablestream.infra.egress.look_up", no_such_name)
    monkeypatch.setattr("tablestream.tournaments.transport.rosters.PREVIEW_BURST", 1_000_000)
    stack.settings |= dict.fromkeys(LIMITS, 1_000_000) | {"webhook_allowed_networks": "127.0.0.1"}
    subject = Subject(stack)
    await subject.start(["matchmaking", "scoring", *title_ids()], monkeypatch)
    return subject


async def let_the_jobs_run(subject):
    """Have all that was accepted started, seated and scored, by a replica that is then stopped again."""
    stack = subject.stack
    replica = await stack.replica("matchmaking", "scoring", *title_ids())
    scoring = scoring_pb2_grpc.ScoringServiceStub(replica.channel)
    tournaments = tournaments_pb2_grpc.TournamentServiceStub(replica.channel)
    organiser, request = subject.accepted["tablestream.api.v1.TournamentService.DirectTournament"][-1]

    async def done():
        seating = tournaments_pb2.GetRoundRequest(tournament_id=request.tournament_id)
        result = scoring_pb2.GetResultRequest(match_id=subject.finished_match)
        calls = [tournaments.GetRound(seating, metadata=organiser), scoring.GetResult(result, metadata=organiser)]
        return not any(isinstance(each, Exception) for each in await asyncio.gather(*calls, return_exceptions=True))

    await eventually(done)
    await asyncio.sleep(0.5)
    await replica.stop()
    operator = stack.headers()
    await subject.call(operator, "GetResult", match_id=subject.finished_match)
    await subject.call(operator, "CorrectResult", match_id=subject.finished_match, reason="Why", scores=[7, 7, 7])
    await subject.call(organiser, "GetRound", tournament_id=request.tournament_id, page_size=1)


async def send_to_each(subject, callers, methods, build):
    rng = build.rng
    for method in rng.sample(methods, len(methods)):
        kind, models = GetMessageClass(method.input_type), subject.accepted[method.full_name]
        who, model = rng.choice(models[-12:]) if models and rng.random() < 0.75 else (None, None)
        who = rng.choice(callers) if who is None or rng.random() < 0.2 else who
        count = rng.randint(1, 3) if method.client_streaming else 1
        payloads = [build.request(kind, model).SerializeToString() for _ in range(count)]
        await subject.send(who, method, *(build.spoilt(each) if rng.random() < 0.1 else each for each in payloads))


async def bombard(subject, callers, methods, passes, number):
    loop, passed = asyncio.get_running_loop(), itertools.count()

    @seed(number)
    @settings(
        max_examples=passes,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.integers(0, 2**64), WILD_VALUES)
    def one_pass(layout, wild_values):
        build = Builder(Random(f"{number} {layout} {next(passed)}"), wild_values, subject.vocabulary)
        asyncio.run_coroutine_threadsafe(send_to_each(subject, callers, methods, build), loop).result()

    await asyncio.to_thread(one_pass)


def weight(method):
    nested = sum(field.message_type is not None for field in method.input_type.fields)
    return 1 + min(4, 2 * nested)


@pytest.mark.timeout(ROUNDS * 300)
async def test_no_request_brings_an_internal_error_or_a_hang_and_a_refused_one_changes_nothing(subject):
    methods = [method for method in subject.methods for _ in range(weight(method))]
    with capture_logs() as lines:
        for number in range(ROUNDS):
            callers = await furnish(subject)
            await let_the_jobs_run(subject)
            await bombard(subject, callers, methods, PASSES, SEED * 1000 + number)
        await furnish(subject)
        await let_the_jobs_run(subject)
    errors = [f"{line.get('method')}: {line.get('exc_info')!r}" for line in lines if line["log_level"] == "error"]
    assert not subject.faults + errors, "\n".join(subject.faults + errors)
    reasons = {reason for _, reason in subject.outcomes}
    assert reasons >= {"MALFORMED_REQUEST", "MESSAGE_TOO_LARGE", "ROLE_NOT_ALLOWED", "STALE_DECISION", "INVALID_FIELD"}
    assert sum((method.full_name, "accepted") in subject.outcomes for method in subject.methods) > 0.8 * len(
        subject.methods
    )


@pytest.mark.parametrize(("fault", "complaint"), [("raises", "ended in INTERNAL"), ("writes", "but wrote")])
async def test_the_check_finds_a_fault_that_is_put_in(stack, monkeypatch, fault, complaint):
    create = TableMethods.create_table

    async def faulty(self, request, caller):
        await create(self, request, caller)
        raise ValueError if fault == "raises" else invalid("title", "is refused too late")

    faulty.rule = create.rule
    monkeypatch.setattr(TableMethods, "create_table", faulty)
    subject = Subject(stack)
    await subject.start(["matchmaking"], monkeypatch)
    player = await subject.call((), "RegisterPlayer", display_name="Ada")
    with pytest.raises(AssertionError):
        await subject.call(bearer(player.token), "CreateTable", title=title_ids()[0], seat_count=3)
    assert complaint in subject.faults[0]
