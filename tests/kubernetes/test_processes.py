"""The commands, variables, files and probes that the chart renders, run as processes behind the rendered proxy."""

import asyncio
import json
import os
import re
import secrets
import shutil
import signal
import ssl
import subprocess
import sys
from contextlib import AsyncExitStack, aclosing, suppress

import grpc
import pytest
from websockets.asyncio.client import connect

from tablestream.api.v1.scoring_pb2 import GetResultRequest
from tablestream.api.v1.tables_pb2 import CreateTableRequest
from tablestream.client import ApiError, AsyncClient
from tests.kubernetes.node import Node
from tests.support.stack import eventually

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="pods need all of 127.0.0.0/8 on loopback, and /proc")

KEYS = {"keys": {name: secrets.token_hex(32) for name in ("old", "new")}}
VALUES = {
    "defaults": {"replicas": 1},
    "engines": {"perTitle": {"elgrande": {"replicas": 2}}},
    "bots": {"processes": 1},
    "timeouts": {"processes": 1},
    "signingKeys": {"existingSecret": "keys", "active": "old"},
    "archive": {"url": "file:///archive", "existingClaim": "archive"},
    "backup": {"keep": 2, "extraArgs": ["--max-pause", "30"]},
}
STORES = ("redis", "broker")


def start_the_rest(node):
    node.start(*node.pods.keys() - {*STORES, "proxy", "backup"})
    node.start("proxy")


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    with Node(tmp_path_factory.mktemp("node"), VALUES, KEYS) as node:
        node.start(*STORES)
        start_the_rest(node)
        yield node


def way_in(node):
    """Return the proxy's address and port, and the certificate to trust."""
    (service,) = node.objects.of("Service")["proxy"]["spec"]["ports"]
    (proxy,) = node.pods["proxy"]
    return proxy.address, proxy.ports[service["targetPort"]], node.data["secret", "tablestream-proxy-tls"]["ca.crt"]


def client_of(node, **options):
    host, port, certificate = way_in(node)
    return AsyncClient(f"{host}:{port}", tls=grpc.ssl_channel_credentials(certificate.encode()), **options)


async def start_match(client, title, **fields):
    request = CreateTableRequest(title=title, seat_count=2, **fields)
    return await client.wait_for_match((await client.matchmaking.CreateTable(request)).table)


async def finish(client, match):
    async def recorded():
        with suppress(ApiError):
            return (await client.scoring.GetResult(GetResultRequest(match_id=match.id))).result

    result = await match.play(lambda _, decision: decision.default_index)
    assert list((await eventually(recorded)).scores) == list(result.scores)


async def archive_a_match(node, client):
    """Play a match to its end, and return it with its file in the archive."""
    (admin,) = node.pods["admin"]
    match = await start_match(client, "lotr", bot_count=1, bot_levels=["random"])
    await finish(client, match)

    def moved():
        done = admin.run("tablestream", "admin", "archive")
        assert done.returncode == 0, done.stderr
        return next(admin.mounts["/archive"].rglob(f"*{match.id}*"), None)

    return match, await eventually(moved)


async def test_a_matchs_websocket_and_calls_reach_the_same_replica(node):
    """It goes first, since workers' streams would be counted too."""

    def streams():
        pages = [pod.get("metrics", "/metrics")[1] for pod in node.pods["engine-elgrande"]]
        gauge = r'open_streams{{.*method="{}".*}} (\S+)'
        return [[float(re.search(gauge.format(name), page)[1]) for page in pages] for name in ("Watch", "Play")]

    host, port, certificate = way_in(node)
    trust = ssl.create_default_context(cadata=certificate)
    async with client_of(node) as client, AsyncExitStack() as exits:
        await client.register("Socket")
        gateway = node.pods["gateway"][0].child.pid
        os.kill(gateway, signal.SIGSTOP)
        exits.callback(os.kill, gateway, signal.SIGCONT)
        for count in range(1, 41):
            match = await start_match(client, "elgrande", player_ids=[client.player_id] * 2)
            await anext(await exits.enter_async_context(aclosing(client.match("elgrande", match.id, seat=0).updates())))
            url = f"wss://{host}:{port}/{match.title.wire.service.full_name}/Play?match_id={match.id}"
            socket = await exits.enter_async_context(connect(url, ssl=trust, proxy=None))
            await socket.send(json.dumps({"token": await client.token(), "watch": {"matchId": match.id, "seat": 1}}))
            while not json.loads(await socket.recv()).get("updates"):
                pass
            calls, sockets = streams()
            assert (calls, sum(calls)) == (sockets, count)
            if count >= 8 and all(calls):
                return
    pytest.fail("One replica got every match.")


def test_the_manuals_demo_plays_and_scores_both_titles(node, tmp_path):
    host, port, certificate = way_in(node)
    (tmp_path / "certificate.pem").write_text(certificate)
    demo = [sys.executable, "-m", "tablestream", "demo", "--players", "2", "--json", "--server", f"tls://{host}:{port}"]
    env = {"HOME": str(tmp_path), "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH": "certificate.pem"}
    done = subprocess.run(demo, env=env, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    assert [json.loads(line)["title"] for line in done.stdout.splitlines()] == ["elgrande", "lotr"]


async def test_a_worker_fires_a_timeout_which_needs_the_ingress_probe_to_pass(node):
    async with client_of(node) as client:
        await client.register("Sleeper")
        match = await start_match(client, "elgrande", bot_count=1, clock={"allowance": {"seconds": 1}})
        async with asyncio.timeout(60), aclosing(match.updates(after=0)) as updates:
            events = (event async for update in updates for event in update.match_events)
            assert await anext((event async for event in events if event.HasField("timed_out")), None)


def test_an_operator_can_issue_an_account(node):
    done = node.pods["admin"][0].run("tablestream", "admin", "issue", "organiser", "Club", "--json")
    assert json.loads(done.stdout)["name"] == "Club", done.stderr


async def test_a_scheduled_backup_is_restored_with_its_archive_and_play_goes_on_under_a_rotated_key(node, tmp_path):
    async with client_of(node) as client:
        await client.register("Mover")
        archived, _ = await archive_a_match(node, client)
        token, match = await client.token(), await start_match(client, "lotr", bot_count=1, bot_levels=["random"])

    (job,) = node.pods["backup"]
    older = ["by-hand.backup", "scheduled-20010101T000000Z.backup", "scheduled-20020101T000000Z.backup"]
    for name in (*older, ".scheduled-20030101T000000Z.backup.unfinished"):
        (job.mounts["/backups"] / name).touch()
    done = job.run(*job.command)
    assert done.returncode == 0, done.stderr
    *kept, newest = sorted(path.name for path in job.mounts["/backups"].iterdir())
    assert kept == [older[0], older[2]]

    rotated = {
        "titles": ["lotr"],
        "engines": {},
        "signingKeys": {"existingSecret": "keys", "active": "new", "accepted": ["old"]},
    }
    with Node(tmp_path, VALUES | rotated, KEYS) as second:
        (admin,) = second.pods["admin"]
        shutil.copytree(job.mounts["/backups"], admin.mounts["/backups"])
        await asyncio.to_thread(second.start, *STORES)
        done = admin.run("tablestream", "admin", "restore", f"/backups/{newest}")
        assert done.returncode == 0, done.stderr
        await asyncio.to_thread(start_the_rest, second)
        async with client_of(second) as client:
            early = client.with_token(token)
            await finish(early, early.match("lotr", match.id))
            assert (await early.match("lotr", archived.id).get()).update.HasField("result")


async def test_a_backup_that_lacks_an_archived_match_fails_its_job_at_once_and_deletes_none(node):
    async with client_of(node) as client:
        await client.register("Loser")
        _, file = await archive_a_match(node, client)
    file.unlink()

    (job,) = node.pods["backup"]
    saved = [job.mounts["/backups"] / f"scheduled-198{year}0101T000000Z.backup" for year in range(3)]
    for path in saved:
        path.touch()
    (rule,) = node.objects.of("CronJob")["backup"]["spec"]["jobTemplate"]["spec"]["podFailurePolicy"]["rules"]
    assert job.run(*job.command).returncode in rule["onExitCodes"]["values"]
    assert all(path.exists() for path in saved)


async def test_without_redis_pods_are_not_ready_but_alive_and_no_backup_is_deleted(node):
    """It goes last, since Redis stays down."""

    def verdicts(kind):
        return {name: pods[0].passes(kind) for name, pods in node.pods.items() if kind in pods[0].container}

    for pod in node.all(*STORES):
        pod.child.kill()
    await eventually(
        lambda: {name for name, ready in verdicts("readinessProbe").items() if ready} == {"proxy", "gateway"}
    )
    alive = ["matchmaking", "scoring", "engine-elgrande", "engine-lotr", "gateway", "proxy"]
    assert verdicts("livenessProbe") == dict.fromkeys(alive, True)

    (job,) = node.pods["backup"]
    saved = [job.mounts["/backups"] / f"scheduled-199{year}0101T000000Z.backup" for year in range(3)]
    for path in saved:
        path.touch()
    assert job.run(*job.command).returncode == 1
    assert all(path.exists() for path in saved)
