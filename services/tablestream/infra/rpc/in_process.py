"""Calls a two-way stream of a service in this process, with no gRPC between, under the rules that gRPC calls have."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from contextlib import aclosing
from functools import partial

from google.protobuf.descriptor import MethodDescriptor

from tablestream.infra.auth.admission import check_role
from tablestream.infra.load.budget import charged, payer
from tablestream.infra.load.lag import Backlog
from tablestream.infra.load.scheduler import Share
from tablestream.infra.platform import Platform
from tablestream.infra.rpc.handlers import rule_of
from tablestream.infra.rpc.refusals import Refusals
from tablestream.rules.codec import snake_case

Write = Callable[[bytes], Awaitable[None]]


class InProcessStream:
    """One method of a servicer."""

    def __init__(self, method: MethodDescriptor, servicer: object, platform: Platform, backlog: Backlog) -> None:
        """`backlog` is the queue in which its connections wait to be accepted."""
        self.backlog = backlog
        self.lag = platform.scheduler.lag
        self._name = method.name
        self._call = getattr(servicer, snake_case(method.name))
        self._rule = rule_of(servicer, method)
        self._admission, self._scheduler = platform.admission, platform.scheduler
        labels = {"service": method.containing_service.name, "method": method.name}
        self._refusals = Refusals(platform.metrics, labels["service"])
        self._streams = platform.metrics.gauge("open_streams", "Streams that are open.", **labels)

    async def __call__(self, token: str, requests: AsyncIterator[bytes], write: Write) -> None:
        """Serve one stream to its end, or raise the refusal that ends it."""
        self._streams.inc()
        self.backlog.taken += 1
        try:
            caller = check_role(self._admission.verify(token), self._rule.roles)
            share = self._admission.share_of(caller)
            self._scheduler.accepted(share, self._rule.priority, self.backlog)
            await self._admission.count(caller)
            with self._admission.streaming(caller):
                await self._scheduler.run(share, self._rule.priority, partial(asyncio.sleep, 0))
                payer.set(share.budget)

                async def respond() -> None:
                    await charged(_write_all(self._call(requests, caller), write, share), share.budget)

                # In a task of its own, so that a response doesn't resume every caller of this.
                await asyncio.create_task(respond())
        except Exception as error:
            raise self._refusals.of(error, self._name) from None
        finally:
            self._streams.dec()


async def _write_all(responses: AsyncGenerator[bytes], write: Write, share: Share) -> None:
    """Send a stream's responses, no faster than its caller's budget allows."""
    async with aclosing(responses):
        async for response in responses:
            await write(response)
            if share.budget.overdrawn:
                await share.keep_pace()
