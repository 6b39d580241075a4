"""Unwatching, at moments that a real server reaches only by chance."""

import asyncio
from types import SimpleNamespace

from tablestream.api.envelope.v1.envelope_pb2 import PlayRequest, PlayResponse
from tablestream.engine.settings import EngineSettings
from tablestream.engine.transport.play import PlayStream
from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.config.settings import LoadSettings
from tablestream.infra.errors import CommonReason
from tablestream.infra.load.scheduler import CallScheduler
from tablestream.infra.telemetry.metrics import Metrics

WATCH, UNWATCH = PlayRequest(watch={"match_id": "m"}), PlayRequest(unwatch={"match_id": "m"})


async def told(requests, calls_allowed):
    """Return what a stream is sent, in order, if a version is published at the last moment of its watch."""
    sent, allowed = [], iter(range(calls_allowed))

    async def count(caller):
        if next(allowed, None) is None:
            raise CommonReason.RATE_LIMITED()

    async def follow(request, caller, buffer):
        try:
            await asyncio.Future()
        finally:
            sent.append("update")

    def put(data):
        response = PlayResponse.FromString(data)
        sent.extend(f"ended {ended.error.reason}".strip() for ended in response.ended)
        sent.extend("acknowledgement" for _ in response.acknowledgements)

    async def written():
        for request in requests:
            yield request.SerializeToString()
            await asyncio.sleep(0)

    settings = LoadSettings()
    scheduler = CallScheduler(settings, Metrics())
    admission = SimpleNamespace(count=count, share_of=scheduler.share_of)
    platform = SimpleNamespace(settings=settings, admission=admission, scheduler=scheduler)
    refusals = SimpleNamespace(of=lambda error, *_: error)
    service = SimpleNamespace(settings=EngineSettings(), platform=platform, follow=follow, refusals=refusals)
    stream = PlayStream(service, Caller(Role.PLAYER, "p"))
    stream.buffer.put = put
    await asyncio.wait_for(stream.read(written()), 10)
    return sent


async def test_no_update_follows_the_end_of_its_watch():
    assert await told([WATCH, UNWATCH], calls_allowed=2) == ["update", "ended"]


async def test_a_caller_over_its_rate_can_still_end_a_watch_but_only_once():
    assert await told([WATCH, UNWATCH, UNWATCH], calls_allowed=1) == ["update", "ended", "ended RATE_LIMITED"]
