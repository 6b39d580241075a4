"""The Compose stacks, as an operator runs them and clients use them. They take minutes, so `make test-stack` runs them.

TABLESTREAM_TEST_IMAGE names an image to use in place of a new one.
"""

import asyncio
import http.client
import json
import os
import secrets
import ssl
import subprocess
from contextlib import AsyncExitStack, asynccontextmanager, closing
from pathlib import Path

import docker
import grpc
import pytest

from tablestream.api.v1.scoring_pb2 import GetResultRequest
from tablestream.api.v1.tables_pb2 import CreateTableRequest, ListTablesRequest
from tablestream.client import ApiError, AsyncClient
from tests.support.redis_servers import free_ports
from tests.support.stack import eventually

pytestmark = [
    pytest.mark.needs_docker,
    pytest.mark.skipif(not os.environ.get("TABLESTREAM_TEST_STACK"), reason="it takes minutes: run `make test-stack`"),
    pytest.mark.timeout(1800),
]

TOOL = Path(__file__).parents[2] / "deploy" / "stack"
TITLES = ("elgrande", "lotr")
SERVICES = ("matchmaking", "scoring", *TITLES)
KEYLESS = ("gateway", "bots", "timeouts")


class Deployment:
    def __init__(self, folder, engine, **options):
        self.folder, self.engine = folder, engine
        self.name, (self.port,) = f"tablestream-test-{secrets.token_hex(3)}", free_ports(1)
        self.certificate = folder / ".stack" / self.name / "certificate.pem"
        image = os.environ.get("TABLESTREAM_TEST_IMAGE", "")
        options = {"name": self.name, "port": self.port, "image": image, "bot_processes": 1, **options}
        (folder / ".env").write_text("".join(f"STACK_{name.upper()}={value}\n" for name, value in options.items()))

    def run(self, *arguments, check=True, **variables):
        env = {name: value for name, value in os.environ.items() if not name.upper().startswith("STACK_")}
        env |= {"STACK_FOLDER": str(self.folder), **variables}
        done = subprocess.run([TOOL, *arguments], env=env, cwd=self.folder, capture_output=True, text=True)
        assert done.returncode == 0 or not check, done.stderr
        return done

    def containers(self, *services):
        found = self.engine.containers.list(filters={"label": f"com.docker.compose.project={self.name}"})
        return [each for each in found if not services or each.labels["com.docker.compose.service"] in services]

    def secret(self, name):
        return json.loads((self.certificate.parent / "state.json").read_text())[name][0]

    def client(self, **options):
        trust = grpc.ssl_channel_credentials(self.certificate.read_bytes())
        return AsyncClient(f"127.0.0.1:{self.port}", tls=trust, **options)

    def https(self, method, path, body=None):
        trust = ssl.create_default_context(cafile=self.certificate)
        with closing(http.client.HTTPSConnection("127.0.0.1", self.port, context=trust, timeout=60)) as connection:
            connection.request(method, path, body and json.dumps(body), {"content-type": "application/json"})
            response = connection.getresponse()
            return response.status, response.read().decode()


def deployed(folder, **options):
    with closing(docker.from_env()) as engine:
        deployment = Deployment(folder, engine, **options)
        try:
            deployment.run("up")
            yield deployment
        finally:
            deployment.run("down", "--delete-data", check=False)
            for image in engine.images.list(deployment.name):
                engine.api.remove_image(f"{deployment.name}:latest" if image.tags else image.id)


@pytest.fixture(scope="class")
def single(tmp_path_factory):
    yield from deployed(tmp_path_factory.mktemp("single"))


@pytest.fixture(scope="class")
def cluster(tmp_path_factory):
    few = ",".join(f"{service}=1" for service in (*SERVICES, *KEYLESS))
    yield from deployed(tmp_path_factory.mktemp("cluster"), cluster=True, replicas=few)


async def start_match(client, title):
    request = CreateTableRequest(title=title, seat_count=2, bot_count=1, bot_levels=["random"])
    return await client.wait_for_match((await client.matchmaking.CreateTable(request)).table)


async def play(client, match, hurry):
    """Play slowly until `hurry` is set, then to the end, and see the result scored."""

    async def choose(_, decision):
        if not hurry.is_set():
            await asyncio.sleep(2)
            await client.matchmaking.ListTables(ListTablesRequest())
        return decision.default_index

    async def watch():
        return [update.version async for update in match.updates(after=0)]

    result, versions = await asyncio.gather(match.play(choose), watch())
    assert versions == list(range(1, len(versions) + 1))

    async def recorded():
        try:
            return (await client.scoring.GetResult(GetResultRequest(match_id=match.id))).result
        except ApiError as error:
            if error.code is not grpc.StatusCode.NOT_FOUND:
                raise

    assert list((await eventually(recorded)).scores) == list(result.scores)


@asynccontextmanager
async def matches_going_on(deployment):
    """Keep a match of each title going through the block, starting others as they end. No client may see an error."""
    hurry = asyncio.Event()

    async def keep_playing(client, match):
        await play(client, match, hurry)
        while not hurry.is_set():
            await play(client, await start_match(client, match.title.id), hurry)

    async with AsyncExitStack() as exits, asyncio.TaskGroup() as players:
        for title in TITLES:
            client = await exits.enter_async_context(deployment.client())
            await client.register(title)
            players.create_task(keep_playing(client, await start_match(client, title)))
        yield
        hurry.set()


class TestOnOneRedis:
    def test_only_the_proxy_is_published_and_nothing_runs_as_root(self, single):
        published = [place for each in single.containers() for places in each.ports.values() for place in places or ()]
        assert published == [{"HostIp": "127.0.0.1", "HostPort": str(single.port)}]
        assert [len(single.containers(service)) for service in (*SERVICES, *KEYLESS)] == [2] * 7
        assert not {each.attrs["Config"]["User"] for each in single.containers()} & {"", "0", "root"}
        assert b"NOAUTH" in single.containers("redis")[0].exec_run("redis-cli dbsize").output

    def test_workers_and_the_gateway_hold_neither_the_signing_key_nor_the_logs_password(self, single):
        for secret in (single.secret("signing_keys"), single.secret("log_passwords")):
            holders = {each.id for each in single.containers() if secret in json.dumps(each.attrs)}
            assert holders == {each.id for each in single.containers(*SERVICES)}

    def test_browsers_are_served_on_the_same_port(self, single):
        assert single.https("GET", "/healthz") == (200, "ok\n")
        path = "/tablestream.api.v1.MatchmakingService/RegisterPlayer"
        status, body = single.https("POST", path, {"displayName": "Browser"})
        assert (status, json.loads(body)["player"]["displayName"]) == (200, "Browser")

    def test_an_operator_can_issue_an_account(self, single):
        assert json.loads(single.run("admin", "issue", "organiser", "Club", "--json").stdout)["name"] == "Club"

    def test_a_wrong_setting_is_named_and_changes_nothing(self, single):
        before = single.containers()
        refused = single.run("up", check=False, TABLESTREAM_LEASE_SECONDS="soon")
        assert (refused.returncode, "TABLESTREAM_LEASE_SECONDS is wrong" in refused.stderr) == (1, True)
        assert single.containers() == before

    async def test_clients_see_no_error_while_every_service_is_restarted(self, single):
        before = single.containers(*SERVICES, *KEYLESS)
        async with matches_going_on(single):
            await asyncio.to_thread(single.run, "restart")
        after = single.containers(*SERVICES, *KEYLESS)
        assert len(after) == len(before)
        assert not set(after) & set(before)

    async def test_a_new_certificate_is_served_with_no_restart(self, single):
        old = single.certificate.read_text()
        await asyncio.to_thread(single.run, "rotate", "certificate")
        assert single.certificate.read_text() != old
        await eventually(
            lambda: ssl.get_server_certificate(("127.0.0.1", single.port)) == single.certificate.read_text()
        )


class TestOnACluster:
    async def test_clients_see_no_error_while_the_redis_passwords_are_rotated(self, cluster):
        old = {"redis-1": cluster.secret("log_passwords"), "broker": cluster.secret("broker_passwords")}
        async with matches_going_on(cluster):
            await asyncio.to_thread(cluster.run, "rotate", "redis-passwords")
        for service, password in old.items():
            refused = cluster.containers(service)[0].exec_run(
                "redis-cli dbsize", environment={"REDISCLI_AUTH": password}
            )
            assert b"WRONGPASS" in refused.output

    async def test_a_token_outlives_its_signing_key_until_that_is_dropped(self, cluster):
        async with cluster.client() as client:
            await client.register("Early")
            fixed, request = client.with_token(await client.token()), CreateTableRequest(title="lotr", seat_count=2)
            await asyncio.to_thread(cluster.run, "rotate", "signing-key")
            assert (await fixed.matchmaking.CreateTable(request)).table.id
            await asyncio.to_thread(cluster.run, "drop-previous-keys")
            with pytest.raises(ApiError) as refused:
                await fixed.matchmaking.CreateTable(request)
            assert refused.value.reason == "TOKEN_INVALID"
            assert (await client.with_credential(client.credential).matchmaking.CreateTable(request)).table.id

    async def test_a_match_goes_on_after_down_and_up_with_other_addresses(self, cluster):
        network, nodes = f"{cluster.name}_log", [f"redis-{number}" for number in range(1, 7)]

        def addresses():
            return {
                each.attrs["NetworkSettings"]["Networks"][network]["IPAddress"] for each in cluster.containers(*nodes)
            }

        async with cluster.client() as client:
            await client.register("Stayer")
            credential, match_id = client.credential, (await start_match(client, "lotr")).id
        before, subnet = addresses(), cluster.engine.networks.get(network).attrs["IPAM"]["Config"][0]["Subnet"]
        assert "TABLESTREAM_REPLICA_ACKS=1" in cluster.containers("lotr")[0].attrs["Config"]["Env"]
        await asyncio.to_thread(cluster.run, "down")
        # Taking the old subnet forces new addresses.
        pool = docker.types.IPAMConfig(pool_configs=[docker.types.IPAMPool(subnet)])
        squatter = cluster.engine.networks.create(f"{cluster.name}-squatter", ipam=pool, internal=True)
        try:
            await asyncio.to_thread(cluster.run, "up")
        finally:
            squatter.remove()
        assert len(addresses() - before) == 6
        async with cluster.client(credential=credential) as client:
            hurry = asyncio.Event()
            hurry.set()
            await play(client, client.match("lotr", match_id), hurry)
