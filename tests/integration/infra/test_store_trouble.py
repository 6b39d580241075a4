"""While Redis is full or away, callers hear so at once, and service resumes by itself."""

import asyncio
from contextlib import asynccontextmanager, suppress

import grpc
import pytest
from grpc import StatusCode
from grpc_health.v1 import health_pb2, health_pb2_grpc
from redis import ResponseError
from structlog.testing import capture_logs

from tablestream.api.v1 import scoring_pb2, scoring_pb2_grpc, tournaments_pb2, tournaments_pb2_grpc
from tablestream.infra.auth.callers import Role
from tests.integration.matchmaking.club import Club
from tests.integration.tournaments.venue import creation
from tests.support.matches import EngineClient
from tests.support.stack import eventually, open_stack, refusal

CROWD = 60
"""Timing out one after another, this many calls would take two minutes."""


@pytest.fixture
async def stack(private_redis, tmp_path):
    async with open_stack(private_redis.url, tmp_path) as opened:
        yield opened


@asynccontextmanager
async def paused(redis):
    await asyncio.to_thread(redis.pause)
    try:
        yield
    finally:
        await asyncio.to_thread(redis.unpause)


async def once_accepted(call):
    async def attempt():
        try:
            return [await call()]
        except grpc.aio.AioRpcError as error:
            assert error.code() is StatusCode.UNAVAILABLE
            return None

    return (await eventually(attempt))[0]


async def test_health_follows_whether_redis_answers(stack, private_redis):
    health = health_pb2_grpc.HealthStub((await stack.start("scoring", redis_timeout_seconds=2)).channel)

    async def says(status):
        requests = [health_pb2.HealthCheckRequest(service=name) for name in ("", "tablestream.api.v1.ScoringService")]
        return all([(await health.Check(request)).status == status for request in requests])

    await eventually(lambda: says(health_pb2.HealthCheckResponse.SERVING))
    async with paused(private_redis):
        await eventually(lambda: says(health_pb2.HealthCheckResponse.NOT_SERVING))
    await eventually(lambda: says(health_pb2.HealthCheckResponse.SERVING))


async def test_a_full_redis_refuses_writes_as_retryable_and_serves_reads_until_it_has_room(stack):
    club = Club(stack)
    replica = await club.open("scoring")
    host, match = await club.player(), await EngineClient(stack, "lanterns").create()
    table, (seat, decision), redis = await host.table(), await match.asked(), (await stack.store()).redis
    tournaments = tournaments_pb2_grpc.TournamentServiceStub(replica.channel)
    cup, organiser = creation({"kind": "STAGE_KIND_SWISS", "rounds": 1}), stack.headers(Role.ORGANISER)
    cup_id = (await tournaments.CreateTournament(cup, metadata=organiser)).tournament.id
    writes = [
        lambda: match.act(seat, decision, request_id="r1"),
        club.player,
        host.table,
        match.engine.create,
        lambda: tournaments.CreateTournament(cup, metadata=organiser),
    ]

    await redis.config_set("maxmemory", 1)
    with capture_logs() as lines:
        refusals = [await refusal(write()) for write in writes]
    assert [(each.code, each.reason) for each in refusals] == [(StatusCode.UNAVAILABLE, "STORE_FULL")] * len(writes)
    assert [line["match_id"] for line in lines if line.get("request_id") == "r1"] == [match.id]

    fresh = await stack.replica("lanterns", "matchmaking")
    assert (await match.on(fresh).get(seat)).decisions[0] == decision
    assert await host.via(fresh).read(table) == table
    await tournaments.GetStandings(tournaments_pb2.GetStandingsRequest(tournament_id=cup_id), metadata=organiser)
    scoring = scoring_pb2_grpc.ScoringServiceStub(replica.channel)
    await scoring.GetLeaderboard(scoring_pb2.GetLeaderboardRequest(title="lanterns"), metadata=organiser)
    stream = match.on(fresh).watch(seat)
    assert (await stream.next()).version == 1

    await redis.config_set("maxmemory", 0)
    for write in writes:
        await write()
    assert (await stream.next()).version == 2


async def test_with_redis_paused_a_crowd_of_calls_is_refused_together(stack, private_redis):
    replica = await stack.start("lanterns", "matchmaking", "scoring", redis_timeout_seconds=2)
    match = await once_accepted(EngineClient(stack, "lanterns").create)
    seat, decision = await once_accepted(match.asked)
    tournaments = tournaments_pb2_grpc.TournamentServiceStub(replica.channel)
    scoring = scoring_pb2_grpc.ScoringServiceStub(replica.channel)
    correction = scoring_pb2.CorrectResultRequest(match_id="m1", reason="Why", aborted=True)
    calls = [
        lambda: match.act(seat, decision, request_id="r1"),
        lambda: match.get("newcomer"),  # waits for the rate limit
        lambda: tournaments.GetTournament(
            tournaments_pb2.GetTournamentRequest(tournament_id="t1"), metadata=match.service
        ),
        lambda: scoring.CorrectResult(correction, metadata=match.service),
    ]
    async with paused(private_redis), asyncio.timeout(CROWD):
        refusals = await asyncio.gather(*(refusal(call()) for call in calls for _ in range(CROWD)))
    assert {each.code for each in refusals} == {StatusCode.UNAVAILABLE}
    assert {each.reason for each in refusals} <= {"STORE_UNAVAILABLE", "OUTCOME_UNKNOWN"}
    assert await once_accepted(calls[0]) == 2


@asynccontextmanager
async def configured(redis, name, value):
    before = await redis.config_get(name)
    await redis.config_set(name, value)
    yield
    await redis.config_set(name, before[name])


@asynccontextmanager
async def busy(redis):
    async def refuses():
        with suppress(ResponseError):
            return not await redis.ping()
        return True

    await redis.config_set("busy-reply-threshold", 10)
    async with redis.client() as killer:  # A busy Redis doesn't let a new connection name itself.
        script = asyncio.create_task(redis.eval("while true do end", 0))
        await eventually(refuses)
        yield
        await killer.script_kill()
    await asyncio.gather(script, return_exceptions=True)


@pytest.mark.parametrize("trouble", [busy, lambda redis: configured(redis, "min-replicas-to-write", 1)])
async def test_a_redis_that_is_busy_or_lacks_its_replicas_refuses_as_retryable(stack, trouble):
    club = Club(stack)
    await club.open()
    match = await EngineClient(stack, "lanterns").create()
    seat, decision = await match.asked()
    writes = [lambda: match.act(seat, decision, request_id="r1"), club.player]

    async with trouble((await stack.store()).redis):
        codes = [(await refusal(write())).code for write in writes]

    assert codes == [StatusCode.UNAVAILABLE] * len(writes)
    assert await once_accepted(writes[0]) == 2
