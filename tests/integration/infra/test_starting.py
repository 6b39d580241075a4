"""What a server checks as it starts, and what it says about itself."""

import sys

import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc
from structlog.testing import capture_logs

from tablestream.errors import PlainError
from tablestream.rules.registry import all_titles
from tablestream.runtime.embedded.children import Child
from tests.support.stack import open_stack


async def test_reflection_lists_every_service_and_describes_it_with_all_that_it_imports(stack):
    titles = all_titles()
    replica = await stack.start("matchmaking", "scoring", *(title.id for title in titles))
    call = reflection_pb2_grpc.ServerReflectionStub(replica.channel).ServerReflectionInfo(timeout=60)

    async def ask(**question):
        await call.write(reflection_pb2.ServerReflectionRequest(**question))
        return await call.read()

    async def describe(**question):
        (data, *_) = (await ask(**question)).file_descriptor_response.file_descriptor_proto
        return FileDescriptorProto.FromString(data)

    names = {service.name for service in (await ask(list_services="")).list_services_response.service}
    assert names == {
        *(
            f"tablestream.api.v1.{name}Service"
            for name in ("Matchmaking", "Tournament", "Series", "App", "Moderation", "Review", "Scoring")
        ),
        *(title.wire.service.full_name for title in titles),
        "grpc.health.v1.Health",
        "grpc.reflection.v1.ServerReflection",
        "grpc.reflection.v1alpha.ServerReflection",
    }
    files = [await describe(file_containing_symbol=name) for name in names]
    assert {f"{file.package}.{service.name}" for file in files for service in file.service if service.method} == names
    for file in files:
        for name in {*file.dependency} - {each.name for each in files}:
            files.append(await describe(file_by_filename=name))
            assert files[-1].name == name
    await call.done_writing()


async def test_a_service_with_another_partition_count_refuses_to_start(stack):
    await stack.start("scoring")
    with pytest.raises(PlainError, match="has 4 partitions, but TABLESTREAM_PARTITIONS is 5"):
        await stack.replica("lanterns", partitions=5)
    await stack.replica("lanterns")


async def test_a_store_of_a_newer_format_is_refused_and_left_alone(stack):
    store = await stack.store()
    await store.redis.set(store.key("store"), "2 something new")
    with pytest.raises(PlainError, match="format version 2, and this Tablestream reads up to 1"):
        await stack.start("lanterns")
    assert await store.redis.get(store.key("store")) == b"2 something new"


async def test_each_setting_by_which_redis_can_lose_data_is_warned_of(private_redis, tmp_path):
    async with open_stack(private_redis.url, tmp_path) as stack:
        with capture_logs() as lines:
            redis = (await stack.store()).redis
        assert lines == []
        risks = {"appendfsync": ("everysec", "always"), "maxmemory-policy": ("allkeys-lru", "noeviction")}
        for name, (unsafe, safe) in (risks | {"appendonly": ("no", "yes")}).items():
            await redis.config_set(name, unsafe)
            with capture_logs() as lines:
                await stack.store()
            assert [(line["log_level"], line["needs"]) for line in lines] == [("warning", {name: safe})]
            await redis.config_set(name, safe)


async def test_a_service_that_starts_with_macoss_256_open_files_takes_more_connections_than_that(stack):
    serve = [sys.executable, "-m", "tablestream", "serve", "scoring", "--port", str(stack.port)]
    command = ["sh", "-c", 'ulimit -Sn 256; exec "$@"', "sh", *serve]
    stack.exits.enter_context(Child("scoring", command, stack.folder / "log", env=stack.environment()))

    for _ in range(300):
        health = health_pb2_grpc.HealthStub(stack.channel())
        answer = await health.Check(health_pb2.HealthCheckRequest(), wait_for_ready=True, timeout=60)
    assert answer.status == answer.SERVING
