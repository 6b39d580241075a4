"""One caller's flood of `GetMatch` with history and narration, from plain grpcio in a process of its own.

It says that it is ready, reads its orders as JSON, sends a bounded number of calls, and prints how they ended.
"""

import asyncio
import json
import sys
from collections import Counter

import grpc

from tablestream.api.v1.engine_pb2 import GetMatchRequest
from tablestream.client.errors import UNREACHABLE, from_rpc_error

AT_ONCE, A_SECOND = 1500, 150
"""To each port."""
_DEADLINE_SECONDS = 120


async def flood(ports, path, match_id, token, seconds):
    """Return how many calls ended in each way: `OK`, or the status code and the server's reason, if it gave one."""
    request = GetMatchRequest(match_id=match_id, history_after_version=0, narrate=True).SerializeToString()
    endings = Counter()

    async def call(send):
        try:
            await send(request, metadata=[("authorization", f"Bearer {token}")], timeout=_DEADLINE_SECONDS)
            endings["OK"] += 1
        except grpc.aio.AioRpcError as error:
            reason = from_rpc_error(error, "").reason
            endings[error.code().name + ("" if reason in (UNREACHABLE, error.code().name) else f" {reason}")] += 1

    async def to(port):
        async with grpc.aio.insecure_channel(f"127.0.0.1:{port}") as channel, asyncio.TaskGroup() as calls:
            for count in (AT_ONCE, *[A_SECOND // 10] * round(seconds * 10)):
                for _ in range(count):
                    calls.create_task(call(channel.unary_unary(path)))
                await asyncio.sleep(0.1)

    await asyncio.gather(*map(to, ports))
    return endings


if __name__ == "__main__":
    print("ready", flush=True)
    print(json.dumps(asyncio.run(flood(**json.load(sys.stdin)))))
