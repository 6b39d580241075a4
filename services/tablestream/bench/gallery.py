"""Many spectators of one match, of whom one never reads, in a process apart from the players'."""

import asyncio
import os
import sys

import uvloop

from tablestream.api.v1.engine_pb2 import WatchRequest
from tablestream.bench.links import PlayLink
from tablestream.bench.rig import READY, TOKEN_VARIABLE, in_batches
from tablestream.rules.registry import load_title

_TINY_WINDOW = (("grpc.http2.lookahead_bytes", 1024), ("grpc.http2.bdp_probe", 0))


async def _watch(title_id: str, address: str, match_id: str, count: int) -> None:
    title, token = load_title(title_id), os.environ[TOKEN_VARIABLE]

    async def enter(stalled: bool) -> PlayLink:
        link = PlayLink(title, address, token, *(_TINY_WINDOW if stalled else ()))
        await link.watch(WatchRequest(match_id=match_id))
        await link.updates()
        return link

    async def read(link: PlayLink) -> None:
        while True:
            await link.updates()

    _stalled, *readers = await in_batches(enter(stalled=number == 0) for number in range(count))
    print(READY, flush=True)
    await asyncio.gather(*map(read, readers))


if __name__ == "__main__":
    # Real spectators are on other machines, and take no time from the server.
    os.nice(19)
    uvloop.run(_watch(sys.argv[1], sys.argv[2], sys.argv[3], int(sys.argv[4])))
