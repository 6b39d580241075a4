"""Who gets in, how often, and for how long."""

import asyncio

import pytest
from grpc import StatusCode

from tablestream.engine.transport.servicer import EngineServicer
from tablestream.infra.auth.callers import Role
from tests.support.matches import EngineClient, player
from tests.support.stack import bearer, eventually, refusal


@pytest.fixture
async def replica(stack):
    return await stack.start("lanterns", max_streams=2, app_factor=2)


@pytest.fixture
async def match(stack, replica):
    return await EngineClient(stack, "lanterns").create()


async def opened(stream):
    await stream.next()
    return stream


async def test_a_stream_ends_when_its_token_expires_and_a_fresh_token_resumes_it(stack, match):
    ended = await refusal(match.watch(bearer(stack.token(Role.PLAYER, player(0), seconds=1))).rest())
    assert (ended.code, ended.reason) == (StatusCode.UNAUTHENTICATED, "TOKEN_EXPIRED")
    await match.step()
    assert (await match.watch(0, after_version=1).next()).version == 2


async def test_a_revocation_on_another_replica_ends_only_that_callers_older_streams(stack, match):
    elsewhere = (await stack.replica("scoring")).running.platform.revocations
    fresh = stack.headers(Role.PLAYER, player(0), generation=1)
    old, new, other = [await opened(match.watch(who)) for who in (0, fresh, 1)]
    await elsewhere.revoke(player(0), 1)
    ended = await refusal(old.rest())
    assert (ended.code, ended.reason) == (StatusCode.UNAUTHENTICATED, "TOKEN_REVOKED")
    assert (await refusal(match.get(0))).reason == "TOKEN_REVOKED"
    await match.control(match.service, "pause")
    for stream in (new, other, match.watch(fresh, after_version=1)):
        assert (await stream.next()).version == 2


@pytest.mark.parametrize(("role", "limit"), [(Role.PLAYER, 2), (Role.APP, 4)])
async def test_a_caller_has_only_so_many_streams_until_one_is_closed(stack, match, role, limit):
    who = stack.headers(role, "eager")
    streams = [await opened(match.watch(who)) for _ in range(limit)]
    refused = await refusal(match.watch(who).next())
    assert (refused.reason, refused.metadata["limit"]) == ("TOO_MANY_STREAMS", str(limit))
    await opened(match.watch("another"))
    streams[0].call.cancel()

    async def let_in():
        return not isinstance((await asyncio.gather(match.watch(who).next(), return_exceptions=True))[0], Exception)

    await eventually(let_in)


async def test_a_stopping_replica_tells_its_streams_to_resume_elsewhere(stack, replica, match):
    stream, elsewhere = await opened(match.watch(0)), match.on(await stack.replica("lanterns"))
    await replica.stop()
    ended = await refusal(stream.rest())
    assert (ended.code, ended.reason) == (StatusCode.UNAVAILABLE, "SHUTTING_DOWN")
    await elsewhere.step()
    assert (await elsewhere.watch(0, after_version=1).next()).version == 2


async def test_a_rate_limit_holds_across_two_replicas(stack):
    stack.settings |= {"calls_per_second": 0.001, "call_burst": 40}
    engines = [EngineClient(stack, "lanterns", (await stack.replica("lanterns")).channel) for _ in range(2)]
    for number in range(40):
        await engines[number % 2].call("GetCatalogue", "eager")
    for engine in engines:
        refused = await refusal(engine.call("GetCatalogue", "eager"))
        assert (refused.code, refused.reason) == (StatusCode.RESOURCE_EXHAUSTED, "RATE_LIMITED")
        assert int(refused.metadata["retry_after_ms"]) > 60_000
        await engine.call("GetCatalogue", "another")


async def test_a_method_with_no_rule_is_refused_to_every_role(stack, monkeypatch):
    monkeypatch.delattr(EngineServicer.get_catalogue, "rule")
    await stack.start("lanterns")
    engine = EngineClient(stack, "lanterns")
    assert (await refusal(engine.call("GetCatalogue", ()))).reason == "TOKEN_MISSING"
    for role in Role:
        assert (await refusal(engine.call("GetCatalogue", stack.headers(role)))).reason == "ROLE_NOT_ALLOWED"
