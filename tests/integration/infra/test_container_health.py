"""The containers' health check tells a ready process from one that isn't."""

import asyncio
import sys
from pathlib import Path

import redis

from tests.support.stack import eventually, open_stack

CHECK = Path(__file__).parents[3] / "deploy" / "health.py"


async def verdict(*arguments, env=None):
    command = (sys.executable, "-IS", CHECK, *map(str, arguments))
    process = await asyncio.create_subprocess_exec(*command, stderr=asyncio.subprocess.PIPE, env=env)
    complaint = (await process.communicate())[1].decode()
    return complaint.partition(":")[0].strip() if process.returncode else "Ready"


async def says(expected, *arguments, env=None):
    async def agrees():
        return await verdict(*arguments, env=env) == expected

    return await eventually(agrees)


async def test_a_service_is_ready_only_while_it_reaches_redis(private_redis, tmp_path):
    async with open_stack(private_redis.url, tmp_path) as stack:
        assert await verdict("grpc", stack.port) == "No answer"
        await stack.start("scoring")
        assert await says("Ready", "grpc", stack.port)
        await asyncio.to_thread(private_redis.kill)
        assert await says("Not ready", "grpc", stack.port)


async def test_a_worker_is_ready_only_while_it_is_connected_to_the_broker(private_redis):
    env = {"TABLESTREAM_BROKER_URL": private_redis.url.removesuffix("/0")}
    assert await says("Not ready", "broker", env=env)
    with redis.Redis.from_url(private_redis.url) as worker:
        worker.ping()
        assert await says("Ready", "broker", env=env)
