"""Workers on machines unlike this one, and beside a broker that dies."""

import asyncio
import json
import os

import psutil
import pytest

from tablestream.infra import tasks
from tablestream.workers.settings import WorkerSettings
from tests.support.matches import EngineClient
from tests.support.ports import free_port
from tests.support.stack import eventually

AS_ON_MACOS = "from billiard import context; context._default_context.__init__(context.SpawnContext())"


async def start_and_play(stack):
    """Return the workers, once one has moved an AI seat and the other has fired a timeout."""
    workers = [stack.worker("--queue", queue, "--concurrency", "1") for queue in ("bots", "timeouts")]
    await stack.start("lanterns", poll_seconds=0.05, bot_deadline_seconds=3600)
    lanterns = EngineClient(stack, "lanterns")
    for match in (await lanterns.create(2, bots=[0]), await lanterns.create(2, clock={"allowance": "0.1s"})):
        async with asyncio.timeout(90):
            assert (await match.watch(after_version=1).next()).version == 2
    return workers


async def test_workers_whose_processes_are_spawned_as_on_macos_work_and_log(stack, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(AS_ON_MACOS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    stack.settings["log_format"] = "json"

    workers = await start_and_play(stack)

    for worker in workers:
        assert any("spawn_main" in " ".join(child.cmdline()) for child in psutil.Process(worker.pid).children())
    refused = {"title_id": "lanterns", "match_id": "m1", "token": "not a token"}
    tasks.send(tasks.celery_app(WorkerSettings(**stack.settings)), tasks.TIMEOUT_QUEUE, tasks.EXPIRE, refused)
    await eventually(lambda: "TOKEN_INVALID" in workers[1].log.read_text())
    assert "TOKEN_INVALID" in {json.loads(line).get("reason") for line in workers[1].log.read_text().splitlines()}


async def test_a_worker_goes_on_after_the_broker_dies_as_it_begins_a_task(stack, private_redis):
    stack.settings["broker_url"] = private_redis.url
    settings, worker = WorkerSettings(**stack.settings), stack.worker("--queue", "timeouts", "--concurrency", "1")
    await stack.start("lanterns")

    def send(match_id):
        arguments = {"title_id": "lanterns", "match_id": match_id, "token": "not a token"}
        tasks.send(tasks.celery_app(settings), tasks.TIMEOUT_QUEUE, tasks.EXPIRE, arguments)

    send("first_task")
    await eventually(lambda: "first_task" in worker.log.read_text())
    (process,) = psutil.Process(worker.pid).children()
    process.suspend()
    send("second_task")
    with tasks.broker_client(settings) as broker:
        await eventually(lambda: not broker.llen(tasks.broker_prefix(settings) + tasks.TIMEOUT_QUEUE))
    await asyncio.to_thread(private_redis.kill)
    process.resume()
    await eventually(lambda: "second_task" in worker.log.read_text() or "broker lost" in worker.log.read_text())

    await asyncio.to_thread(private_redis.start)
    send("third_task")
    await eventually(lambda: "third_task" in worker.log.read_text())


@pytest.fixture
def another_projects_celery(monkeypatch):
    for name in ("BROKER_URL", "BROKER_READ_URL", "BROKER_WRITE_URL", "RESULT_BACKEND"):
        monkeypatch.setenv(f"CELERY_{name}", f"redis://127.0.0.1:{free_port()}")
    for name in ("CELERY_CONFIG_MODULE", "CELERY_LOADER", "DJANGO_SETTINGS_MODULE"):
        monkeypatch.setenv(name, "another_project.settings")


@pytest.mark.usefixtures("another_projects_celery")
async def test_workers_need_no_time_zones_take_a_database_in_the_query_and_ignore_celerys_variables(stack, monkeypatch):
    monkeypatch.setenv("PYTHONTZPATH", "")
    stack.settings["broker_url"] += "?db=3"

    workers = await start_and_play(stack)

    assert not any("Django" in worker.log.read_text() for worker in workers)
